import { plural } from "../text/format.js";
import { groupBy } from "../text/groups.js";
import type { CheckResult, FailingTurn, FirstFailure, Regression, Report } from "./report.js";
import { type Item, item, type Line, line, listed, type Section } from "./section.js";
import { commitText } from "./summary-wording.js";

type Failures = Regression | FirstFailure;

const RANKS = { unfixed: 0, superseded: 0, fixed: 2 };

/** How much a lack of breakages is worth. */
export function checksSeen(checks: CheckResult[]): string {
  const unknown = checks.filter(({ outcome }) => outcome === "unknown").length;
  if (checks.length === 0) return "no checks were seen";
  const seen = `${plural(checks.length, "check")} ${checks.length > 1 ? "were" : "was"} seen`;
  return listed(seen, unknown > 0 && `${unknown} without an outcome`);
}

export function describeBreakages({ breakages, checks, lacksResults }: Report): Section {
  const all = breakages.filter((breakage) => breakage.kind !== "failing_turn");
  const turnsOf = groupBy(
    breakages.filter((breakage) => breakage.kind === "failing_turn"),
    ({ since }) => since.blockId,
  );
  const open = all.filter(({ outcome }) => outcome !== "fixed").length;
  const turns = new Set([...turnsOf.values()].flat().map(({ turn }) => turn)).size;
  const summary = listed(
    open > 0 && `${open} still failing`,
    all.length > open && `${all.length - open} fixed`,
    turns > 0 && `${plural(turns, "turn")} ended on a failure`,
  );
  const rank = (each: Failures) => RANKS[each.outcome] - Number(Boolean(each.committed) || turnsOf.has(each.blockId));
  const items = all
    .toSorted((a, b) => rank(a) - rank(b) || b.failures - a.failures || b.turn - a.turn)
    .map((each) => describeFailures(each, turnsOf.get(each.blockId)?.at(-1)));
  const none = lacksResults ? "unknown, as the log records no results" : "none";
  return { key: "breakages", title: "Breakages", summary: `${summary || none}; ${checksSeen(checks)}`, items };
}

function describeFailures(found: Failures, turnEnd: FailingTurn | undefined): Item {
  const { command, outcome, passedAgain, failures, committed } = found;
  const start = found.kind === "regression" ? "Broke" : "Failed from its first run";
  const ending = outcome === "fixed" ? `fixed in turn ${passedAgain?.turn}` : "not seen to pass again";
  const head = `${start}${failures > 1 ? ` (${failures} runs)` : ""}, ${ending}: ${command}`;
  const output = withCountFirst((outcome !== "fixed" && turnEnd?.lines.length ? turnEnd : found).lines);
  const warnings = [
    committed && line(`committed before it passed: ${commitText(committed)}`, "warning", committed),
    turnEnd && describeTurnEnd(turnEnd),
    outcome === "superseded" && line("only a narrower run has passed since", "plain", passedAgain),
  ].filter((warning) => !!warning);
  const steps = found.kind === "regression" ? describeSteps(found) : [];
  const passed = outcome === "fixed" ? [line("passed again", "success", passedAgain)] : [];
  const byWorth = [...output.slice(0, 1), ...warnings, ...output.slice(1, 2), ...steps, ...output.slice(2), ...passed];
  return item(
    line(head, outcome === "fixed" ? "warning" : "error", found),
    [...output, ...warnings, ...steps, ...passed].map((detail) => ({ ...detail, rank: byWorth.indexOf(detail) })),
  );
}

const COUNT = /^.{0,12}\b\d+ (?:fail|error|issue|problem).{0,30}$/;

/** A short report has room for one line, and how many failed says as much as which did first. */
function withCountFirst(lines: string[]): Line[] {
  const at = lines.length > 1 ? [lines.length - 1, 0].find((each) => COUNT.test(lines[each] ?? "")) : undefined;
  const count = lines[at ?? -1]?.replace(/:$/, "");
  const [first, ...rest] = lines.filter((_, each) => each !== at);
  return (count ? [`${count} · ${first}`, ...rest] : lines).map((text) => line(text, "dim"));
}

function describeTurnEnd(turnEnd: FailingTurn): Line {
  const { turn, editsAfter, reply } = turnEnd;
  const left = listed(
    `left failing in turn ${turn}`,
    editsAfter > 0 && `${plural(editsAfter, "later edit")} unchecked`,
  );
  return line(
    reply ? `${left}; the agent said: ${reply.text}` : left,
    "plain",
    reply ?? { turn, blockId: turnEnd.blockId },
  );
}

function describeSteps({ between, earlierSteps, lastPass }: Regression): Line[] {
  const edits = between.filter(({ type }) => type === "edit");
  const names = [...new Set(edits.map(({ text }) => text.replace(/^.*\//, "")).reverse())];
  const commands = between.length - edits.length;
  const counts =
    [commands > 0 && plural(commands, "command"), edits.length > 0 && plural(edits.length, "edit")]
      .filter(Boolean)
      .join(" and ") || "this run, with no recorded change between";
  const steps = `${earlierSteps > 0 ? `${plural(earlierSteps, "step")}, then ` : ""}${counts}${names[0] ? ` to ${names.join(", ")}` : ""}`;
  return [
    line(`last passed before ${steps}`, "plain", lastPass),
    ...between.map((step) => line(`${step.type === "edit" ? "edited" : "ran"} ${step.text}`, "dim", step)),
  ];
}
