import { setImmediate } from "node:timers/promises";
import type { BlockStore } from "../../../history/store/block-store.js";
import type { BlockMatches } from "../../view-model/api.js";
import { counterOf } from "../../view-model/find.js";

const SLICE_MS = 5;

/** The blocks in which the page draws the text. Other requests get through between slices of the work. */
export async function searchBlocks(store: BlockStore, text: string, signal: AbortSignal): Promise<BlockMatches> {
  const countIn = counterOf(text);
  const matches: BlockMatches = { indices: [], counts: [] };
  let sliceEnd = performance.now() + SLICE_MS;
  for (let index = 0; index < store.count + store.streaming.length; index++) {
    const count = countIn(store.block(index));
    if (count > 0) {
      matches.indices.push(index);
      matches.counts.push(count);
    }
    if (performance.now() < sliceEnd) continue;
    await setImmediate(undefined, { signal });
    sliceEnd = performance.now() + SLICE_MS;
  }
  return matches;
}
