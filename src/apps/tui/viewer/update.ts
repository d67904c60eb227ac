import { oneLine } from "../../../text/sanitize.js";
import type { TurnCache } from "../layout/turn-cache.js";
import type { Input } from "../terminal/keys.js";
import { WHEEL_ROWS } from "../terminal/list-motion.js";
import { ACTIONS } from "./bindings.js";
import { click, visit } from "./folds.js";
import { updateInsights, withInsights } from "./insight-panel.js";
import { updatePanel } from "./panels.js";
import { tick } from "./playback.js";
import { found, typeSearch } from "./search.js";
import type { ViewEvent, ViewState } from "./state.js";
import { resized, scroll } from "./viewport.js";

const MAX_WARNINGS = 100;

/** The viewer's whole behaviour. It changes nothing, and knows no terminal and no clock. */
export function update(before: ViewState, event: ViewEvent, turns: TurnCache): ViewState {
  const state = before.effect ? { ...before, effect: undefined } : before;
  switch (event.type) {
    case "resize":
      return resized(state, turns, event.size);
    case "read":
      return afterReading(state, turns, event);
    case "missing":
      return state.wanted
        ? warned({ ...state, wanted: undefined }, `This session has no block ${state.wanted.id}`)
        : state;
    case "found":
      return found(state, turns, event.index, event.hasWrapped);
    case "searchTooSlow":
      return warned({ ...state, search: undefined, seeking: undefined }, "That regular expression takes too long");
    case "analysed":
      return withInsights(state, event.topic, event.rows);
    case "tick":
      return tick(state, turns);
    case "warning":
      return warned(state, event.text);
    default:
      return afterInput(state, turns, event);
  }
}

function afterInput(before: ViewState, turns: TurnCache, input: Input): ViewState {
  if (before.search?.before) return typeSearch(before, turns, before.search, input);
  // Whatever the user was waiting for must not move the cursor after they have gone on.
  const state = { ...before, message: undefined, seeking: undefined, wanted: undefined };
  if (state.panel?.type === "insights") return updateInsights(state, turns, state.panel, input);
  if (state.panel) return updatePanel(state, turns, state.panel, input);
  if (input.type === "wheel") return scroll(input.direction * WHEEL_ROWS, false)(state, turns);
  if (input.type === "click") return click(input.row)(state, turns);
  return (input.type === "key" && ACTIONS.get(input.key)?.(state, turns)) || state;
}

function afterReading(
  before: ViewState,
  turns: TurnCache,
  { isCaughtUp, hasGrown }: ViewEvent & { type: "read" },
): ViewState {
  const following = before.following ?? (hasGrown || undefined);
  const state = { ...before, following, isLoaded: before.isLoaded || isCaughtUp };
  if (!state.wanted) return state;

  const { store } = turns;
  const { id, checked } = state.wanted;
  const block = store.summary(store.indexOf(id, checked) ?? -1);
  if (block) return visit({ ...state, wanted: undefined }, turns, block, true);
  return { ...state, wanted: { id, checked: store.count } };
}

function warned(state: ViewState, warning: string): ViewState {
  const text = oneLine(warning);
  return { ...state, message: { text, isWarning: true }, warnings: [...state.warnings, text].slice(-MAX_WARNINGS) };
}
