import type { SessionReport } from "../../../insights/session-report.js";
import type { Block } from "../../../transcript/blocks.js";
import type { BlamedEdit, BlockMatches, EditStory, FileBlame, SessionUpdate } from "../../view-model/api.js";

export type Connection = "open" | "reconnecting" | { error: string };

export interface SessionListener {
  update(update: SessionUpdate): void;
  connection(connection: Connection): void;
}

/** Where the session page gets its data: a server, or the exported file that it is in. */
export interface SessionSource {
  /** Returns a function that stops it. */
  watch(listener: SessionListener): () => void;
  blocks(indices: number[]): Promise<Block[]>;
  /** Whether the log has this block. If its reader still holds the block back, an update brings it as a draft. */
  find(blockId: string, signal: AbortSignal): Promise<boolean>;
  /** The blocks in which the text is drawn. */
  search(text: string, signal: AbortSignal): Promise<BlockMatches>;
  report(signal: AbortSignal): Promise<SessionReport>;
  /** An export has neither the files nor the other sessions. */
  blame?: BlameSource;
}

export interface BlameSource {
  /** Of the session. */
  id: string;
  /** `file` is the path of one of the report's files. */
  of(file: string, signal: AbortSignal): Promise<FileBlame>;
  storyOf(edit: BlamedEdit, signal: AbortSignal): Promise<EditStory>;
}
