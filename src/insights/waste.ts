import { stringify } from "../text/json.js";
import type { Block, ToolCallBlock } from "../transcript/blocks.js";
import { inputOf, type ResponseUsage } from "../transcript/usage.js";
import { labelOf } from "./labels.js";
import { type Place, placeOf, type Waste } from "./report.js";
import { hasShrunk } from "./requests.js";

/** The outputs that are kept to compare later ones with. Beyond this, the oldest are forgotten. */
const MAX_KEPT_CHARACTERS = 8 * 2 ** 20;
/** Anything shorter is a note that the file is unchanged, or costs nothing. */
const MIN_READ_CHARACTERS = 400;
/** These exit with 1 to answer "no". */
const ANSWERS_NO = /(?:^|[|;&]\s*)(?:[ef]?grep|rg|git grep|git diff|diff|cmp|test|\[|which|pgrep|command -v) [^|;&]*$/;
/** Codex has no tool for reading. `tail` is left out, because it mostly waits for a log to grow. */
const PRINTS_FILE = /^(?:cd \S+ && )?(?:cat|nl|sed -n|Get-Content) [^;&<>\n]*$/;

type Repeated = Omit<Waste, "tokens"> & { characters: number };

interface Seen {
  thread: string;
  text: string;
  first: Place;
  /** For a failure: how many edits and prompts had come before it. */
  changeCount: number;
  repeated?: Repeated;
}

const threadOf = ({ parentId, conversation }: Pick<Block, "parentId" | "conversation">) =>
  parentId ?? `${conversation}`;

/** Finds calls that told the model nothing new. */
export class WasteFinder {
  private readonly found: Repeated[] = [];
  private readonly seen = new Map<string, Seen>();
  private readonly latestUsage = new Map<string, ResponseUsage>();
  private keptCharacters = 0;
  private changeCount = 0;

  added(block: Block): void {
    if (block.kind === "prompt") this.changeCount++;
    if (block.kind === "compaction" || block.kind === "rewind") this.forgetThread(threadOf(block));
  }

  used(usage: ResponseUsage): void {
    if (usage.responseId === undefined || inputOf(usage) === 0) return;
    const thread = threadOf(usage);
    const before = this.latestUsage.get(thread);
    if (before && hasShrunk(usage, before)) this.forgetThread(thread);
    this.latestUsage.set(thread, usage);
  }

  ended(call: ToolCallBlock): void {
    const [action] = call.actions ?? [];
    const text = call.output ?? call.result ?? "";
    if (call.status === "error") {
      const isAnswer =
        action?.type === "shell" && (call.exitCode ?? 1) === 1 && ANSWERS_NO.test(withoutQuoted(action.command));
      if (!isAnswer)
        this.compare("repeated_failure", call, text, action?.type === "shell" ? action.command : call.input);
    } else if (call.status === "ok" && (action?.type === "write" || call.changes)) {
      this.changeCount++;
    } else if (call.status === "ok" && text.length >= MIN_READ_CHARACTERS) {
      if (action?.type === "read") this.compare("reread", call, text, action.path);
      else if (action?.type === "shell" && PRINTS_FILE.test(action.command) && !call.inBackground)
        this.compare("reread", call, text, [call.cwd, action.cwd, action.command]);
    }
  }

  report(charactersPerToken: number): Waste[] {
    return this.found
      .map(({ characters, ...waste }) => ({
        ...structuredClone(waste),
        tokens: Math.round(characters / charactersPerToken),
      }))
      .sort((a, b) => b.tokens - a.tokens);
  }

  private compare(kind: Waste["kind"], call: ToolCallBlock, text: string, subject: unknown): void {
    const thread = threadOf(call);
    const { changeCount } = this;
    // The length keeps apart the parts of one file.
    const key = `${thread} ${call.name} ${kind === "reread" ? text.length : call.cwd} ${stringify(subject)}`;
    const earlier = this.seen.get(key);
    // Trying again after an edit is how things get fixed.
    if (earlier?.text === text && (kind === "reread" || earlier.changeCount === changeCount)) {
      if (!earlier.repeated) {
        const { first } = earlier;
        earlier.repeated = {
          kind,
          ...placeOf(call),
          source: "recorded",
          call: labelOf(call),
          first,
          repeats: [],
          characters: 0,
        };
        this.found.push(earlier.repeated);
      }
      earlier.repeated.repeats.push(placeOf(call));
      earlier.repeated.characters += call.shownLength ?? text.length;
      return;
    }
    this.forget(key);
    this.seen.set(key, { thread, text, first: placeOf(call), changeCount });
    this.keptCharacters += key.length + text.length;
    if (this.keptCharacters <= MAX_KEPT_CHARACTERS) return;
    for (const oldest of this.seen.keys()) if (this.keptCharacters > MAX_KEPT_CHARACTERS / 2) this.forget(oldest);
  }

  /** The model no longer has what it read. */
  private forgetThread(thread: string): void {
    for (const [key, seen] of this.seen) if (seen.thread === thread) this.forget(key);
  }

  private forget(key: string): void {
    const seen = this.seen.get(key);
    if (seen) this.keptCharacters -= key.length + seen.text.length;
    this.seen.delete(key);
  }
}

const withoutQuoted = (command: string) => command.replace(/"[^"]*"|'[^']*'|\d?>&\d/g, "_");
