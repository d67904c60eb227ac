// How the checks of one script ended.

import { shellQuote } from "../../text/shell-quote.js";
import type { CheckRun } from "../../transcript/facts.js";
import type { SimpleCommand } from "../commands.js";
import { echoedCode, outputOf } from "./echoes.js";
import { failureLines, MAX_LINES } from "./failure-lines.js";
import { isInert } from "./inert.js";
import { saysPassed, saysSomething, wouldHaveComplained } from "./passes.js";
import { type Check, checkOf, type Job, KINDS, unnamedCheck } from "./programs.js";
import { type OutputLine, showsFailure, wasNotStarted } from "./signs.js";

export interface Ending {
  /** The whole script's. Missing where the log does not tell, or it has not ended. */
  exitCode?: number;
  /** Missing where the log has only the exit code. */
  lines?: OutputLine[];
  /** It may print more, or would have if it had not been stopped. */
  isUnfinished?: boolean;
}

/** It timed out, could not be started, or was stopped from outside. A crash is a failure like any other. */
const UNFINISHED_CODES = new Set([124, 125, 126, 127, 129, 130, 131, 137, 141, 143]);
const CANNOT_FAIL = /^(?:cd|pushd|popd|echo|printf|export|set|true|sleep|tail|head|tee|Set-Location|Write-\w+|)$/;
const SWITCHES_CODE = /^git (?:stash(?! list| show| pop| apply)|checkout(?! -b \S+$)|switch(?! -c \S+$)|bisect)/;

/**
 * An exit code speaks for a check only if no other command can have caused or hidden it. Otherwise the output must tell,
 * and where it does not the outcome is unknown.
 */
export function checksIn(commands: SimpleCommand[], ending: Ending): CheckRun[] {
  const named = commands.flatMap((command) => checkOf(command) ?? []);
  const checks = named.length > 0 ? named : shownByOutput(commands, ending.lines ?? []);
  return checks.length > 0 ? new Judge(commands, checks, ending).runs() : [];
}

/** A project's script of any name is a check if it prints what a check does, and nothing else could have printed that. */
function shownByOutput(commands: SimpleCommand[], lines: OutputLine[]): Check[] {
  const printing = commands.filter(({ isFilter, words }) => !isFilter && !CANNOT_FAIL.test(words[0] ?? ""));
  const run = printing.findLast(({ words }) => !isInert(words.join(" ")));
  const isAlone = printing.every(
    (each) => each === run || !/^(?:cat|sed|[ef]?grep|rg|gh|git)$/.test(each.words[0] ?? ""),
  );
  const signs = lines.flatMap(({ sign }) => (sign && sign.role !== "ends" ? sign : []));
  const failure = signs.find(({ role }) => role === "sums") ?? signs.find(({ role }) => role === "names");
  // `OK` or `3 passed` alone is too little: any program may say so.
  const sign = failure ?? (signs.length > 1 ? signs.find(({ role }) => role === "total") : undefined);
  const isInline = run?.words.some((word) => /^-[ce]?$/.test(word));
  return run && sign && isAlone && !isInline ? [unnamedCheck(run, sign.jobs[0] ?? "anything")] : [];
}

class Judge {
  private readonly exitCode: number | undefined;
  private readonly isUnfinished: boolean;
  private readonly outputs = new Map<Check, OutputLine[]>();

  constructor(
    private readonly commands: SimpleCommand[],
    private readonly checks: Check[],
    private readonly ending: Ending,
  ) {
    this.isUnfinished = ending.isUnfinished || UNFINISHED_CODES.has(ending.exitCode ?? 0);
    this.exitCode = this.isUnfinished ? undefined : ending.exitCode;
    const parts = outputOf(commands, ending.lines ?? []);
    for (const check of checks) this.outputs.set(check, parts.get(check.run) ?? []);
  }

  runs(): CheckRun[] {
    const failures = this.failures();
    const stopper = this.checks.find(
      (check) => check.run.failsScript && failures.some(({ suspects }) => suspects.at(-1) === check),
    );
    return this.checks.flatMap((check) => {
      const failure = failures.find(({ suspects }) => suspects.includes(check));
      if (failure) return failure.suspects[0] === check ? this.failedRun(failure) : [];
      const isAfterStop = stopper && this.exitCode && this.positionOf(check) > this.positionOf(stopper);
      const isBeforeStop = stopper && !isAfterStop && check.run.failsScript;
      if (this.ownCode(check) === 0) return this.runOf([check], "passed", "recorded");
      const hasPassed = !isAfterStop && (isBeforeStop || this.seemsToPass(check));
      return this.runOf([check], hasPassed ? "passed" : "unknown", "inferred");
    });
  }

