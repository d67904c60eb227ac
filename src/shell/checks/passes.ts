// Whether a check passed, where a pipe or a later command hid its exit code and its output shows no failure.
import type { SimpleCommand } from "../commands.js";
import type { Check, Job } from "./programs.js";
import { type OutputLine, showsFailure, wasNotStarted } from "./signs.js";

const KEEPS_END = /^(?:tail|cat|tee|Select-Object|Out-String|e?grep -\w*v)/;
const KEEPS_START = /^(?:head|sed -n)/;
/** These runners end a failed task with a line of their own. npm does not. */
const TELLS_FAILURE = /^(?:bun|pnpm|yarn|g?make|just|task|mise|turbo)$/;
/** All that these print of a failure is a sign. */
const WELL_KNOWN = /^(?:(?:go|cargo) \w+|gofmt|tsc)$/;
const TROUBLE = /^(?:error\b|go: (?!downloading|added|upgraded)|# )/i;
/** A runner's own lines, and an agent's. */
const SAYS_NOTHING =
  /^[>$] |^Shell cwd was reset|^\((?:\w+ completed with no output|no (?:content|output))\)$|^Tool ran without output/;

export const saysSomething = ({ text, sign }: OutputLine) => !sign && !SAYS_NOTHING.test(text);

/** How much of its output reaches the log. */
function viewOf({ outputs, filters }: SimpleCommand, lines: OutputLine[]) {
  // Many programs end with blank lines.
  const keepsEnd = (filter: string) => KEEPS_END.test(filter) && !/^tail -(?:n ?)?[12]$/.test(filter);
  const cutting = outputs.length > 0 ? [">"] : filters.filter((filter) => !keepsEnd(filter));
  const limitOf = (filter: string) => Number(/(\d+)\D*$/.exec(filter)?.[1] ?? 10);
  const seesStart = cutting.every((filter) => KEEPS_START.test(filter));
  // Blank lines are not among ours, so the count must be well short.
  const seesEnd = seesStart && cutting.every((filter) => lines.length < 0.75 * limitOf(filter));
  return { seesStart, seesEnd, seeksFailures: cutting.some((filter) => /fail/i.test(filter)) };
}

export function saysPassed({ job, run }: Check, lines: OutputLine[]): boolean {
  const isOwn = (jobs: readonly Job[]) =>
    jobs.length === 0 || job === "anything" || (job === "test" ? jobs[0] === job : jobs.includes(job));
  const says = (role: string) => lines.some(({ sign }) => sign?.role === role && isOwn(sign.jobs));
  const { seesEnd, seeksFailures } = viewOf(run, lines);
  // The last line of a run that failed is never one of these.
  const endsWell =
    run.filters.every((filter) => KEEPS_END.test(filter)) && /^(?:ok|test result:) /.test(lines.at(-1)?.text ?? "");
  return says("total") || (says("passes") && (seesEnd || seeksFailures || endsWell));
}

/** Compilers and linters print nothing when all is well. */
export function wouldHaveComplained({ job, form, tool, run }: Check, lines: OutputLine[]): boolean {
  const mayBeItsFailure = (line: OutputLine) =>
    TROUBLE.test(line.text) || (showsFailure(line) && (!line.sign?.jobs.length || line.sign.jobs.includes(job)));
  if (run.isMuted || wasNotStarted(lines) || lines.some(mayBeItsFailure)) return false;
  const { seesStart, seesEnd } = viewOf(run, lines);
  if (job !== "test" && form !== "script" && seesStart && !lines.some(saysSomething)) return true;
  // Tests that pass say so, unless that was filtered out.
  if (WELL_KNOWN.test(tool) && job === "test") return seesEnd && run.filters.some((filter) => filter.includes("grep"));
  if (WELL_KNOWN.test(tool)) return tool.startsWith("cargo") ? seesEnd : seesStart;
  return seesEnd && form === "task" && TELLS_FAILURE.test(run.words[0] ?? "");
}
