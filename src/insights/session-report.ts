import type { PriceList } from "../pricing/price-list.js";
import { labelOnly } from "../render/presenters/table.js";
import { stringify } from "../text/json.js";
import type { TranscriptListener } from "../transcript/assembler.js";
import type { Block, ToolCallBlock } from "../transcript/blocks.js";
import type { SessionInfo } from "../transcript/events.js";
import { Replay } from "../transcript/replay.js";
import type { ResponseUsage } from "../transcript/usage.js";
import { usageByBlock } from "../transcript/usage-by-block.js";
import { OriginFinder, type Origins } from "./blame/origins.js";
import type { Surroundings } from "./findings/finder.js";
import {
  Analyser,
  describeReport,
  type FileDiff,
  FileHistory,
  type LoadBackup,
  netDiff,
  type Section,
  verdictOn,
} from "./index.js";

/** `explain`'s findings in words, and the net diff. */
export interface SessionReport {
  /** Only where nothing is wrong. */
  verdict?: string;
  sections: Section[];
  files: FileDiff[];
  origins: Origins;
  /** How many shell commands may have changed files. */
  shellChanges: number;
  /** Only in an export: its calls do not say what they did, so there is no telling breakages, waste or changes. */
  lacksCallDetails?: true;
}

/** Makes a report from one pass over a session. */
export function reporter(
  sessionFolder: () => string | undefined,
  requireMemory?: (bytes: number) => void,
  surroundings?: Surroundings,
) {
  const analyser = new Analyser(sessionFolder, surroundings);
  const history = new FileHistory(sessionFolder, requireMemory);
  const origins = new OriginFinder(sessionFolder);
  const listener = {
    added(block) {
      analyser.added(block);
      history.added(block);
      origins.added(block);
    },
    updated(call) {
      analyser.updated(call);
      history.updated(call);
      origins.updated(call);
    },
    used: (usage) => analyser.used(usage),
    described: (session) => analyser.described(session),
    backedUp: (backup) => history.backedUp(backup),
  } satisfies TranscriptListener;

  function report(prices: PriceList, loadBackup?: LoadBackup): SessionReport {
    const found = analyser.report(prices);
    const files = netDiff(history.timelines(loadBackup));
    return {
      verdict: verdictOn(found),
      sections: describeReport(found),
      files,
      origins: origins.of(files),
      shellChanges: history.shellChanges.length,
    };
  }
  return { listener, analyser, history, report };
}

/** From these blocks alone, so that it can say nothing that they do not. */
export function reportOn(
  { session, blocks, usage }: { session: SessionInfo; blocks: Block[]; usage: ResponseUsage[] },
  prices: PriceList,
  requireMemory?: (bytes: number) => void,
): SessionReport {
  const { listener, report } = reporter(() => session.cwd, requireMemory);
  listener.described(session);
  const usageAfter = usageByBlock(blocks, usage);
  const replay = new Replay(listener);
  for (const block of blocks) replay.add(block, usageAfter.get(block));
  replay.end();
  const calls = blocks.filter((block) => block.kind === "tool_call");
  const hasDetails = calls.length === 0 || calls.some(isWhole);
  return hasDetails ? report(prices) : fromCountsAlone(report(prices));
}

/** Whether it has anything that an export's `--tools` would have removed. */
function isWhole({ name, agent, input, actions, changes, cwd }: ToolCallBlock): boolean {
  return (
    !!(actions || changes || cwd) || !["{}", stringify(labelOnly({ name, input, agent }))].includes(stringify(input))
  );
}

/** Calls that were cut down would look alike, small and harmless. Tokens and times are still true. */
function fromCountsAlone({ sections }: SessionReport): SessionReport {
  return {
    sections: sections
      .filter(({ key }) => !["summary", "findings", "breakages", "causes", "waste"].includes(key))
      .map((section) => (section.key === "context" ? { ...section, items: [] } : section)),
    files: [],
    origins: { lines: [], prompts: [] },
    shellChanges: 0,
    lacksCallDetails: true,
  };
}
