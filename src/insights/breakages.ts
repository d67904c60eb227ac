import type { Block, ToolCallBlock } from "../transcript/blocks.js";
import type { ShellAction } from "../transcript/facts.js";
import { excerptOf } from "./labels.js";
import { relativeTo, resolveIn } from "./paths.js";
import {
  type Breakage,
  type CheckKind,
  type FailingTurn,
  type Place,
  placeOf,
  type Regression,
  type Step,
} from "./report.js";
import { type Check, checkOf, MAY_CHECK } from "./shell/checks.js";
import { commandsOf } from "./shell/commands.js";
import { type Verdict, verdictOf } from "./shell/verdict.js";

const MAX_STEPS = 50;

interface Open {
  regression: Regression;
  /** The suspects that have not passed since. */
  waiting: Map<string, Check>;
}

/** Follows each build, test and lint command through a session. */
export class Breakages {
  private readonly found: Breakage[] = [];
  /** Not yet made safe: few of them are ever shown. */
  private readonly steps: Step[] = [];
  private editCount = 0;
  /** The checks whose latest run passed. */
  private readonly passing = new Map<string, { place: Place; stepCount: number }>();
  private open: Open[] = [];
  private readonly failingInTurn = new Map<CheckKind, { failure: FailingTurn; editCount: number; suspects: Check[] }>();
  /** The main conversation's latest block, if it is a reply. */
  private reply: (Place & { text: string }) | undefined;
  private hasTurnEnded = false;

  constructor(private readonly sessionFolder: () => string | undefined) {}

  added(block: Block): void {
    if (block.parentId !== undefined) return;
    if ((block.kind === "prompt" && !block.queued) || block.kind === "command") {
      this.found.push(...this.failingTurn());
      this.failingInTurn.clear();
      this.reply = undefined;
      this.hasTurnEnded = false;
    } else if (block.kind === "text" || block.kind === "tool_call") {
      this.reply = block.kind === "text" ? { turn: block.turn, blockId: block.id, text: block.text } : undefined;
      this.hasTurnEnded = block.kind === "text";
    } else if (block.kind === "turn_end" || block.kind === "interrupt") {
      this.hasTurnEnded = true;
    }
  }

  ended(call: ToolCallBlock): void {
    if (call.status !== "ok" && call.status !== "error") return;
    for (const action of call.actions ?? call.changes?.map(({ path }) => ({ type: "write" as const, path })) ?? []) {
      if (action.type === "shell") {
        this.ran(call, action);
      } else if (action.type === "write" && call.status === "ok") {
        this.editCount++;
        this.steps.push({ turn: call.turn, blockId: call.id, type: "edit", text: action.path });
      }
    }
  }

  report(): Breakage[] {
    return structuredClone([...this.found, ...(this.hasTurnEnded ? this.failingTurn() : [])]);
  }

  private ran(call: ToolCallBlock, { command, cwd, exitCode = call.exitCode }: ShellAction): void {
    const folder = resolveIn(call.cwd ?? this.sessionFolder(), cwd ?? ".");
    const commands = MAY_CHECK.test(command) ? commandsOf(command, folder) : [];
    const checks = commands.flatMap((each) => checkOf(each) ?? []);
    // An error without an exit code is the tool's own, unless the log keeps no codes: then the output must tell.
    const isUncoded = exitCode === undefined && call.status === "error";
    if (isUncoded) for (const each of commands) each.failsScript = false;
    if (call.inBackground) {
      this.ranUnseen(checks);
    } else if (checks.length > 0) {
      const verdict = verdictOf(checks, commands, exitCode ?? (isUncoded ? 1 : 0), call.output ?? call.result ?? "");
      for (const check of verdict.passed) this.passed(check, placeOf(call));
      if (verdict.suspects.length > 0) this.failed(verdict, placeOf(call));
      else if (verdict.passed.length < checks.length) this.ranUnseen(checks);
    }
    if (checks.length === 0) this.steps.push({ turn: call.turn, blockId: call.id, type: "command", text: command });
  }

  /** A later run without a verdict may have passed, so the turn's last run is no longer known to fail. */
  private ranUnseen(checks: Check[]): void {
    for (const [kind, { suspects }] of this.failingInTurn) {
      if (checks.some((check) => suspects.some(({ tool }) => tool === check.tool))) this.failingInTurn.delete(kind);
    }
  }

  private passed(check: Check, place: Place): void {
    this.passing.set(check.key, { place, stepCount: this.steps.length });
    this.failingInTurn.delete(check.kind);
    // Tests that pass have been built.
    if (check.kind === "test") this.failingInTurn.delete("build");
    // `go test` also vets.
    this.ranUnseen(check.tool === "go test" ? [check, { ...check, tool: "go vet" }] : [check]);
    for (const { regression, waiting } of this.open) {
      const isAkin = [...waiting.values()].some(({ tool }) => tool === check.tool);
      if (waiting.delete(check.key) && waiting.size === 0)
        Object.assign(regression, { outcome: "fixed", passedAgain: place });
      else if (isAkin && !regression.passedAgain)
        Object.assign(regression, { outcome: "superseded", passedAgain: place });
    }
    this.open = this.open.filter(({ waiting }) => waiting.size > 0);
  }

  private failed({ suspects, source, lines }: Verdict, place: Place): void {
    const check = suspects.at(-1)?.kind ?? "build";
    const command = excerptOf([...new Set(suspects.map(({ command }) => command))].join(" && "));
    const failure = { ...place, source, check, command, lines };
    const { editCount } = this;
    this.failingInTurn.set(check, {
      failure: { kind: "failing_turn", ...failure, editsAfter: 0 },
      editCount,
      suspects,
    });

    const known = this.open.find(({ waiting }) => suspects.some(({ key }) => waiting.has(key)));
    const passes = suspects.flatMap(({ key }) => this.passing.get(key) ?? []).sort((a, b) => a.stepCount - b.stepCount);
    const [lastPass] = passes;
    for (const { key } of suspects) this.passing.delete(key);
    if (known) {
      Object.assign(known.regression, {
        failures: known.regression.failures + 1,
        outcome: "unfixed",
        passedAgain: undefined,
      });
    } else if (lastPass && passes.length === suspects.length) {
      const first = Math.max(lastPass.stepCount, this.steps.length - MAX_STEPS);
      const regression: Regression = {
        kind: "regression",
        ...failure,
        lastPass: lastPass.place,
        between: this.steps.slice(first).map((step) => this.shown(step)),
        earlierSteps: first - lastPass.stepCount,
        failures: 1,
        outcome: "unfixed",
      };
      this.found.push(regression);
      this.open.push({ regression, waiting: new Map(suspects.map((suspect) => [suspect.key, suspect])) });
    }
  }

  private shown(step: Step): Step {
    const folder = this.sessionFolder();
    return {
      ...step,
      text: excerptOf(step.type === "edit" ? relativeTo(folder, resolveIn(folder, step.text)) : step.text),
    };
  }

  private failingTurn(): FailingTurn[] {
    return [...this.failingInTurn.values()].map(({ failure, editCount }) => ({
      ...failure,
      editsAfter: this.editCount - editCount,
      reply: this.reply && { ...this.reply, text: excerptOf(this.reply.text) },
    }));
  }
}
