// Looks at the start of a log, which needs no index.

import { emptyReport, readLog } from "../agents/reading/read-log.js";
import { LogError } from "../sources/errors.js";
import { Assembler } from "../transcript/assembler.js";
import type { Block } from "../transcript/blocks.js";
import type { SessionInfo } from "../transcript/events.js";
import { isSaid } from "../transcript/title.js";

/** A compaction can come before the record that names the session and its folder. Some logs never name them. */
export const MAX_START_BLOCKS = 20;
const PREVIEW = { blocks: 40, bytes: 2 ** 20 };

interface Start {
  session: SessionInfo;
  /** From the first thing that was said. Without context, and without subagents' blocks. */
  blocks: Block[];
  bytes: number;
  isPrinted?: true;
}

/** Reads until the session has a message and `isEnough`. Rejects with a `LogError` if it is no log. */
export async function readStart(path: string, isEnough: (start: Start) => boolean): Promise<Start> {
  const stop = new AbortController();
  const report = emptyReport();
  const assembler = new Assembler({
    added: (block) =>
      block.parentId === undefined &&
      (start.blocks.length > 0 ? block.kind !== "context" : isSaid(block)) &&
      start.blocks.push(block),
  });
  const start: Start = { session: assembler.session, blocks: [], bytes: 0 };
  const onBatch = () => {
    start.bytes = report.bytes;
    if (start.blocks.length > 0 && isEnough(start)) stop.abort();
  };
  await readLog(path, { emit: assembler.push, signal: stop.signal, report, peek: true, onBatch });
  assembler.end();
  return { ...start, isPrinted: report.isPrinted };
}

/** What a log says of its session. Nothing if it is no log. */
export function peekSession(path: string): Promise<Start | undefined> {
  return readStart(path, ({ session, blocks }) => session.id !== undefined || blocks.length >= MAX_START_BLOCKS).catch(
    unlessNoLog,
  );
}

export async function firstBlocks(path: string): Promise<Block[]> {
  const isEnough = ({ blocks, bytes }: Start) => blocks.length >= PREVIEW.blocks || bytes > PREVIEW.bytes;
  return (await readStart(path, isEnough).catch(unlessNoLog))?.blocks ?? [];
}

function unlessNoLog(error: unknown): undefined {
  if (error instanceof LogError) return undefined;
  throw error;
}
