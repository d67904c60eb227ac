import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Companions } from "../../sources/companions.js";
import type { Layout } from "../shared/adapter.js";
import { homeAbove } from "./folders.js";
import { parentIdIn } from "./inherited.js";
import { RolloutFiles } from "./rollout-files.js";
import { rolloutName, timeInId } from "./thread-ids.js";
import { titlesIn } from "./titles.js";

const MAX_HEADERS = 2000;

export const layout: Layout = {
  otherFiles: /^(history\.jsonl|session_index\.jsonl(\.gz)?|external_agent_session_imports\.json)$/,
  homeOf: (log) => homeAbove(dirname(log)),
  titlesIn,
  segmentOf,

  subagentsOf(log) {
    const thread = segmentOf(log)?.session;
    if (!thread || !existsSync(log)) return [];
    const files = new RolloutFiles(new Companions(log));
    const threads = new Set<string | undefined>([thread]);
    for (const file of files.begun(timeInId(thread) ?? 0, Number.POSITIVE_INFINITY).slice(0, MAX_HEADERS))
      if (threads.has(parentIdIn(files.headerOf(file) ?? {}))) threads.add(file.thread);
    return [...threads].flatMap((id) => files.of(`${id}`)).map(({ path }) => join(files.home.folder, ...path));
  },
};

function segmentOf(log: string) {
  const name = /rollout-[^/\\]*$/.test(log) ? rolloutName(log) : undefined;
  return name && { session: name.thread, position: name.segment };
}
