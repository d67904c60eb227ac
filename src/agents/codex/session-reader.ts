import { TITLE_COPY } from "../../sources/log-names.js";
import type { TranscriptEvent } from "../../transcript/events.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import { type Reader, type ReaderContext, wantsSetup } from "../shared/format.js";
import { RolloutFiles } from "./rollout-files.js";
import type { Segment } from "./segment.js";
import { setupIn } from "./setup.js";
import { statusOfThreads } from "./status.js";
import { Subagents } from "./subagents.js";
import { SegmentFiles, Thread } from "./thread.js";
import { rolloutName } from "./thread-ids.js";
import type { SegmentContext } from "./thread-state.js";
import { titlesIn } from "./titles.js";
import { NO_TOKENS, sumOf } from "./tokens.js";

/** Reads a rollout with what belongs to it: the thread's other files, its subagents, and its title. */
class SessionReader implements Reader {
  private readonly inner: SegmentContext;
  private readonly thread: Thread;
  private own: Segment | undefined;
  private threadId: string | undefined;
  private files: RolloutFiles | undefined;
  private otherSegments: SegmentFiles | undefined;
  private title: string | undefined;

  constructor(private readonly context: ReaderContext) {
    const emit = (event: TranscriptEvent) => {
      // A title in the log is older than one beside it.
      if (event.type === "session" && this.title) event.info.title = undefined;
      const setup = event.type === "block" && wantsSetup(context) && setupIn(event.block);
      if (setup) context.emit({ type: "setup", setup });
      context.emit(event);
    };
    this.inner = { emit, unknown: context.unknown, attribute: context.attribute, status: statusOfThreads(context) };
    this.thread = new Thread(this.inner);
    context.emit({ type: "session", info: { agent: "codex" } });
  }

  read(record: Fields): void {
    this.own ??= this.begin(record);
    this.own.read(record);
  }

  pause(): void {
    this.files?.lookAgain();
    this.otherSegments?.readOn();
    this.thread.pause();
    this.sumUp();
  }

  end(): void {
    this.otherSegments?.readOn();
    this.thread.end();
    this.sumUp();
  }

  private begin(first: Fields): Segment {
    const { companions, alone } = this.context;
    const header = first.type === "session_meta" ? asFields(first.payload) : first;
    const name = companions && rolloutName(companions.logName);
    this.threadId = asText(header.id);
    this.readTitle();
    if (!companions || alone || !this.threadId) return this.thread.nextSegment();

    this.files = new RolloutFiles(companions);
    this.thread.subagents = new Subagents(this.inner, this.files, [this.threadId]);
    if (name?.thread === this.threadId) {
      this.otherSegments = new SegmentFiles(this.files, name.thread, () => {
        const segment = this.thread.nextSegment();
        return (record) => {
          this.context.attribute?.(record);
          segment.read(record);
        };
      });
      this.otherSegments.readOn(name.segment);
      this.context.attribute?.(first);
    }
    return this.thread.nextSegment();
  }

  private readTitle(): void {
    const { companions, emit } = this.context;
    const title =
      companions &&
      (titlesIn(companions.folder).get(this.threadId ?? "") ?? companions.readText([companions.logName + TITLE_COPY]));
    if (title && title !== this.title) emit({ type: "session", info: { title } });
    this.title = title;
  }

  private sumUp(): void {
    this.readTitle();
    const { stated } = this.thread;
    if (stated.length > 0) this.context.stated?.(stated.reduce(sumOf, NO_TOKENS));
  }
}

export const createReader = (context: ReaderContext): Reader => new SessionReader(context);
