import { Analyser } from "../../insights/analyser.js";
import { loadPrices } from "../../pricing/overrides.js";
import type { TextBlock } from "../../transcript/blocks.js";
import { SURROUNDINGS } from "../examine.js";
import { readWhole } from "../read-whole.js";

/** What `explain` and `show --outline` tell, with the prompts and the last reply whole. */
export async function overviewOf(log: string, folder: string | undefined) {
  const analyser = new Analyser(() => folder, SURROUNDINGS);
  const prompts = new Map<number, string>();
  let lastReply: TextBlock | undefined;
  await readWhole(log, {
    added(block) {
      analyser.added(block);
      if (block.parentId !== undefined) return;
      if (block.kind === "prompt" || block.kind === "command") prompts.set(block.turn, block.text);
      else if (block.kind === "text") lastReply = block;
    },
    updated: (call) => analyser.updated(call),
    described: (session) => analyser.described(session),
  });
  const { summary, findings } = analyser.report();
  const turns = analyser.outline(loadPrices()).map((turn) => ({ ...turn, prompt: prompts.get(turn.turn) ?? "" }));
  return { summary, findings, turns, lastReply };
}
