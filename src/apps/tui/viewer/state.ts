import type { Line as Worded } from "../../../insights/section.js";
import type { Overrides } from "../../view-model/items.js";
import { DEFAULT_LEVELS, type Levels } from "../../view-model/levels.js";
import type { Playback } from "../../view-model/moments.js";
import { type Direction, Layout, type Spot } from "../layout/layout.js";
import type { TurnCache } from "../layout/turn-cache.js";
import type { Input } from "../terminal/keys.js";
import type { Size } from "../terminal/terminal.js";

/** All that the viewer remembers. Only `update` makes a new one. */
export interface ViewState {
  readonly size: Size;
  readonly levels: Levels;
  readonly overrides: Overrides;
  /** The screen is laid out around the cursor, so whatever else changes, that stays where it is. */
  readonly cursor: Spot;
  readonly cursorY: number;
  /** The cursor keeps to the last row. Until the user has moved it, `undefined`: it will if the log grows. */
  readonly following: boolean | undefined;
  /** All of the log has been read once. */
  readonly isLoaded: boolean;
  readonly panel?: Panel;
  /** As it was when it was last closed. */
  readonly lastInsights?: InsightPanel;
  readonly search?: Search;
  /** A scan for the next match, which takes time and ends in a `found` event. */
  readonly seeking?: Seeking;
  readonly playback?: Playback;
  /** The block to open at once it is read, and how many blocks have been checked for it. */
  readonly wanted?: { id: string; checked: number };
  /** Shown until the next key. */
  readonly message?: { text: string; isWarning?: boolean };
  readonly warnings: readonly string[];
  /** What the last event asks of the outside world. */
  readonly effect?: { type: "quit" | "resume" } | { type: "copy"; text: string } | { type: "analyse"; topic: Topic };
}

export type Panel =
  | InsightPanel
  | { type: "outline"; selected: number; top: number }
  | { type: "help"; top: number }
  | { type: "raw"; index: number; title: string; text: string; top: number };

export interface Search {
  text: string;
  isRegex: boolean;
  /** While it is typed: what to search from, and to go back to on Escape. */
  before?: Pick<ViewState, "cursor" | "cursorY" | "overrides" | "following" | "search">;
  /** The match that was gone to last, with its offset in its row. */
  current?: Spot & { column: number };
}

export interface Seeking {
  pattern: RegExp;
  /** The index of the block to start from, which is looked at last unless `includesStart`. */
  start: number;
  includesStart: boolean;
  direction: Direction;
}

export const TOPICS = { x: "Findings", w: "Changed files", m: "Cost" } as const;
export type Topic = (typeof TOPICS)[keyof typeof TOPICS];

export interface InsightRow extends Worded {
  depth: number;
}

export interface InsightPanel {
  type: "insights";
  topic: Topic;
  /** Missing while the log is analysed. */
  rows?: InsightRow[];
  selected: number;
  top: number;
}

export type ViewEvent =
  | Input
  | { type: "resize"; size: Size }
  /** The store has changed. */
  | { type: "read"; isCaughtUp: boolean; hasGrown: boolean }
  /** The block to open at is nowhere in the log. */
  | { type: "missing" }
  | { type: "found"; index: number | undefined; hasWrapped: boolean }
  | { type: "searchTooSlow" }
  | { type: "analysed"; topic: Topic; rows: InsightRow[] }
  /** The next moment of the replay has come. */
  | { type: "tick" }
  | { type: "warning"; text: string };

/** A step from one state to the next. It only reads the session, through its cache of drawn turns. */
export type Action = (state: ViewState, turns: TurnCache) => ViewState;

const GUTTER_COLUMNS = 1;
const STATUS_ROWS = 2;

export function initialState(size: Size, { follow, at }: { follow?: boolean; at?: string } = {}): ViewState {
  return {
    size,
    levels: DEFAULT_LEVELS,
    overrides: new Map(),
    cursor: { index: 0, part: "run", row: 0 },
    cursorY: 0,
    following: at === undefined ? follow || undefined : false,
    isLoaded: false,
    wanted: at === undefined ? undefined : { id: at, checked: 0 },
    warnings: [],
  };
}

export function heightOf({ size }: ViewState): number {
  return Math.max(1, size.rows - STATUS_ROWS);
}

export function layoutOf({ levels, overrides, playback, size }: ViewState, turns: TurnCache): Layout {
  return new Layout(turns, { levels, overrides, horizon: playback }, size.columns - GUTTER_COLUMNS);
}

export function saying(state: ViewState, text: string): ViewState {
  return { ...state, message: { text } };
}
