import { ExplainedError } from "../../text/explained-error.js";

export interface StoredFile {
  /** From the top of the destination, with forward slashes. */
  name: string;
  size: number;
}

/** A folder or a bucket. It has no locks, and a file is either all there or not at all. */
export interface Destination {
  /** Its absolute path or its `s3://` address, without a final slash. */
  readonly address: string;
  /** Tells it from one of the same address on another server. */
  readonly identity: string;
  /** Its files can be opened by their paths. */
  readonly isLocal: boolean;
  /** The files whose names start so, in all the folders of the layout. */
  list(prefix: string): Promise<StoredFile[]>;
  /** Nothing if the file has gone. */
  read(name: string): Promise<Uint8Array | undefined>;
  write(name: string, bytes: Uint8Array): Promise<void>;
  remove(name: string): Promise<void>;
}

export class DestinationError extends ExplainedError {}
