// What in a checkup matters, and what to do about it.
import { agentOf } from "../../agents/registry.js";
import { formatCount, plural } from "../../text/format.js";
import { groupBy, sumBy } from "../../text/groups.js";
import { describeDoubts, sumOfDoubts } from "../../transcript/doubts.js";
import type { Checkup, Files } from "./checkup.js";
import type { FormatCheck } from "./formats.js";

export interface Finding {
  /** A `problem` can make an answer wrong. A `note` is unlikely to. */
  level: "problem" | "note";
  text: string;
  action?: string;
}

const UPDATE = "Update toolreel. If that does not help, put this report in a bug report.";
const MAX_NAMED = 5;

export const agentName = (id: string) => agentOf(id)?.name ?? id;

/** The problems first. */
export function findingsOf(checkup: Checkup): Finding[] {
  const ofAgents = [...groupBy(checkup.formats, ({ agent }) => agent)].flatMap(([agent, formats]) =>
    findingsOfAgent(agentName(agent), formats),
  );
  const all = [...ofAgents, ...findingsOfFiles(checkup), ...findingsOfPrices(checkup)];
  return all.sort((a, b) => Number(a.level === "note") - Number(b.level === "note"));
}

function findingsOfAgent(name: string, formats: FormatCheck[]): Finding[] {
  const findings: Finding[] = [];
  const doubted = formats.flatMap((format) => format.doubted);
  const doubts = sumOfDoubts(doubted.map((session) => session.doubts));
  if (doubts) {
    const text = `${sessionsHave(doubted.length, name)} ${describeDoubts(doubts)} (${some(doubted.map(({ id }) => id))}).`;
    findings.push({ level: "problem", text, action: UPDATE });
  }

  for (const [verdict, fault, action] of [
    ["tokensDiffer", "another count of tokens than the agent's own", UPDATE],
    ["costDiffers", "the agent's own tokens, but another cost", `One of the two has old or other prices. ${PRICES}`],
  ] as const) {
    const totals = formats.flatMap(({ ownTotals }) => ownTotals.filter((each) => each.verdict === verdict));
    const count = sumBy(totals, ({ sessions }) => sessions);
    if (count === 0) continue;
    findings.push({
      level: "problem",
      text: `${sessionsHave(count, name)} ${fault} (as in ${totals[0]?.example}).`,
      action,
    });
  }

  const sound = formats.filter((format) => format.doubted.length === 0);
  const [records, outputs] = [
    sumBy(sound, (each) => each.unknownRecordCount),
    sumBy(sound, (each) => each.unknownOutputCount),
  ];
  if (outputs > 0) {
    const text = `${name} has ${plural(outputs, "output")} of an unknown shape, shown as neither a success nor a failure.`;
    findings.push({ level: "note", text });
  }
  if (records > 0) {
    const text = `${name} has ${plural(records, "record")} of an unknown type, too few or too slight to put an answer in doubt.`;
    findings.push({ level: "note", text });
  }
  return findings;
}

function findingsOfFiles({ unreadable, unreadablePlaces, damaged, notLogs, places }: Checkup): Finding[] {
  const roots = places.some(({ place }) => place.startsWith("--root")) ? ", with the same --root" : "";
  const findings: Finding[] = [];
  const add = (level: Finding["level"], { count, examples }: Files, noun: string, fault: string) => {
    const action = `For the file's name and the cause: toolreel show ${examples[0]}${roots}`;
    if (count > 0) findings.push({ level, text: `${plural(count, noun)} ${fault}.`, action });
  };
  add("problem", unreadable, "log", "could not be read");
  if (unreadablePlaces > 0) {
    const text = `${plural(unreadablePlaces, "folder")} or store${unreadablePlaces > 1 ? "s" : ""} could not be read.`;
    findings.push({ level: "problem", text, action: `For the names and the causes: toolreel list${roots}` });
  }
  for (const files of notLogs.filter(({ isNamedAsLog }) => isNamedAsLog))
    add("problem", files, "file", `with a log's name ${files.count > 1 ? "seem" : "seems"} to be ${files.seemsToBe}`);
  add("note", damaged, "log", `${damaged.count > 1 ? "have" : "has"} damage, which is skipped`);
  return findings;
}

const PRICES = "Run toolreel stats --update-prices, or give your own in prices.json.";

function findingsOfPrices({ unpriced }: Checkup): Finding[] {
  if (unpriced.length === 0) return [];
  const models = some(
    unpriced.map(({ model, sessions }) => `${model} (${plural(sessions, "session")})`),
    20,
  );
  return [{ level: "problem", text: `Costs are incomplete, as there is no price for ${models}.`, action: PRICES }];
}

const sessionsHave = (count: number, agent: string) =>
  `${plural(count, `${agent} session`)} ${count > 1 ? "have" : "has"}`;

function some(names: string[], most = MAX_NAMED): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${formatCount(names.length - most)} more` : "");
}
