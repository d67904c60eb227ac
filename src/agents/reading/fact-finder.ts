import { inputFields } from "../../render/presenters/table.js";
import type { Outcome } from "../../transcript/blocks.js";
import type { TranscriptEvent } from "../../transcript/events.js";
import { dropImpossibleCounts } from "../../transcript/usage.js";
import { toolOf, toolOwner } from "../registry.js";
import { mcpActions } from "../shared/actions.js";
import type { Needs } from "../shared/format.js";
import type { Call, CallContext, ToolSpec } from "../shared/tool-spec.js";
import { askedBy, changesOf, withShellChanges } from "./changes.js";
import { CheckFinder } from "./check-finder.js";

/** Adds to any reader's events whose tool each call is, and the facts that follow from that and its input. */
export class FactFinder {
  private readonly openCalls = new Map<string | undefined, [Call, ToolSpec]>();
  private readonly context: CallContext;
  private readonly checks: CheckFinder | undefined;
  private readonly wantsFacts: boolean;
  private readonly findChanges: typeof changesOf | undefined;
  private agent: string | undefined;

  constructor(needs?: Needs) {
    this.wantsFacts = needs !== "counts";
    this.checks = needs === "calls" ? undefined : new CheckFinder(needs === "preview");
    this.findChanges =
      needs === "contents" ? changesOf : needs === "preview" || needs === "calls" ? undefined : withShellChanges;
    this.context = { tasks: new Map(), withContents: needs === "contents" };
  }

  complete(event: TranscriptEvent): void {
    if (event.type === "block" && event.block.kind === "tool_call") {
      const call = event.block;
      call.agent ??= this.agent;
      const tool = this.wantsFacts ? toolOf(call.name, call.agent) : undefined;
      if (!tool && this.wantsFacts) call.actions ??= mcpActions(call.name);
      if (!tool) return;
      const actions = tool.actions?.(inputFields(call.input)).filter((action) => action !== undefined);
      call.actions = actions?.length ? actions : undefined;
      this.openCalls.set(call.id, [call, tool]);
    } else if (event.type === "block" && event.block.kind === "notice" && event.block.endedTask) {
      event.block.checks ??= this.checks?.taskEnded(event.block.endedTask, event.block.detail);
    } else if (event.type === "result") {
      const open = this.openCalls.get(event.callId);
      this.openCalls.delete(event.callId);
      if (open) this.completeOutcome(...open, event.outcome);
    } else if (event.type === "usage") {
      dropImpossibleCounts(event.usage);
    } else if (event.type === "session" && event.info.agent) {
      this.agent = toolOwner(event.info.agent);
    }
  }

  private completeOutcome(call: Call, tool: ToolSpec, outcome: Outcome): void {
    tool.ended?.(call, outcome, this.context);
    const checks = outcome.checks ?? this.checks?.ended(call, outcome);
    if (checks) outcome.checks = checks;
    // Nothing later could tell such a call from one that never ran.
    if (outcome.status === "unanswered") outcome.changes ??= askedBy(call, outcome);
    const changes = this.findChanges?.(call, outcome);
    if (changes) outcome.changes = changes;
    if (!this.context.withContents || outcome.status !== "ok") return;
    const isWhole = !outcome.shownLength && !outcome.images?.length;
    const text = isWhole && !outcome.reads ? tool.reads?.(call, outcome) : undefined;
    if (text) outcome.reads = [text];
  }
}
