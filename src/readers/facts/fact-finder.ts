import type { Outcome } from "../../transcript/blocks.js";
import type { TranscriptEvent } from "../../transcript/events.js";
import { actionsOf } from "./actions.js";
import { type Call, changesAskedBy, textReadBy } from "./call-contents.js";

/** Adds to any reader's events the facts that follow from a tool's name and input. */
export class FactFinder {
  private readonly openCalls = new Map<string | undefined, Call>();
  private agent: string | undefined;

  constructor(private readonly withContents = false) {}

  complete(event: TranscriptEvent): void {
    if (event.type === "block" && event.block.kind === "tool_call") {
      const call = event.block;
      call.actions = actionsOf(call.name, call.input);
      if (this.withContents) this.openCalls.set(call.id, call);
    } else if (event.type === "result" && this.withContents) {
      const call = this.openCalls.get(event.callId);
      this.openCalls.delete(event.callId);
      if (call && event.outcome.status === "ok") this.addContents(call, event.outcome);
    } else if (event.type === "session") {
      this.agent = event.info.agent ?? this.agent;
    }
  }

  private addContents(call: Call, outcome: Outcome): void {
    outcome.changes ??= changesAskedBy(call, outcome);
    const text = outcome.reads ? undefined : textReadBy(call, outcome, this.agent);
    if (text) outcome.reads = [text];
  }
}
