// What `sql` says without a query, and after a bad one.
import { SGR } from "../../../render/paragraph.js";
import { COMMON_COLUMNS, SUBJECTS, TABLE_NAMES, type TableName } from "../../../sessions/tables/columns.js";
import { MONTH, viewColumns } from "../../../share/tables/views.js";
import { csvLine } from "../../../text/csv.js";
import { jsonLine } from "../../../text/json.js";
import { oneLine } from "../../../text/sanitize.js";
import { shellQuote } from "../../../text/shell-quote.js";
import { Output } from "../output.js";
import { example } from "../session-source.js";
import { screenWidth } from "../table.js";
import type { SqlFlags } from "./flags.js";
import { QUESTIONS } from "./questions.js";

const SHARED = [...COMMON_COLUMNS, ...MONTH].map(({ name }) => name);

export function printOverview({ json, csv, from, root = [] }: SqlFlags): void {
  const output = new Output();
  if (json) {
    for (const table of TABLE_NAMES)
      output.write(jsonLine({ table, row: SUBJECTS[table], columns: viewColumns(table) }));
    for (const question of QUESTIONS) output.write(jsonLine(question));
  } else if (csv) {
    output.write(csvLine(["table", "column", "type", "meaning"]));
    for (const table of TABLE_NAMES)
      for (const { name, type, meaning } of viewColumns(table)) output.write(csvLine([table, name, type, meaning]));
  } else {
    const strong = (text: string) => (output.color ? `\x1b[${SGR.strong}m${text}\x1b[0m` : text);
    const flags = [...(from ? [["--from", from]] : []), ...root.map((folder) => ["--root", folder])].flat();
    const command = oneLine(["toolreel", "sql", ...(example.isOn ? ["--example"] : flags)].map(shellQuote).join(" "));
    output.write(describeColumns(TABLE_NAMES, Math.min(screenWidth(output), 100), strong));
    output.write('\nTimes are in UTC, and NULL is unknown. For the types: toolreel sql "DESCRIBE calls"\n');
    for (const { question, sql } of QUESTIONS) output.write(`\n${strong(question)}\n  ${command} "${sql}"\n`);
  }
  output.flush();
}

export function describeColumns(tables: readonly TableName[], width = 100, strong = (text: string) => text): string {
  const listed = (names: string[]) =>
    names
      .join(", ")
      .match(new RegExp(`\\S.{0,${Math.max(20, width - 4)}}(?= |$)`, "g"))
      ?.map((line) => `  ${line}\n`)
      .join("");
  const own = tables.map((table) => {
    const names = viewColumns(table).flatMap(({ name }) => (SHARED.includes(name) ? [] : name));
    return `${strong(table)}: a row is ${SUBJECTS[table]}\n${listed(names)}`;
  });
  return `${own.join("")}${strong(tables.length > 1 ? "Each also has" : "It also has")}\n${listed(SHARED)}`;
}
