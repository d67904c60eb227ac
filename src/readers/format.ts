import type { Emit } from "../transcript/events.js";
import type { Fields } from "../transcript/values.js";
import type { Skim } from "./bytes/splitter.js";
import type { Companions } from "./companions.js";
import type { ExchangeSink } from "./traffic/exchange.js";

export interface ReaderContext {
  emit: Emit;
  /** Counts a record of a type that the reader does not know. */
  unknown(type: unknown): void;
  /** Only previews will be shown, so times, usage, file changes and context may be left out. */
  preview?: boolean;
  /** Takes recorded traffic as it is, in place of its events. */
  exchanges?: ExchangeSink;
  /** The events to come are made from this record, or from no single one, rather than from the one being read. */
  attribute?(record: Fields | undefined): void;
  /** Missing where the log is not a file. */
  companions?: Companions;
}

/** Turns the records of one log into events. No record, whatever its shape, may make it throw. */
export interface Reader {
  /** What it needs of the records to come. */
  readonly skim?: Skim;
  read(record: Fields, size: number): void;
  /** A live log has no more for now: emit what is held back, and look at the companion files. */
  pause?(): void;
  end?(): void;
}

export interface LogFormat {
  name: string;
  /** Whether only this format could have written the record. */
  recognises(record: Fields): boolean;
  /** Whether a document that starts with this text, up to a `[`, only wraps a list of this format's records. */
  isEnvelope?(start: string): boolean;
  createReader(context: ReaderContext): Reader;
}
