// What was done between a failure and the next time that the same thing passed.
import { leavesAllAsItIs, onlyLooks } from "../../insights/advice/flips.js";
import { includesRun } from "../../insights/breakages.js";
import { CheckLog, type Run } from "../../insights/check-log.js";
import { areAkin } from "../../shell/checks/scope.js";
import { commandsOf } from "../../shell/commands.js";
import type { TranscriptListener } from "../../transcript/assembler.js";
import { type Block, hasFailed, type TextBlock, type ToolCallBlock } from "../../transcript/blocks.js";
import { readWhole } from "../read-whole.js";
import { withChanges } from "./steps.js";

const MAX_STEPS = 10;
/** A call that is only like the failed one is taken for another try if it comes within this many. */
const RETRY_CALLS = { ofProgram: 6, ofSubcommand: 30 };
/** In PowerShell, these mostly change the folder and filter the output. */
const CMDLET = /^[A-Z][a-z]+-[A-Z]/;
/** Of a failure that never passed: what was tried next. */
const STEPS_WITHOUT_PASS = 3;

export interface Repair {
  /** The first with this error. */
  failure: ToolCallBlock;
  /** How often it came again before the pass, and the `index` of the last time. */
  repeats: number;
  lastFailure: number;
  /** The latest of the edits and commands up to the pass, or without one the first few. */
  steps: ToolCallBlock[];
  omittedSteps: number;
  pass?: Pass;
  /** What the agent said next, in the turn of the pass. */
  reply?: TextBlock;
}

interface Pass {
  call: ToolCallBlock;
  /** It ran all that had failed; or a part of that check; or it is a similar call that worked; or it only lacks the error. */
  is: "same" | "narrower" | "alike" | "gone";
}

/** For the failures with these ids, in the order of the log. */
export async function repairsIn(log: string, folder: string | undefined, blockIds: string[]): Promise<Repair[]> {
  const finder = new RepairFinder(new Set(blockIds), folder);
  await readWhole(log, finder);
  return finder.repairs();
}

const commandOf = ({ actions = [] }: ToolCallBlock) =>
  actions.flatMap((action) => (action.type === "shell" ? action.command : [])).join("\n");

/** The programs that a command runs to some effect, or the file that another tool is given. */
function aimsOf(call: ToolCallBlock): string[] {
  const script = commandOf(call);
  const [first] = call.actions ?? [];
  if (!script) return [first && "path" in first ? `${first.type} ${first.path.split(/[/\\]/).at(-1)}` : call.name];
  const all = commandsOf(script, undefined).map(({ words }) => words);
  const acting = all.filter((words) => !onlyLooks(words.join(" ")) && !CMDLET.test(words[0] ?? ""));
  const looking = all.filter(([program]) => program !== "cd").slice(0, 1);
  return (acting.length > 0 ? acting : looking).map(([program = "", ...rest]) => {
    const end = [...rest.slice(0, 2), ""].findIndex((word) => !/^[a-z][a-z:-]*$/.test(word));
    // `python` that is not found is tried again as `.venv/bin/python3`.
    return [program.replace(/^.*\/|(?<=[a-z])[\d.]+$/g, ""), ...rest.slice(0, end)].join(" ");
  });
}

function isStep(call: ToolCallBlock): boolean {
  if (call.status === "denied" || call.status === "cancelled") return false;
  if (call.changes?.length || (call.status === "ok" && call.actions?.some(({ type }) => type === "write"))) return true;
  const command = commandOf(call);
  return command !== "" && !leavesAllAsItIs(command, () => false);
}

/** Reading a file can be what lets it be edited. */
function isOnSameFile({ actions: [one] = [] }: ToolCallBlock, { actions: [other] = [] }: ToolCallBlock): boolean {
  return !!one && !!other && "path" in one && "path" in other && one.path === other.path;
}

class RepairFinder implements TranscriptListener {
  private readonly checks: CheckLog;
  private readonly calls: ToolCallBlock[] = [];
  private readonly replies: TextBlock[] = [];
  /** The calls that started a command whose end, told later, has the error. */
  private readonly late = new Map<string, string>();

  constructor(
    private readonly wanted: Set<string>,
    folder: string | undefined,
  ) {
    this.checks = new CheckLog(() => folder);
  }

