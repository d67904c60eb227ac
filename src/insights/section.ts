// The sections, items and lines that a worded report is made of.
import type { Style } from "../render/paragraph.js";
import { formatDuration, formatShortCount } from "../text/format.js";
import { oneLine } from "../text/sanitize.js";
import type { Place, Source } from "./report.js";

/** One line of safe text. */
export interface Line {
  text: string;
  /** The start of the text, with its padding, where that stands in a column of its own. */
  label?: string;
  style: Style;
  /** Where it points. */
  place?: Place;
  source?: Source;
  /** A report with no room for all of an item's details keeps those of the lowest rank, or without ranks the first. */
  rank?: number;
}

export interface Item extends Line {
  details: Line[];
  /** It is so small a share of the session's cost that a short report leaves it out. */
  isPennies?: boolean;
}

export interface Section {
  key: string;
  title: string;
  summary: string;
  /** The most important first. */
  items: Item[];
}

export function line(text: string, style: Style = "plain", at?: Place & { source?: Source }): Line {
  return { text: oneLine(text), style, place: at && { turn: at.turn, blockId: at.blockId }, source: at?.source };
}

export const item = (head: Line, details: Line[] = []): Item => ({ ...head, details });
export const tokens = (count: number) => `${formatShortCount(count)} tokens`;
/** Beside hours, seconds only take room. */
export const duration = (milliseconds: number) => formatDuration(milliseconds).replace(/(h \d+m) \d+s$/, "$1");
export const listed = (...parts: unknown[]) => parts.filter(Boolean).join(", ");
