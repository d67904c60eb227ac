import { editText } from "../terminal/edit-text.js";
import type { Input } from "../terminal/keys.js";
import { listMotion, topFor, within } from "../terminal/list-motion.js";
import type { Found, ListedSession } from "./catalog.js";

export interface PickerState {
  /** This project's first, and then the newest. */
  readonly sessions: readonly ListedSession[];
  readonly isComplete: boolean;
  readonly filter: string;
  readonly searched?: { filter: string; found: Found[] };
  /** It stays selected as others are listed around it. Without one, the first is. */
  readonly selected?: ListedSession;
  readonly top: number;
  readonly warning?: string;
  readonly outcome?: ListedSession | "quit";
}

export type PickerEvent =
  Input | { type: "listed"; sessions: ListedSession[] } | { type: "found"; filter: string; found: Found[] };

export const EMPTY_PICKER: PickerState = { sessions: [], isComplete: false, filter: "", top: 0 };

/** The filter's field comes first. */
export const LIST_START_ROW = 1;

/** One letter would be in every session. */
const MIN_SEARCHED_LENGTH = 2;

export function awaitsSearch({ filter, searched }: PickerState): boolean {
  return filter.trim().length >= MIN_SEARCHED_LENGTH && searched?.filter !== filter;
}

/** The sessions that are named by every word of the filter, then those that have the words inside, and which is selected. */
export function listOf({ sessions, filter, searched, selected }: PickerState) {
  const words = filter.toLowerCase().split(" ").filter(Boolean);
  const named = sessions.filter(({ title, cwd = "", agent = "", id }) =>
    words.every((word) => id.startsWith(word) || `${title} ${cwd} ${agent}`.toLowerCase().includes(word)),
  );
  const hits = new Map<ListedSession, Found>();
  for (const found of searched?.filter === filter ? searched.found : []) {
    const session = sessions.find(({ path }) => path === found.path);
    if (session && !named.includes(session)) hits.set(session, found);
  }
  const shown = [...named, ...hits.keys()];
  return { shown, hits, position: selected ? Math.max(0, shown.indexOf(selected)) : 0 };
}

/** `height` is the number of sessions in sight. */
export function updatePicker(before: PickerState, event: PickerEvent, height: number): PickerState {
  if (event.type === "listed") {
    const order = (a: ListedSession, b: ListedSession) =>
      Number(b.isInProject) - Number(a.isInProject) || b.modified - a.modified;
    return { ...before, sessions: event.sessions.toSorted(order), isComplete: true };
  }
  if (event.type === "found") return { ...before, searched: event };
  const state = { ...before, warning: undefined };
  const filter = editText(state.filter, event);
  const key = event.type === "key" ? event.key : undefined;
  if (filter !== state.filter || key === "ctrl+u") return { ...state, filter, selected: undefined, top: 0 };
  if (key === "escape") return filter ? { ...state, filter: "" } : { ...state, outcome: "quit" };

  const { shown, position } = listOf(state);
  const top = topFor(position, state.top, height);
  if (key === "enter") return { ...state, selected: shown[position], outcome: shown[position] };
  if (event.type === "click") {
    const row = event.row - LIST_START_ROW;
    const clicked = row >= 0 && row < height ? shown[top + row] : undefined;
    return clicked
      ? { ...state, top, selected: clicked, outcome: clicked === shown[position] ? clicked : undefined }
      : state;
  }
  const next = within(position + (listMotion(event, height) ?? 0), shown.length - 1);
  return { ...state, selected: shown[next], top: topFor(next, top, height) };
}
