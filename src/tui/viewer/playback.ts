import type { BlockStore } from "../../library/store/block-store.js";
import { type Action, type Playback, saying, type ViewState } from "./state.js";
import { onScreen } from "./viewport.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64];
/** Longer pauses are cut to this. */
const MAX_PAUSE_MS = 2000;
/** The pause before a block that has no time. */
const UNTIMED_PAUSE_MS = 300;

/** The next thing that happened: a call ended, or a block came. Nothing at the end of the session. */
export function nextMoment(playback: Playback, store: BlockStore): { delayMs: number; playback: Playback } | undefined {
  const { shown, pending, clock, speed } = playback;
  const moment = (time: number | undefined, change: Partial<Playback>) => {
    const pause = time === undefined ? UNTIMED_PAUSE_MS : Math.min(MAX_PAUSE_MS, Math.max(0, time - (clock ?? time)));
    return { delayMs: pause / speed, playback: { ...playback, ...change, clock: time ?? clock } };
  };
  const endOf = (index: number) => store.summary(index)?.endTime ?? 0;
  const block = shown < store.count ? store.summary(shown) : undefined;
  const [ending] = pending.toSorted((a, b) => endOf(a) - endOf(b));
  if (ending !== undefined && endOf(ending) <= (block?.time ?? Number.POSITIVE_INFINITY)) {
    return moment(endOf(ending), { pending: pending.filter((index) => index !== ending) });
  }
  return block && moment(block.time, { shown: shown + 1, pending: block.endTime ? [...pending, shown] : pending });
}

export const tick: Action = (state, { store }) => {
  const playback = state.playback && nextMoment(state.playback, store)?.playback;
  return playback ? { ...state, playback } : saying({ ...state, playback: undefined }, "End of the replay");
};

/** Starts from the cursor, or from the start if the cursor is at the end. */
const start: Action = onScreen((state, { layout, cursor }, turns) => {
  const shown = layout.neighbour(cursor, 1) ? cursor.item.block.index : (layout.first()?.item.block.index ?? 0);
  const playback = { shown, pending: [], clock: undefined, speed: 1, isPaused: false };
  return tick({ ...state, following: true, playback }, turns);
});

export const playOrPause: Action = (state, turns) => {
  const { playback } = state;
  if (!playback) return start(state, turns);
  const following = playback.isPaused || state.following;
  return { ...state, following, playback: { ...playback, isPaused: !playback.isPaused } };
};

export function changeSpeed(direction: 1 | -1): Action {
  return (state): ViewState => {
    const { playback } = state;
    if (!playback) return saying(state, "Space starts a replay");
    return {
      ...state,
      playback: { ...playback, speed: SPEEDS[SPEEDS.indexOf(playback.speed) + direction] ?? playback.speed },
    };
  };
}
