import { closeSync, existsSync, fstatSync, openSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { isSystemError, LogError } from "../readers/errors.js";
import { emptyReport, type LogSource, readLog } from "../readers/read-log.js";
import { Assembler } from "../transcript/assembler.js";
import type { Block } from "../transcript/blocks.js";
import type { SessionInfo } from "../transcript/events.js";
import { distanceFromProject } from "./project.js";
import { findSessionLogs } from "./sources.js";
import { readExtent } from "./store/spool.js";
import { titleOf } from "./store/summary.js";

export interface ListedSession extends SessionInfo {
  path: string;
  /** The agent's title for it, or else the first thing that the user typed. */
  title: string;
  /** In milliseconds since 1970. */
  modified: number;
  isInProject: boolean;
}

/** Where a picker gets its sessions. */
export interface SessionCatalog {
  /** In any order, but best newest first. The caller may stop early. */
  sessions(): AsyncIterable<ListedSession>;
  /** The first blocks of a session. */
  preview(session: ListedSession): Promise<Block[]>;
}

const MAX_HEAD_BYTES = 2 ** 20;
const TAIL_BYTES = 32 * 1024;
const PREVIEW_BLOCKS = 40;

/** A catalog that looks into the logs themselves. `roots` replaces the agents' own folders. */
export function logFileCatalog(cwd: string, roots?: string[]): SessionCatalog {
  const missing = roots?.find((root) => !existsSync(root));
  if (missing) throw new LogError(`--root ${missing}: there is no such folder`);
  const distanceOf = distanceFromProject(cwd);
  return {
    async *sessions() {
      for (const { path, modified } of findSessionLogs(roots)) {
        await setImmediate();
        const { session, blocks } = await readStart(path, (block) => block.kind === "prompt");
        if (blocks.length === 0) continue;
        // Agents add titles as they go, so the latest is near the end.
        const { title = session.title } = (await readStart(tailOf(path), () => false)).session;
        const opening = blocks.find(({ kind }) => kind === "prompt") ?? blocks.find((block) => "text" in block);
        const shown = titleOf(title ?? (opening && "text" in opening ? opening.text : ""));
        yield { ...session, path, modified, title: shown, isInProject: Number.isFinite(distanceOf(session)) };
      }
    },
    preview: async ({ path }) => (await readStart(path, (_, count) => count >= PREVIEW_BLOCKS)).blocks,
  };
}

async function readStart(source: LogSource, isEnough: (block: Block, count: number) => boolean) {
  const stop = new AbortController();
  const report = emptyReport();
  const blocks: Block[] = [];
  const assembler = new Assembler({
    added(block) {
      if (block.kind !== "context" && block.parentId === undefined && isEnough(block, blocks.push(block))) stop.abort();
    },
  });
  const onBatch = () => report.bytes > MAX_HEAD_BYTES && blocks.length > 0 && stop.abort();
  try {
    await readLog(source, { emit: assembler.push, signal: stop.signal, report, peek: true, onBatch });
  } catch (error) {
    if (!(error instanceof LogError)) throw error;
  }
  assembler.end();
  return { session: assembler.session, blocks };
}

/** The last whole lines of a file. */
function tailOf(path: string): Buffer {
  let fd: number | undefined;
  try {
    fd = openSync(path, "r");
    const offset = Math.max(0, fstatSync(fd).size - TAIL_BYTES);
    const tail = readExtent(fd, { offset, length: TAIL_BYTES });
    return offset > 0 ? tail.subarray(tail.indexOf("\n") + 1) : tail;
  } catch (error) {
    if (isSystemError(error)) return Buffer.alloc(0);
    throw error;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
