// What the server and an export give the page. docs/serve.md describes the same shapes.
import type { Story } from "../../history/blame/story.js";
import type {
  AdviceFields,
  BillFields,
  ExampleFields,
  HitFields,
  PreviousFields,
  SessionFields,
  SpendingFields,
} from "../../history/json-fields.js";
import type { BlockSummary } from "../../history/store/summary.js";
import type { ActivityFields } from "../../history/watch/activity.js";
import type { ToolRow } from "../../sessions/queries/tools.js";
import type { PricedUsage } from "../../share/exported.js";
import type { SessionInfo } from "../../transcript/events.js";
import type { StateFields } from "../../transcript/state.js";

export type { ExportedSession, PricedUsage } from "../../share/exported.js";

/** The most that one request can ask for. */
export const MAX_LIMIT = 1000;

export interface Page<Item> {
  items: Item[];
  total: number;
  /** The `offset` of the next page. */
  next: number | null;
}

export interface ListedSession extends SessionFields {
  /** Names it in the API's paths: its `id`, with a suffix where several logs have that. */
  logId: string;
  /** As the commands print it. */
  shortId: string;
}

export interface SessionList extends Page<ListedSession> {
  /** Of all sessions, whatever the filters. */
  facets: { projects: string[]; agents: string[]; models: string[] };
  warnings: string[];
  /** Where there are no sessions at all: the folders that were searched. */
  whereWeLooked?: string;
}

export interface SearchHit extends HitFields {
  /** Of the log with the block, which may be a subagent's own. */
  logId: string;
}

export interface SearchResults extends Page<{ session: ListedSession; hits: SearchHit[]; count: number }> {
  /** There are more matches than `hitCount`, so more sessions may have one. */
  capped: boolean;
  hitCount: number;
  /** What was searched for in place of the words, if they match nowhere. */
  fallback?: string;
}

/** The blocks of one session that have a text, and how many times each has it. */
export interface BlockMatches {
  indices: number[];
  counts: number[];
}

/** A file as it is on disk, with the edit behind each line. */
export interface FileBlame {
  /** From the top of its repository. */
  path: string;
  /** `edit` is a position in `edits`. */
  lines: { line: number; text: string; commit: string | null; edit: number | null; source?: "recorded" | "inferred" }[];
  edits: BlamedEdit[];
}

export interface BlamedEdit {
  logId: string;
  sessionId: string;
  /** Of its session. */
  title: string;
  agent?: string;
  model?: string;
  turn: number;
  blockId: string;
  time: string;
}

/** What was said before an edit. */
export type EditStory = Omit<Story, "call">;

export interface Stats {
  totals: BillFields;
  sessions: number;
  periods: SpendingFields[];
  models: SpendingFields[];
  projects: SpendingFields[];
  tools: ToolRow[];
  /** With `since`: the same length of time before the range. */
  previous?: PreviousFields;
  /** Where `by` is no period. */
  rows?: SpendingFields[] | ToolRow[];
}

export interface ListedAdvice extends AdviceFields {
  /** Its sessions, dollars and minutes, in words. */
  figures: string;
  /** `advise` prints it only with `--all`. */
  minor: boolean;
  examples: (ExampleFields & { logId: string; title: string })[];
}

export interface AdviceList {
  items: ListedAdvice[];
  /** Of the sessions that were looked at. */
  sessions: number;
  totals: BillFields;
}

export interface BoardState {
  /** Those that need the user first. One that has logged nothing yet has no `logId`. */
  items: (Omit<ActivityFields, "path"> & { logId: string | null })[];
  warnings: string[];
}

export interface Status {
  indexing: { doneBytes: number; totalBytes: number } | null;
}

/** All that it takes to lay a block out, without its body. */
export interface OutlineEntry
  extends Omit<BlockSummary, "parent" | "parentId" | "children" | "usage" | "time" | "endTime"> {
  /** The index of the block that it stands under. */
  parent?: number;
  /** As in its block. */
  time?: string;
  endTime?: string;
  usage?: PricedUsage[];
  /** On a prompt or a command: the title of its turn. */
  title?: string;
  /** On a rewind: the first turn that it abandons. */
  rewindsTo?: number;
}

export interface SessionState {
  info: SessionInfo;
  /** As in the list. */
  title: string;
  phase: "loading" | "live" | "finished";
  /** While loading: from 0 to 1. */
  progress?: number;
  /** Missing unless the session is going on. */
  liveState?: StateFields;
  warnings: string[];
  /** Why the log cannot be read any further. */
  error?: string;
}

export interface SessionUpdate extends SessionState {
  /** Forget all that came before: the log was read anew. */
  reset?: true;
  /** The blocks that changed, and then the new ones in order. */
  entries: OutlineEntry[];
  /** Replies that are still arriving, and held-back blocks that were asked for. They replace those of the update before. */
  drafts: OutlineEntry[];
}
