import { closeSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { Companions } from "../../readers/companions.js";
import { causeOf, isSystemError, LogError, NotALog } from "../../readers/errors.js";
import { FORMATS } from "../../readers/formats.js";
import { emptyReport, readLog } from "../../readers/read-log.js";
import { Assembler } from "../../transcript/assembler.js";
import type { ToolCallBlock } from "../../transcript/blocks.js";
import { type Continuation, DEPTH, type Depth, keyOf, type Tally } from "./digest.js";
import { type Page, PageWriter } from "./pages.js";
import { Tallier } from "./tallier.js";

const LANDMARK_BYTES = 1024;

export interface ReadJob {
  fileId: number;
  path: string;
  depth: Depth;
  /** To read only what was appended. */
  earlier?: Tally & Continuation;
}

export type ReadResult = { warnings: string[] } & (
  | { tally: Tally; continuation?: Continuation }
  | { unreadable: string }
);

/** Reads one file by itself, with the readers that `show` uses. A subagent's log is another file. */
export async function readFile({ path, depth, earlier }: ReadJob, onPage: (page: Page) => void): Promise<ReadResult> {
  const tallier = new Tallier(depth >= DEPTH.calls, earlier);
  const pages = depth >= DEPTH.text ? new PageWriter(onPage) : undefined;
  const open = new Map<string, ToolCallBlock>();
  const scope = () => assembler.session.id ?? earlier?.digest.info.id ?? path;
  const assembler: Assembler = new Assembler({
    added(block) {
      tallier.added(block);
      if (block.kind === "tool_call") open.set(block.id, block);
      else pages?.add(block, scope());
    },
    updated(call) {
      if (call.status === "running") return;
      open.delete(call.id);
      tallier.updated(call);
      pages?.add(call, scope());
    },
    used: (usage) => tallier.used(usage),
  });
  for (const block of earlier?.openCalls ?? []) assembler.push({ type: "block", block });

  const report = emptyReport();
  const warnings: string[] = [];
  try {
    const needs = depth === DEPTH.usage ? "counts" : "texts";
    await readLog(path, {
      emit: assembler.push,
      warn: (warning) => warnings.push(warning),
      report,
      needs,
      from: earlier?.bookmark,
    });
    assembler.flush();
    pages?.flush();
    for (const call of open.values()) pages?.add(call, scope(), true);
    pages?.flush(true);

    const { bookmark } = report;
    const continuation = bookmark && {
      bookmark,
      landmarks: landmarksOf(path, bookmark.offset),
      openCalls: [...open.values()],
    };
    const { session } = assembler;
    if (session.cwdHash) session.cwd ??= geminiProjectOf(path);
    const tally = tallier.finish(session);
    tally.digest.isPrinted = FORMATS.find(({ name }) => name === report.format)?.isPrinted;
    return { warnings, tally, continuation };
  } catch (error) {
    if (error instanceof NotALog) {
      const tally = new Tallier(false).finish({});
      tally.digest.problem = error.message;
      return { warnings: [], tally };
    }
    const cause = isSystemError(error) ? causeOf(error) : `${error}`;
    return { warnings, unreadable: error instanceof LogError ? error.message : `cannot read ${path}: ${cause}` };
  }
}

export function landmarksOf(path: string, offset: number): string {
  const fd = openSync(path, "r");
  try {
    const length = Math.min(LANDMARK_BYTES, offset);
    const bytes = Buffer.alloc(2 * length);
    readSync(fd, bytes, 0, length, 0);
    readSync(fd, bytes, length, length, offset - length);
    return keyOf(bytes.toString("latin1")).toString(36);
  } finally {
    closeSync(fd);
  }
}

/** Gemini CLI logs only a hash of its folder, and names it in a file above its chats. */
function geminiProjectOf(path: string): string | undefined {
  return (
    new Companions(
      dirname(path),
      () => {},
      () => {},
    )
      .readText([".project_root"])
      ?.trim() || undefined
  );
}
