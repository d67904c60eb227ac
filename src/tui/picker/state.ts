import type { ListedSession } from "../../library/recent-sessions.js";
import { editText } from "../terminal/edit-text.js";
import type { Input } from "../terminal/keys.js";
import { listMotion, topFor, within } from "../terminal/list-motion.js";

export interface PickerState {
  /** This project's first, and then the newest. */
  readonly sessions: readonly ListedSession[];
  readonly isComplete: boolean;
  readonly filter: string;
  /** It stays selected as others are listed around it. Without one, the first is. */
  readonly selected?: ListedSession;
  readonly top: number;
  readonly warning?: string;
  readonly outcome?: ListedSession | "quit";
}

export type PickerEvent = Input | { type: "listed"; sessions: ListedSession[]; isComplete: boolean };

export const EMPTY_PICKER: PickerState = { sessions: [], isComplete: false, filter: "", top: 0 };

/** The filter's field comes first. */
export const LIST_START_ROW = 1;

/** The sessions that have every word of the filter, and which of them is selected. */
export function listOf({ sessions, filter, selected }: PickerState): { shown: ListedSession[]; position: number } {
  const words = filter.toLowerCase().split(" ").filter(Boolean);
  const shown = sessions.filter(({ title, cwd = "", agent = "", id = "" }) =>
    words.every((word) => id.startsWith(word) || `${title} ${cwd} ${agent}`.toLowerCase().includes(word)),
  );
  return { shown, position: selected ? Math.max(0, shown.indexOf(selected)) : 0 };
}

/** `height` is the number of sessions in sight. */
export function updatePicker(before: PickerState, event: PickerEvent, height: number): PickerState {
  if (event.type === "listed") {
    const order = (a: ListedSession, b: ListedSession) =>
      Number(b.isInProject) - Number(a.isInProject) || b.modified - a.modified;
    return { ...before, sessions: [...before.sessions, ...event.sessions].sort(order), isComplete: event.isComplete };
  }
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
