import { summarise } from "../../../history/store/summary.js";
import { withOwnPresenter } from "../../../render/presenters/presented.js";
import { oneLine } from "../../../text/sanitize.js";
import type { Block } from "../../../transcript/blocks.js";
import { doubtLine } from "../../../transcript/doubts.js";
import { titleOfBlocks } from "../../../transcript/title.js";
import { usageByBlock } from "../../../transcript/usage-by-block.js";
import type { ExportedSession, OutlineEntry, PricedUsage } from "../../view-model/api.js";
import { counterOf } from "../../view-model/find.js";
import type { SessionSource } from "./source.js";

const TITLE_LENGTH = 200;

export function embeddedSource({ session, report, doubts, ...kept }: ExportedSession): SessionSource {
  const blocks = kept.blocks.map((block, index) => withOwnPresenter({ ...block, index }));
  const usage = kept.usage.map((response, position) => ({ ...response, id: `${position}` }));
  return {
    watch(listener) {
      listener.update({
        info: session,
        title: titleOfBlocks(session, blocks),
        phase: "finished",
        warnings: doubts ? [doubtLine(doubts)] : [],
        entries: outlineOf(blocks, usage),
        drafts: [],
      });
      return () => {};
    },
    blocks: async (indices) => indices.flatMap((index) => blocks[index] ?? []),
    find: async (blockId) => blocks.some(({ id }) => id === blockId),
    async search(text) {
      const counts = blocks.map(counterOf(text));
      return { indices: counts.flatMap((count, index) => (count > 0 ? index : [])), counts: counts.filter(Boolean) };
    },
    report: async () => report,
  };
}

function outlineOf(blocks: Block[], usage: PricedUsage[]): OutlineEntry[] {
  const byId = new Map<string | undefined, OutlineEntry>();
  const usageAfter = usageByBlock(blocks, usage);
  return blocks.map((block) => {
    const parent = byId.get(block.parentId);
    const entry: OutlineEntry = {
      ...summarise(block, undefined),
      turn: parent?.turn ?? block.turn,
      parent: parent?.index,
      usage: usageAfter.get(block),
      time: block.time,
      endTime: "endTime" in block ? block.endTime : undefined,
      title:
        block.kind === "prompt" || block.kind === "command"
          ? oneLine(block.text.trim().slice(0, TITLE_LENGTH))
          : undefined,
      rewindsTo: block.kind === "rewind" ? block.targetTurn : undefined,
    };
    byId.set(block.id, entry);
    return entry;
  });
}