  /** In each, at least one of the suspects failed. The log does not always say which. */
  private failures(): Failure[] {
    const failures = [...new Set(this.outputs.values())].flatMap((lines) => this.shownIn(lines));
    for (const check of this.checks) {
      const code = this.ownCode(check);
      const isKnown = failures.some(({ suspects }) => suspects.includes(check));
      if (code && !isKnown && !wasNotStarted(this.linesOf(check)))
        failures.push({ suspects: [check], lines: this.linesOf(check) });
    }
    if (failures.length > 0 || !this.exitCode || wasNotStarted(this.ending.lines ?? [])) return failures;
    const suspects = this.checks.filter((check) => check.run.failsScript && this.ownCode(check) === undefined);
    const isTheirs = this.commands.every(
      (run) => !run.failsScript || cannotFail(run) || suspects.some((check) => check.run === run),
    );
    return isTheirs && suspects.length > 0 ? [{ suspects, lines: this.ending.lines ?? [] }] : [];
  }

  private shownIn(lines: OutputLine[]): Failure[] {
    const here = this.checks.filter((check) => this.linesOf(check) === lines);
    const open = here.filter((check) => this.ownCode(check) !== 0 || hidesItsCode(check, lines));
    let failing = lines.filter(showsFailure);
    // Tests that pass may print failures, of a retry or of a tool that they test.
    const total = lines.findLastIndex(({ sign }) => sign?.role === "total" && sign.jobs[0] === "test");
    if (here.length === 1 && !this.ownCode(here[0] as Check) && failing.every(({ sign }) => sign?.role === "names"))
      failing = lines.slice(total + 1).filter(showsFailure);
    if (wasNotStarted(lines) && !failing.some(({ sign }) => sign?.role !== "ends")) return [];

    const failures: Failure[] = [];
    // A sign of tests or a linter points to fewer checks than a compiler's, since both compile too.
    const rank = ({ sign }: OutputLine) => sign?.jobs.length || Number.MAX_SAFE_INTEGER;
    for (const line of failing.toSorted((a, b) => rank(a) - rank(b))) {
      const jobs = line.sign?.jobs ?? [];
      const couldPrint = (check: Check) => jobs.length === 0 || check.job === "anything" || jobs.includes(check.job);
      const known =
        failures.find(({ suspects }) => suspects.some(couldPrint)) ?? (open.some(couldPrint) ? undefined : failures[0]);
      const suspects = known ? [] : suspectsOf(line, open);
      if (suspects.length > 0) failures.push({ suspects, lines, job: jobs[0] });
    }
    return failures.length > 1 ? failures.map((failure) => ({ ...failure, lines: withoutOthers(failure) })) : failures;
  }

  private ownCode(check: Check): number | undefined {
    const { run } = check;
    const echoed = echoedCode(run, this.commands, this.ending.lines ?? []);
    if (echoed !== undefined) return UNFINISHED_CODES.has(echoed) ? undefined : echoed;
    if (listedFiles(check, this.linesOf(check)).length > 0) return 1;
    if (!run.failsScript || run.isConditional) return undefined;
    const isAlone = this.commands.every((other) => other === run || !other.failsScript || cannotFail(other));
    return this.exitCode === 0 || isAlone ? this.exitCode : undefined;
  }

  private seemsToPass(check: Check): boolean {
    if (!this.ending.lines || this.isUnfinished) return false;
    // A failure may have kept it from running.
    const mayBeSkipped =
      check.run.isConditional || (this.exitCode !== 0 && (check.run.failsScript || check !== this.checks[0]));
    const lines = this.linesOf(check);
    return (
      saysPassed(check, lines) || (!mayBeSkipped && this.exitCode !== undefined && wouldHaveComplained(check, lines))
    );
  }

