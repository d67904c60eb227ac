// Follows each failure of a check until a run that checks as much has passed.
import { areAkin, covers, isPinpointed, type Scope } from "../shell/checks/scope.js";
import { groupBy } from "../text/groups.js";
import { pathFrom } from "../text/paths.js";
import type { CheckLog, Run, TurnEnd } from "./check-log.js";
import { excerptOf } from "./labels.js";
import type {
  Breakage,
  CheckResult,
  FailingTurn,
  FirstFailure,
  LastResult,
  MadeCommit,
  Place,
  Regression,
  Step,
} from "./report.js";

const MAX_STEPS = 50;
/** A run of single files or tests is compared with this many other checks, so that a long session takes linear time. */
const MAX_COMPARED = 100;

/** A commit, with how many runs had started before it. */
export type CommitAfter = MadeCommit & { runCount: number };

/** The failures of one check, from the first until it passes. */
interface Streak {
  found: Regression | FirstFailure;
  /** The failed runs that nothing has settled, each with the checks in it that have yet to pass. */
  unsettled: Map<Run, Scope[]>;
}

const placeOfRun = ({ turn, blockId }: Run) => ({ turn, blockId });
const scopesIn = ({ scopes, aliases }: Run) => [...scopes, ...aliases];

/** Of the checks of `narrow`, or some of them, those that `wide` does not check as well. */
function uncoveredScopes(wide: Run, narrow: Run, scopes = narrow.scopes): Scope[] {
  const isCovered = (scope: Scope) => coversScope(wide, scope);
  return narrow.aliases.length > 0 && narrow.aliases.every(isCovered)
    ? []
    : scopes.filter((scope) => !isCovered(scope));
}

const coversScope = (wide: Run, scope: Scope) =>
  wide.scopes.some((each) => covers(each, scope)) || wide.aliases.some((each) => covers(each, scope));

export const includesRun = (wide: Run, narrow: Run) =>
  narrow.scopes.length > 0 && uncoveredScopes(wide, narrow).length === 0;
const isAkin = (a: Run, b: Run) => scopesIn(a).some((one) => scopesIn(b).some((other) => areAkin(one, other)));

/** Takes out of a list what a run is to be compared with. */
const takeCompared = <T>(list: T[], run: Run) => list.splice(run.scopes.every(isPinpointed) ? -MAX_COMPARED : 0);

export function resultOf(run: Run): CheckResult {
  const { kind, command, outcome, lines, source } = run;
  return { ...placeOfRun(run), command, outcome, lines: lines.map(excerptOf), check: kind, source };
}

export class Breakages {
  readonly found: Breakage[] = [];
  private open: Streak[] = [];
  /** The latest pass of each check that has not failed since. */
  private readonly passes: Run[] = [];
  private readonly runs: Run[];
  /** The runs that showed no outcome, by the turn in which they ended. */
  private readonly unknown: Map<number, Run[]>;

  constructor(
    private readonly log: CheckLog,
    commits: CommitAfter[],
  ) {
    this.runs = log.runs.filter(({ isOfOtherCode }) => !isOfOtherCode);
    this.unknown = groupBy(
      this.runs.filter(({ outcome }) => outcome === "unknown"),
      ({ knownIn }) => knownIn,
    );
    const [ends, made, formats] = [log.turnEnds.toReversed(), commits.toReversed(), log.formatterRuns.toReversed()];
    const catchUp = ({
      runCount = Number.POSITIVE_INFINITY,
      knownIn = Number.POSITIVE_INFINITY,
    }: Partial<Run> = {}) => {
      for (const format of popWhile(formats, (each) => each.runCount <= runCount)) this.formatted(format);
      for (const commit of popWhile(made, (each) => each.runCount <= runCount)) this.committed(commit);
      for (const end of popWhile(ends, ({ turn }) => turn < knownIn)) this.turnEnded(end);
    };
    for (const run of this.runs) {
      catchUp(run);
      if (run.outcome === "passed") this.passed(run);
      else if (run.outcome === "failed") this.failed(run);
    }
    catchUp();
  }

  /** Each check that is still failing, the latest passes that no later one includes, and what never showed how it ended. */
  lastResults(): LastResult[] {
    const failing = this.open.flatMap(({ unsettled }) => [...unsettled.keys()]);
    const unknown: Run[] = [];
    for (const run of this.runs.toReversed()) {
      const isKnown =
        run.outcome !== "unknown" ||
        [failing, this.passes, unknown].some((all) => all.some((each) => isAkin(each, run)));
      if (!isKnown) unknown.push(run);
    }
    return [...failing.toReversed(), ...this.passes.toReversed(), ...unknown].map((run) => ({
      ...resultOf(run),
      editsAfter: this.log.editCount - run.editCount,
      ranAfterLastEdit: run.editCount === this.log.editCount,
    }));
  }