  added(block: Block): void {
    this.checks.added(block);
    if (block.kind === "text") this.replies.push(block);
    if (block.kind === "notice" && block.callId && this.wanted.has(block.id))
      this.late.set(block.callId, `${block.text}\n${block.detail ?? ""}`);
  }

  updated(call: ToolCallBlock): void {
    if (call.status === "running") return;
    this.checks.ended(call);
    const isWanted = this.wanted.has(call.id);
    if (!isWanted && this.calls.length === 0 && !call.inBackground) return;
    // Outputs are most of a log, and only those of the failures are shown.
    this.calls.push(isWanted ? withChanges(call) : { ...withChanges(call), result: "", output: undefined });
  }

  repairs(): Repair[] {
    const calls = this.calls.sort((a, b) => a.index - b.index);
    const { runs } = this.checks;
    const repairs: Repair[] = [];
    for (const [at, call] of calls.entries()) {
      if (!this.wanted.has(call.id) && !this.late.has(call.id)) continue;
      const last = repairs.at(-1);
      if (last && (last.pass ? call.index < last.pass.call.index : commandOf(call) === commandOf(last.failure))) {
        last.repeats++;
        last.lastFailure = call.index;
        continue;
      }
      const later = calls.slice(at + 1);
      const pass = passAfter(call, later, runs, this.wanted);
      const between = later.filter(({ index }) => index < (pass?.call.index ?? Number.POSITIVE_INFINITY));
      const all = between.filter(
        (each) =>
          !this.wanted.has(each.id) && (pass || each.turn === call.turn) && (isStep(each) || isOnSameFile(each, call)),
      );
      const steps = pass ? all.slice(-MAX_STEPS) : all.slice(0, STEPS_WITHOUT_PASS);
      const { index, turn, parentId } = pass?.call ?? call;
      const reply = this.replies.find((each) => each.index > index && each.turn === turn && each.parentId === parentId);
      const failure = { ...call, output: this.late.get(call.id) ?? call.output };
      const omittedSteps = all.length - steps.length;
      repairs.push({ failure, repeats: 0, lastFailure: call.index, steps, omittedSteps, pass, reply });
    }
    return repairs;
  }
}

function passAfter(failure: ToolCallBlock, later: ToolCallBlock[], runs: Run[], failed: Set<string>): Pass | undefined {
  const ids = [failure.id, ...(failure.checks ?? []).map(({ callId }) => callId)];
  const broken = runs.find(({ blockId, outcome }) => outcome === "failed" && ids.includes(blockId));
  if (broken) {
    const after = runs.slice(runs.indexOf(broken) + 1);
    const passes = after.filter(({ outcome, isOfOtherCode }) => outcome === "passed" && !isOfOtherCode);
    const callOf = (run: Run | undefined) => run && later.find(({ id }) => id === run.blockId);
    const same = callOf(passes.find((run) => includesRun(run, broken)));
    if (same) return { call: same, is: "same" };
    const isAkin = ({ scopes }: Run) => scopes.some((one) => broken.scopes.some((other) => areAkin(one, other)));
    const narrower = callOf(passes.find(isAkin));
    if (narrower) return { call: narrower, is: "narrower" };
    const lastFailed = after.findLastIndex(({ blockId }) => failed.has(blockId));
    const again = after.slice(lastFailed + 1).filter((run) => !run.isOfOtherCode && includesRun(run, broken));
    const gone = again.map(callOf).find((call) => call && !call.inBackground && /^(?:ok|error)$/.test(call.status));
    return gone && { call: gone, is: "gone" };
  }
  const worked = (call: ToolCallBlock) =>
    call.status === "ok" && !call.exitUnknown && !call.inBackground && !hasFailed(call) && !failed.has(call.id);
  const [command, aims] = [commandOf(failure), aimsOf(failure)];
  const isSame = (call: ToolCallBlock) => command !== "" && commandOf(call) === command;
  const same = later.find((call) => worked(call) && isSame(call));
  if (same) return { call: same, is: "same" };
  const isAlike = (call: ToolCallBlock) => aims.length > 0 && aimsOf(call).includes(aims.at(-1) ?? "");
  const alike = later
    .filter(({ parentId }) => parentId === failure.parentId)
    .slice(0, command && aims.at(-1)?.includes(" ") ? RETRY_CALLS.ofSubcommand : RETRY_CALLS.ofProgram)
    .find((call) => worked(call) && isAlike(call));
  return alike && { call: alike, is: "alike" };
}