  private failedRun({ suspects, lines, job }: Failure): CheckRun {
    const [only, another] = suspects as [Check, ...Check[]];
    const isRecorded = !another && only.form !== "script" && Boolean(this.ownCode(only)) && only.job !== "format";
    const run = this.runOf(suspects, "failed", isRecorded ? "recorded" : "inferred");
    const listed = listedFiles(only, lines);
    const named = listed.length > 0 ? [] : failureLines(lines);
    // Where no line stands out, the start of its own output is all that there is.
    const others = listed.length > 0 ? listed : lines.filter(this.checks.length > 1 ? showsFailure : saysSomething);
    run.lines = named.length > 0 ? named : others.slice(0, MAX_LINES).map(({ text }) => text);
    return only.job === "anything" && job ? { ...run, kind: KINDS[job] } : run;
  }

  private runOf(checks: Check[], outcome: CheckRun["outcome"], source: CheckRun["source"]): CheckRun {
    const last = checks.at(-1) as Check;
    const commands = new Set(checks.map(({ run }) => commandLine(run)));
    const before = this.commands.slice(0, this.positionOf(last)).map(({ words }) => words.join(" "));
    const switched = before.findLastIndex((line) => SWITCHES_CODE.test(line));
    const isOfOtherCode =
      switched >= 0 && !before.slice(switched).some((line) => /^git stash (?:pop|apply)/.test(line));
    return {
      kind: KINDS[last.job],
      command: [...commands].join(" && "),
      cwd: last.run.cwd,
      runs: this.checks.length === 1 && last.form === "task" ? announcedIn(this.linesOf(last)) : undefined,
      outcome,
      source,
      lines: [],
      isOfOtherCode: isOfOtherCode || undefined,
    };
  }

  private linesOf(check: Check): OutputLine[] {
    return this.outputs.get(check) ?? [];
  }

  private positionOf({ run }: Check): number {
    return this.commands.indexOf(run);
  }
}

interface Failure {
  suspects: Check[];
  lines: OutputLine[];
  /** Whose signs it printed. */
  job?: Job;
}

const cannotFail = ({ words: [program = ""] }: SimpleCommand) => CANNOT_FAIL.test(program);

/** `gofmt -l` lists the files that are wrong, and exits with 0. */
function listedFiles({ tool }: Check, lines: OutputLine[]): OutputLine[] {
  return /^go(?:fmt|fumpt|imports)$/.test(tool) ? lines.filter(({ text }) => /^(?:diff .*)?\S+\.go$/.test(text)) : [];
}

/** A project's own script can print that its tests failed, and still exit with 0. */
function hidesItsCode({ form }: Check, lines: OutputLine[]): boolean {
  // A task that passes can print warnings which look like errors.
  const counts = { program: [], task: ["sums", "total"], script: ["sums", "names", "total"] }[form] as string[];
  const last = lines.findLast(({ sign }) => counts.includes(sign?.role ?? ""));
  return last !== undefined && showsFailure(last);
}

function suspectsOf({ text, sign }: OutputLine, open: Check[]): Check[] {
  const byName = open.filter(
    ({ form, tool }) => form === "task" && sign?.role === "ends" && text.includes(`"${tool}"`),
  );
  const byJob = [...(sign?.jobs ?? []), "anything"].map((job) => open.filter((check) => check.job === job));
  // A task can run checks of any kind, and so can a build.
  const others = open.filter(({ form }) => form !== "program" || open.length === 1 || sign?.jobs.length === 0);
  return [byName, ...(sign?.jobs.length ? byJob : []), others].find(({ length }) => length > 0) ?? [];
}

function withoutOthers({ lines, job }: Failure): OutputLine[] {
  return lines.filter((line) => !showsFailure(line) || line.sign?.jobs[0] === job);
}

function commandLine({ settings, program, words }: SimpleCommand): string {
  const name = program.startsWith("/") && !/\.\w+$/.test(program) ? (words[0] ?? "") : program;
  return [...settings, name, ...words.slice(1).map(shellQuote)].join(" ");
}

/** npm, Yarn, pnpm and Bun print the command that a task stands for. npm and pnpm print the task's name first. */
function announcedIn([first, second]: OutputLine[]): string | undefined {
  const line = first?.text.startsWith("$ ")
    ? first
    : first?.text.startsWith("> ") && second?.text.startsWith("> ")
      ? second
      : undefined;
  return line?.text.slice(2);
}
