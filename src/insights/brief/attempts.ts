import { displayNameOf } from "../../render/presenters/table.js";
import type { ToolCallBlock } from "../../transcript/blocks.js";

export interface Attempt {
  turn: number;
  /** Whole, as is its output, since both must be redacted before they are cut. */
  call: string;
  output: string;
  start?: string;
  count: number;
  wasRefused: boolean;
  /** A later command that begins with the same two words succeeded. */
  hasVariantWorked?: true;
}

const ONLY_LOOKS = new Set(["read", "search", "internal", "question", "skill"]);
const startOf = (call: string) => /^(?:cd \S+ ?(?:&&|;|\n) ?)?(\S+ \S+)/.exec(call)?.[1];

/** The latest calls that failed or were refused, and have not worked since. Failed checks have a section of their own. */
export class Attempts {
  private readonly failed = new Map<string, Attempt>();

  constructor(
    private readonly most: number,
    private readonly shown: (call: ToolCallBlock, path: string) => string,
  ) {}

  get all(): Attempt[] {
    return [...this.failed.values()];
  }

  ended(block: ToolCallBlock): void {
    const { turn, status, actions, checks = [] } = block;
    if (status === "ok" && this.failed.size > 0) this.worked(this.describe(block));
    if (status !== "error" && status !== "denied") return;
    if (actions?.every(({ type }) => ONLY_LOOKS.has(type)) || checks.some(({ outcome }) => outcome === "failed"))
      return;
    const output = block.output ?? block.result ?? "";
    // This is how a search ends that finds nothing.
    if (block.exitCode === 1 && !output.trim()) return;
    const call = this.describe(block);
    const count = (this.failed.get(call)?.count ?? 0) + 1;
    this.failed.delete(call);
    this.failed.set(call, { turn, call, start: startOf(call), output, count, wasRefused: status === "denied" });
    for (const oldest of this.failed.keys()) if (this.failed.size > this.most) this.failed.delete(oldest);
  }

  private worked(call: string): void {
    this.failed.delete(call);
    const start = startOf(call);
    for (const attempt of this.failed.values()) if (start && start === attempt.start) attempt.hasVariantWorked = true;
  }

  /** In words that need no knowledge of the agent's tools. A label would be cut. */
  describe(call: ToolCallBlock): string {
    const parts = (call.actions ?? []).flatMap((action) => {
      if (action.type === "shell") return action.command;
      if ("path" in action) return `${action.type} ${this.shown(call, action.path)}`;
      return action.type === "fetch" ? `fetch ${action.url}` : [];
    });
    return parts.join("; ") || displayNameOf(call);
  }
}
