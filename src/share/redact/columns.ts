// A column under a secret's name: in CSV, a Markdown table, an `INSERT` or the answer of a database's client.
import type { Finding } from "./finding.js";
import { GUTTER, matchAt, matchesIn } from "./lines.js";
import { secrecyOf } from "./names.js";
import { isPassword, isPlaceholder } from "./values.js";

const MAX_LINE = 2000;
const SECRET_CELL = /(?:password|secret|token|key)"? {0,40}(?:[,|\t]|\r?\n)/gi;
const HEADING = /^[ "]*[A-Za-z][\w .()-]{0,40}[ "]*$|^ *$/;
const ROW = new RegExp(`\\r?\\n(${GUTTER})([^\\r\\n]{1,${MAX_LINE}})`, "y");
const START = new RegExp(`^${GUTTER}[-+]?`);
const RULE = /^[-+|: =]+$/;

const INSERT = /INSERT INTO [^\s(]{1,100} ?\(([\w\s,"`]{1,1000})\)\s{1,40}VALUES/gi;
const SQL_VALUE = /\s{0,40}(?:'((?:[^'\n]|''){0,1000})'|[\w.$?:-]{1,100}(?:\([^()]{0,200}\))?)\s{0,40}[,)]/y;
const SQL_ROW = new RegExp(`,?(?:\\r?\\n${GUTTER}[-+]?)?\\s{0,40}\\(`, "y");

const isSecretColumn = (name: string) => secrecyOf(name.replace(/["`]/g, "").trim().replaceAll(" ", "_")) === "certain";
const isSecretCell = (value: string) => isPassword(value) && !isPlaceholder(value);

export const findInColumns = (text: string) => inTables(text).concat(inInserts(text));

function inInserts(text: string): Finding[] {
  const findings: Finding[] = [];
  for (const { 0: head, 1: names = "", index } of matchesIn(text, INSERT)) {
    const columns = names.split(",").map(isSecretColumn);
    let at = index + head.length;
    for (let row = matchAt(SQL_ROW, text, at); row; row = matchAt(SQL_ROW, text, at)) {
      at += row[0].length;
      for (const isSecret of columns) {
        const { 0: cell = "", 1: value = "" } = matchAt(SQL_VALUE, text, at) ?? [];
        const start = at + cell.indexOf("'") + 1;
        if (isSecret && isSecretCell(value)) findings.push({ kind: "named-value", start, end: start + value.length });
        at += cell.length;
      }
    }
  }
  return findings;
}

function inTables(text: string): Finding[] {
  const findings: Finding[] = [];
  let done = 0;
  for (const { index } of matchesIn(text, SECRET_CELL)) {
    if (index < done) continue;
    const before = text.slice(Math.max(done, index - MAX_LINE), index);
    const rest = /^[^\r\n]*/.exec(text.slice(index, index + MAX_LINE))?.[0] ?? "";
    const header = (before.slice(before.lastIndexOf("\n") + 1) + rest).replace(START, "");
    done = index + rest.length;
    const separator = ["|", "\t", ","].find((each) => header.includes(each)) ?? ",";
    const names = header.split(separator);
    if (names.length < 2 || !names.every((name) => HEADING.test(name))) continue;
    const isSecret = names.map(isSecretColumn);
    if (!isSecret.includes(true)) continue;

    for (let row = matchAt(ROW, text, done); row; row = matchAt(ROW, text, done)) {
      const { 0: whole, 2: line = "" } = row;
      const cells = line.split(separator);
      if (cells.length !== names.length && !RULE.test(line)) break;
      done += whole.length;
      let at = done - line.length;
      for (const [column, cell] of cells.entries()) {
        const value = cell.trim().replace(/^(["`])(.*)\1$/, "$2");
        const start = at + cell.indexOf(value);
        if (isSecret[column] && isSecretCell(value))
          findings.push({ kind: "named-value", start, end: start + value.length });
        at += cell.length + 1;
      }
    }
  }
  return findings;
}
