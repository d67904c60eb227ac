import { commitsBy } from "../../shell/commits.js";
import { pathFrom } from "../../text/paths.js";
import type { TranscriptListener } from "../../transcript/assembler.js";
import type { Block, ToolCallBlock } from "../../transcript/blocks.js";
import { changedFiles } from "../../transcript/changed-files.js";
import { CheckLog } from "../check-log.js";
import { LooseEnds } from "../loose-ends.js";
import { Attempts } from "./attempts.js";
import { Conversation } from "./conversation.js";
import { cutMiddle } from "./fit.js";

/** Takes secrets out. A value that it has learnt of is taken out wherever it stands. */
export interface Redacting {
  learn(data: unknown): void;
  clean(text: string): string;
}

export interface NotesOptions {
  /** The size of the brief, which bounds what is kept. */
  bytes: number;
  redactor?: Redacting;
}

export interface FileNote {
  action?: "create" | "update" | "delete";
  /** A commit came after its latest edit. */
  precedesCommit?: true;
}

const LONG_TEXT = 16_384;
/** About the least that an entry takes in a brief. */
const ENTRY_BYTES = 60;
const LAST_CALLS = 4;

/** Keeps what a brief may quote. Only its lists of files and of checks' runs grow with the log. */
export class Notes implements TranscriptListener {
  readonly conversation: Conversation;
  readonly attempts: Attempts;
  readonly looseEnds = new LooseEnds();
  readonly checks: CheckLog;
  /** By path, the latest edited last. */
  readonly files = new Map<string, FileNote>();
  commits: { turn: number; hash?: string; subject?: string }[] = [];
  commitCount = 0;
  /** The main conversation's, since its last reply. */
  lastCalls: ToolCallBlock[] = [];
  lastError = "";
  turn = 0;
  time: string | undefined;
  private readonly most: number;
  private readonly redactor: Redacting | undefined;

  constructor(
    private readonly sessionFolder: () => string | undefined,
    { bytes, redactor }: NotesOptions,
  ) {
    this.redactor = redactor;
    this.most = Math.ceil(bytes / ENTRY_BYTES);
    const longest = Math.max(bytes, LONG_TEXT);
    const keep = (text: string) => (text.length > longest ? cutMiddle(this.redacted(text), longest) : text);
    this.conversation = new Conversation(this.most, keep);
    this.attempts = new Attempts(Math.ceil(this.most / 4), (call, path) => this.shown(call, path));
    this.checks = new CheckLog(sessionFolder);
  }

  added(block: Block): void {
    // The redactor learns from every text, as the one that names a secret is seldom the one that is quoted.
    if ("text" in block) this.redactor?.learn(block.text);
    if (block.kind === "notice") this.redactor?.learn(block.detail);
    if (block.kind === "tool_result") this.redactor?.learn(block.result);
    if (block.kind === "notice") this.checks.added(block);
    if (block.parentId === undefined) {
      this.turn = block.turn;
      this.time = block.time ?? this.time;
      this.conversation.added(block);
      if (block.kind === "prompt" || (block.kind === "text" && block.text.trim())) this.lastCalls = [];
      if (block.kind === "tool_call") this.lastCalls = [...this.lastCalls.slice(1 - LAST_CALLS), block];
      if (block.kind === "api_error") this.lastError = block.text;
      this.looseEnds.added(block);
    }
    if (block.kind === "tool_call") this.updated(block);
  }

  updated(call: ToolCallBlock): void {
    if (call.status === "running") return;
    const { input, result, output } = call;
    this.redactor?.learn([input, result, output && !result?.includes(output) ? output : undefined]);
    this.checks.ended(call);
    // The steps tell what broke a check, which a brief has no room for.
    this.checks.steps.length = 0;
    this.looseEnds.ended(this.withRedactedTodos(call));
    this.noteChanges(call);
    if (call.parentId !== undefined) return;
    this.conversation.ended(call);
    this.attempts.ended(call);
  }

  private noteChanges(call: ToolCallBlock): void {
    for (const { path, movedTo, action } of changedFiles(call, call)) {
      if (movedTo) this.files.delete(this.shown(call, path));
      const name = this.shown(call, movedTo ?? path);
      const known = this.files.get(name);
      const isStillNew = known?.action === "create" && !known.precedesCommit && action !== "delete";
      this.files.delete(name);
      this.files.set(name, { action: isStillNew ? known.action : action });
    }
    for (const commit of commitsBy(call, call)) {
      this.commitCount++;
      for (const note of this.files.values()) note.precedesCommit = true;
      if (!commit.hash && !commit.subject) continue;
      // One that is made again, as in a rebase, takes the place of the first.
      this.commits = this.commits.filter(({ subject }) => !subject || subject !== commit.subject).slice(1 - this.most);
      this.commits.push({ turn: call.turn, ...commit });
    }
  }

  /** `LooseEnds` cuts their texts. */
  private withRedactedTodos(call: ToolCallBlock): ToolCallBlock {
    if (!call.actions?.some((action) => action.type === "internal" && action.todos)) return call;
    const actions = call.actions.map((action) =>
      action.type === "internal"
        ? {
            ...action,
            todos: action.todos?.map((todo) => ({
              ...todo,
              text: todo.status === "done" ? undefined : todo.text && this.redacted(todo.text),
            })),
          }
        : action,
    );
    return { ...call, actions };
  }

  private redacted(text: string): string {
    this.redactor?.learn(text);
    return this.redactor?.clean(text) ?? text;
  }

  private shown(call: ToolCallBlock, path: string): string {
    return pathFrom(this.sessionFolder(), path, call.cwd);
  }
}
