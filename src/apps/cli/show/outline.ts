import type { LogSource } from "../../../agents/reading/read-log.js";
import { analyserOf } from "../../../history/examine.js";
import { billFields } from "../../../history/json-fields.js";
import type { TurnOutline } from "../../../insights/report.js";
import { duration } from "../../../insights/section.js";
import { OUTCOMES } from "../../../insights/summary-wording.js";
import { costText } from "../../../pricing/bill.js";
import { loadPrices } from "../../../pricing/overrides.js";
import { baseName } from "../../../render/presenters/parts.js";
import { formatDay } from "../../../text/dates.js";
import { formatCount, plural } from "../../../text/format.js";
import { groupBy } from "../../../text/groups.js";
import { jsonLine } from "../../../text/json.js";
import { note, Output } from "../output.js";
import { nameOf } from "../session-source.js";
import { type Column, printTable } from "../table.js";
import { withProgress } from "../with-progress.js";
import { inTurns } from "./filters.js";
import type { ShowOptions } from "./flags.js";

export async function showOutline(source: LogSource, options: ShowOptions): Promise<void> {
  const all = (await withProgress(analyserOf, source)).outline(loadPrices());
  const turns = all.filter(inTurns(options) ?? (() => true)).slice(-(options.last ?? all.length));
  const output = new Output();
  if (options.json) for (const { bill, ...turn } of turns) output.write(jsonLine({ ...turn, ...billFields(bill) }));
  else if (turns.length > 0) printTable(output, columnsOf(turns), turns);
  output.flush();
  if (all.length === 0) note(`${nameOf(source)} has no messages`);
  else if (turns.length === 0) note(`nothing matches in the session's ${plural(all.length, "turn")}`);
}

function columnsOf(turns: TurnOutline[]): Column<TurnOutline>[] {
  const dayOf = ({ time }: TurnOutline) => time && formatDay(new Date(time));
  const firstOfDay = new Set([...groupBy(turns, dayOf).values()].map(([first]) => first));
  const when = (turn: TurnOutline) =>
    turn.time
      ? `${firstOfDay.has(turn) ? `${dayOf(turn)} ` : ""}${new Date(turn.time).toTimeString().slice(0, 5)}`
      : "";
  return [
    { heading: "TURN", text: ({ turn }) => `${turn}`, isNumber: true, style: () => "warning" },
    { heading: "TIME", text: when, isNumber: true, style: () => "dim", spare: 2 },
    { heading: "TOOK", text: ({ durationMs }) => (durationMs ? duration(durationMs) : ""), isNumber: true, spare: 1 },
    { heading: "COST", text: ({ bill }) => (bill.responses > 0 ? costText(bill) : ""), isNumber: true },
    { heading: "CALLS", text: ({ calls }) => (calls > 0 ? formatCount(calls) : ""), isNumber: true, spare: 3 },
    {
      heading: "CHECKS",
      text: checksOf,
      style: ({ checks }) => checks.at(-1) && OUTCOMES[checks.at(-1)?.outcome ?? "unknown"].style,
    },
    { heading: "PROMPT", text: ({ prompt }) => prompt, flexible: { min: 20, max: 60 } },
    { heading: "FILES", text: filesOf, flexible: { min: 10, max: 50 }, style: () => "dim" },
  ];
}

function checksOf({ checks }: TurnOutline): string {
  const counts = Object.entries(OUTCOMES).flatMap(([outcome, { mark }]) => {
    const count = checks.filter((check) => check.outcome === outcome).length;
    return count > 0 ? `${count}${mark}` : [];
  });
  return counts.join(" ");
}

function filesOf({ files, commits }: TurnOutline): string {
  const names = `${files.length > 1 ? `${files.length}: ` : ""}${files.slice(0, 10).map(baseName).join(", ")}`;
  return [commits.length > 0 && `(${plural(commits.length, "commit")})`, names].filter(Boolean).join(" ");
}
