import type { Checkup } from "../../../history/checkup/checkup.js";
import { agentName, type Finding } from "../../../history/checkup/findings.js";
import type { FormatCheck } from "../../../history/checkup/formats.js";
import type { Verdict } from "../../../history/checkup/own-totals.js";
import type { Place } from "../../../history/checkup/places.js";
import { type Paragraph, paragraph, paragraphsToText, type Style } from "../../../render/paragraph.js";
import { formatBytes, formatCount, formatDollars, plural } from "../../../text/format.js";
import { groupBy, sumBy } from "../../../text/groups.js";
import type { Output } from "../output.js";
import { type Column, printTable } from "../table.js";

type Report = Checkup & { findings: Finding[]; toolreel: string; node: string; platform: string };

const VERDICTS: Record<Verdict, string> = {
  agree: "they agree",
  unrecorded: "harmless: the agent also counts requests that the log does not record, as for titles",
  resumed: "harmless: resumed or forked, and the agent's totals cover only a part",
  outrun: "harmless: the session went on after the agent last wrote its totals",
  tokensDiffer: "the tokens differ for no known cause",
  costDiffers: "the cost differs",
};

const line = (text: string, indent = 0, style?: Style): Paragraph => ({ ...paragraph(text, style), indent });

export function printCheckup(output: Output, report: Report): void {
  const print = (lines: Paragraph[]) => output.write(paragraphsToText(lines, output.color));
  const section = (title: string, lines: Paragraph[]) => print([line(""), line(title, 0, "heading"), ...lines]);
  const { formats, places, plugins } = report;

  print([headline(report), ...report.findings.flatMap(findingLines)]);
  if (formats.length > 0) {
    output.write("\n");
    printTable(output, COLUMNS, [...groupBy(formats, ({ agent }) => agent).values()]);
  }
  for (const format of formats) {
    const details = detailsOf(format).map((text) => line(text, 2));
    const name = `${agentName(format.agent)}${format.version ? ` ${format.version}` : ""}`;
    if (details.length > 0) section(`${name}, ${plural(format.sessions, "session")}`, details);
  }
  if (places.length > 0)
    section(
      "Looked in",
      [...placeLines(places), ...otherFiles(report)].map((text) => line(text, 2)),
    );
  const setUp = `toolreel ${report.toolreel}, Node ${report.node}, ${report.platform}`;
  print([line(""), line(`${setUp}; plugins: ${plugins.join(", ") || "none"}`, 0, "dim")]);
}

function headline({ findings, sessions, logs, bytes, places }: Report): Paragraph {
  const problems = findings.filter(({ level }) => level === "problem").length;
  const scope = `${plural(sessions, "session")} (${plural(logs, "log")}, ${formatBytes(bytes)})`;
  if (problems > 0) return line(`${plural(problems, "problem")} in ${scope}.`, 0, "error");
  if (sessions > 0) return line(`No problem in ${scope}.`, 0, "success");
  const hasFiles = places.length === 0 || places.some(({ files }) => files > 0);
  return line(
    hasFiles ? "No session to check." : "No logs found. Give the folder that holds yours with --root DIR.",
    0,
    "warning",
  );
}

function findingLines({ level, text, action }: Finding): Paragraph[] {
  const first = level === "problem" ? line(`✗ ${text}`) : line(`· ${text}`, 0, "dim");
  return action ? [first, line(action, 2, "dim")] : [first];
}

const counted = (heading: string, countOf: (format: FormatCheck) => number, spare?: number): Column<FormatCheck[]> => ({
  heading,
  text: (formats) => formatCount(sumBy(formats, countOf)),
  isNumber: true,
  spare,
});

