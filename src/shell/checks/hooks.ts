// The checks that Git's hooks run. Only their output tells that there are any.
import type { CheckRun } from "../../transcript/facts.js";
import { failureLines } from "./failure-lines.js";
import { KINDS } from "./programs.js";
import { type OutputLine, showsFailure } from "./signs.js";

const RUNS_HOOKS = /\bgit (?:-[cC] \S+ )*(commit|push)\b(?![^\n;&|]*--no-verify)/;
/** These commands could print an old failure, from a file or a commit's message. */
const SHOWS_TEXT = /(?:^|[;&]) *(?:cat|gh|git (?:diff|show|log(?![^\n;&|]*--oneline)))\b/m;
const WENT_THROUGH = /^\[[^\]]+ [\da-f]{7,}\] |^(?:\* \[new branch\]|\+? ?[\da-f]{7,}\.{2,3}[\da-f]{7,}) /;

/** `git commit` or `git push`, for a script that has one. */
export function hookedCommandIn(script: string): string | undefined {
  const verb = RUNS_HOOKS.exec(script)?.[1];
  return verb && !SHOWS_TEXT.test(script) ? `git ${verb}` : undefined;
}

/** A hook may print nothing when it passes, so that counts only where it `hasFailed` before. */
export function hookRun(command: string, lines: OutputLine[], hasFailed: boolean): CheckRun | undefined {
  const own = lines.filter(({ text }) => !WENT_THROUGH.test(text));
  const wentThrough = own.length < lines.length;
  const jobs = (wentThrough ? own : own.filter(showsFailure)).flatMap(({ sign }) => sign?.jobs[0] ?? []);
  if (jobs.length === 0 && !(hasFailed && wentThrough)) return undefined;
  const kind = KINDS[jobs.includes("test") ? "test" : (jobs[0] ?? "anything")];
  const run = { kind, command, source: "inferred" as const };
  if (!wentThrough) return { ...run, outcome: "failed", lines: failureLines(own) };
  // A hook can print a failure and still let Git go on.
  return { ...run, outcome: own.some(({ sign }) => sign?.role === "sums") ? "unknown" : "passed", lines: [] };
}
