import type { ParseLines } from "../../sources/bytes/splitter.js";
import type { Companions } from "../../sources/companions.js";
import type { Emit } from "../../transcript/events.js";
import type { Status } from "../../transcript/state.js";
import type { Tokens } from "../../transcript/usage.js";
import type { Fields } from "../../transcript/values.js";
import type { ExchangeSink } from "../recording/exchange.js";

/**
 * What the events are for. Without it, a reader gives all but files' whole texts. Any value but `contents` only lets it
 * save time, so it may be ignored. What a value does not promise may be missing or empty. Every value gives the session's
 * info, the damage, every call's id and name, and the status of each result that is not `ok`.
 * - `preview`: what `show` draws by default, which is the start of each text.
 * - `counts`: usage, the first prompt or brief, and the times of calls.
 * - `facts`: all but the text of thinking and the data of images.
 * - `calls`: as `facts`, but without the checks and the changes that calls made.
 * - `contents`: also all that the log holds of files: what was read, what was there before a change, backups.
 */
export type Needs = "preview" | "counts" | "facts" | "calls" | "contents";

/** Without a model, they are for all. */
export interface StatedTotals extends Partial<Tokens> {
  model?: string;
  /** In US dollars. */
  cost?: number;
}

/** Whether something that was not understood is a part of the conversation, without which answers may be wrong. */
export type Weight = "conversation" | "aside";

/** With a tool's name, it stands as the type of a result whose shape is unknown. */
export const OUTPUT_OF = "output of ";
/** In place of that name, for a reader that does not keep it. */
export const ANY_TOOL = "a tool";

export interface ReaderContext {
  emit: Emit;
  /** Counts a record of a type that the reader does not know. Without a weight, the record's fields are judged. */
  unknown(type: unknown, weight?: Weight): void;
  /** Takes the log's own running totals for the session, to check ours by. The latest for each model counts. */
  stated?(totals: StatedTotals): void;
  /** @internal Takes what the log says of the main conversation's present. */
  status?(status: Status): void;
  needs?: Needs;
  /** An index reads each file by itself, so the logs of subagents are to be left out. */
  alone?: boolean;
  /** Takes recorded traffic as it is, in place of its events. */
  exchanges?: ExchangeSink;
  /** The events to come are made from this record, or from no single one, rather than from the one being read. */
  attribute?(record: Fields | undefined): void;
  /** Missing where the log is not a file. */
  companions?: Companions;
  /** @internal The log's path, or its `STORE#ID`. Missing for a stream. */
  address?: string;
}

/** Turns the records of one log into events. No record, whatever its shape, may make it throw. */
export interface Reader {
  /** Looked at after each record. It only saves time: any record may still come whole. */
  readonly parseLines?: ParseLines;
  read(record: Fields, size: number): void;
  /** A live log has no more for now: emit what is held back, and look at the companion files. */
  pause?(): void;
  end?(): void;
}

export interface LogFormat {
  name: string;
  /** It is what an agent printed, so its session may have a proper log as well. */
  isPrinted?: true;
  /** Its reader leaves out lines for `counts`, and with them the results that are `ok`. */
  dropsResults?: true;
  /** Other formats have records that it recognises too, so they are asked first. */
  isLastResort?: true;
  /** @internal Its first line and its last lines tell what the session is doing, without those between. */
  isReadableFromEnd?: true;
  /** @internal It never has these, so their absence is no sign of drift. */
  lacks?: ("results" | "usage")[];
  /** @internal Files beside the log say what session it is, so even a look at its start has `companions`. */
  needsCompanions?: true;
  /** Whether only this format could have written the record. */
  recognises(record: Fields): boolean;
  /** Whether a document that starts with this text, up to a `[`, only wraps a list of this format's records. */
  isEnvelope?(start: string): boolean;
  createReader(context: ReaderContext): Reader;
}

/** A format whose reader is loaded when a record of it is first met. */
export interface LazyFormat extends Omit<LogFormat, "createReader"> {
  load(): Promise<Pick<LogFormat, "createReader">>;
}

export type Format = LogFormat | LazyFormat;

/** Only an index has a use for `setup` events. */
export const wantsSetup = ({ needs, alone }: ReaderContext) =>
  alone === true && needs !== "counts" && needs !== "preview";