/** A row is an agent, with its versions from the newest. */
const COLUMNS: Column<FormatCheck[]>[] = [
  { heading: "AGENT", text: ([format]) => format?.agent ?? "" },
  {
    heading: "VERSIONS",
    text(formats) {
      const versions = formats.flatMap(({ version }) => (version && !version.startsWith("(") ? version : []));
      return versions.length > 1 ? `${versions.at(-1)} to ${versions[0]}` : (versions[0] ?? "unknown");
    },
    spare: 1,
  },
  counted("SESSIONS", ({ sessions }) => sessions),
  counted("RECORDS", ({ records }) => records, 4),
  counted("UNKNOWN", (format) => format.unknownRecordCount + format.unknownOutputCount),
  counted("CALLS", ({ calls }) => calls, 2),
  {
    ...counted("FAILED", ({ failedCalls }) => failedCalls, 3),
    text: (formats) =>
      formats.every(({ lacksOutcomes }) => lacksOutcomes)
        ? "?"
        : formatCount(sumBy(formats, ({ failedCalls }) => failedCalls)),
  },
  counted("UNANSWERED", ({ callsWithoutResult: open }) => open.leftBehind + open.atEnd),
];

function detailsOf(format: FormatCheck): string[] {
  const { unknownTypes, unknownOutputs, callsWithoutResult: open, ownTotals } = format;
  const rest = (listed: { count: number }[], all: number, noun: string) => {
    const count = all - sumBy(listed, (each) => each.count);
    return count > 0 ? [`and ${plural(count, `more ${noun}`)}`] : [];
  };
  const unanswered = [
    open.leftBehind > 0 && `${formatCount(open.leftBehind)} after which the session went on`,
    open.atEnd > 0 && `${formatCount(open.atEnd)} where the log ends, as when the agent is stopped`,
  ].filter(Boolean);
  return [
    ...unknownTypes.map(({ type, count }) => `unknown type, ${formatCount(count)}x: ${type}`),
    ...rest(unknownTypes, format.unknownRecordCount, "unknown record"),
    ...unknownOutputs.map(({ tool, shape, count }) => `unknown output of ${tool}, ${formatCount(count)}x: ${shape}`),
    ...rest(unknownOutputs, format.unknownOutputCount, "unknown output"),
    ...(unanswered.length > 0 ? [`calls without a result: ${unanswered.join("; ")}`] : []),
    ...ownTotals.flatMap(({ verdict, sessions, tokens, costUsd }) => {
      const figures = (side: "ours" | "stated") =>
        [tokens && plural(tokens[side], "token"), costUsd && formatDollars(costUsd[side])].filter(Boolean).join(", ");
      return [
        `own totals of ${plural(sessions, "session")}: ${VERDICTS[verdict]}`,
        `  ours ${figures("ours")}; the agent's ${figures("stated")}`,
      ];
    }),
  ];
}

function placeLines(places: Place[]): string[] {
  // A place with a part that the user named is one that they expect to be there.
  const notable = places.filter(({ place, agent, exists }) => exists || !agent || place.includes("…"));
  const shown = notable.length > 0 ? notable : places.filter(({ agent }, at) => agent !== places[at - 1]?.agent);
  const absent = new Set(places.flatMap(({ agent }) => (shown.some((each) => each.agent === agent) ? [] : agent)));
  const width = Math.max(...shown.map(({ place }) => place.length));
  return [
    ...shown.map(
      ({ place, exists, files }) => `${place.padEnd(width)}  ${exists ? plural(files, "file") : "not there"}`,
    ),
    ...(absent.size > 0 ? [`not there: the folders of ${[...absent].join(", ")} (--json lists them)`] : []),
  ];
}

function otherFiles({ withoutMessages, notLogs }: Checkup): string[] {
  return [
    ...(withoutMessages > 0
      ? [`left out: ${plural(withoutMessages, "log")} without messages, or printed by a logged session`]
      : []),
    ...[...groupBy(notLogs, ({ seemsToBe }) => seemsToBe)].map(
      ([kind, files]) =>
        `no logs: ${plural(
          sumBy(files, ({ count }) => count),
          "file",
        )}, seemingly ${kind}`,
    ),
  ];
}