  private passed(run: Run): void {
    for (const earlier of takeCompared(this.passes, run)) if (!includesRun(run, earlier)) this.passes.push(earlier);
    this.passes.push(run);
    for (const streak of takeCompared(this.open, run)) {
      const { found, unsettled } = streak;
      const isNarrower = [...unsettled.keys()].some((failure) => isAkin(failure, run));
      for (const [failure, scopes] of unsettled) {
        const left = uncoveredScopes(run, failure, scopes);
        if (left.length > 0) unsettled.set(failure, left);
        else unsettled.delete(failure);
      }
      if (unsettled.size === 0) Object.assign(found, { outcome: "fixed", passedAgain: placeOfRun(run) });
      else if (isNarrower) Object.assign(found, { outcome: "superseded", passedAgain: placeOfRun(run) });
      if (unsettled.size > 0) this.open.push(streak);
    }
  }

  private failed(run: Run): void {
    let lastPass: Run | undefined;
    for (const pass of takeCompared(this.passes, run)) {
      if (includesRun(pass, run)) lastPass = pass;
      else this.passes.push(pass);
    }
    const overlaps = (failure: Run) => includesRun(run, failure) || includesRun(failure, run);
    const streak = this.open.slice(-MAX_COMPARED).find(({ unsettled }) => [...unsettled.keys()].some(overlaps));
    if (!streak) {
      const found = this.firstOf(run, lastPass);
      this.found.push(found);
      this.open.push({ found, unsettled: new Map([[run, run.scopes]]) });
      return;
    }
    const { found, unsettled } = streak;
    Object.assign(found, { failures: found.failures + 1, outcome: "unfixed", passedAgain: undefined });
    for (const failure of unsettled.keys()) if (includesRun(run, failure)) unsettled.delete(failure);
    unsettled.set(run, run.scopes);
  }

  private firstOf(run: Run, lastPass: Run | undefined): Regression | FirstFailure {
    const failure = { ...failureOf(run), failures: 1, outcome: "unfixed" as const };
    if (!lastPass) return { kind: "first_failure", ...failure };
    const first = Math.max(lastPass.stepCount, run.stepCount - MAX_STEPS);
    return {
      kind: "regression",
      ...failure,
      lastPass: placeOfRun(lastPass),
      between: this.log.steps.slice(first, run.stepCount).map((step) => this.shown(step)),
      earlierSteps: first - lastPass.stepCount,
    };
  }

  /** A formatter mends all that a check of formatting can find. */
  private formatted({ turn, blockId }: Place): void {
    this.open = this.open.filter(({ found, unsettled }) => {
      const isMended = [...unsettled.values()].flat().every(({ job }) => job === "format");
      if (isMended) Object.assign(found, { outcome: "fixed", passedAgain: { turn, blockId } });
      return !isMended;
    });
  }

  private committed({ runCount: _, ...commit }: CommitAfter): void {
    for (const { found } of this.open) found.committed ??= commit;
  }

  private turnEnded({ turn, editCount, reply }: TurnEnd): void {
    const unknown = this.unknown.get(turn) ?? [];
    for (const { found, unsettled } of this.open.slice(-MAX_COMPARED)) {
      // The widest is first. A later run that showed no outcome may have passed.
      const run = [...unsettled.keys()].find(({ knownIn }) => knownIn === turn);
      if (!run || unknown.some((each) => each.editCount > run.editCount && includesRun(each, run))) continue;
      const failingTurn: FailingTurn = {
        kind: "failing_turn",
        ...failureOf(run),
        since: { turn: found.turn, blockId: found.blockId },
        editsAfter: editCount - run.editCount,
        reply: reply && { ...reply, text: excerptOf(reply.text) },
      };
      this.found.push(failingTurn);
    }
  }

  private shown(step: Step): Step {
    const text = step.type === "edit" ? pathFrom(this.log.sessionFolder(), step.text) : step.text;
    return { ...step, text: excerptOf(text) };
  }
}

function failureOf(run: Run) {
  const { outcome: _, command, ...failure } = resultOf(run);
  return { ...failure, command: excerptOf(command) };
}

function* popWhile<T>(list: T[], isDue: (item: T) => boolean): Generator<T> {
  while (list.length > 0 && isDue(list.at(-1) as T)) yield list.pop() as T;
}
