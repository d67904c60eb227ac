import type { ReadReport } from "../../agents/reading/parser.js";
import { emptyReport, readLog } from "../../agents/reading/read-log.js";
import { causeOf, isSystemError, LogError, NotALog } from "../../sources/errors.js";
import { Assembler } from "../../transcript/assembler.js";
import type { Doubts } from "../../transcript/doubts.js";
import type { Emit } from "../../transcript/events.js";
import { EditCollector } from "./edit-collector.js";
import { FactCollector, type LogSummary } from "./fact-collector.js";
import { type Page, PageWriter } from "./pages.js";
import { DEPTH, type Depth, FACT_TABLES, FACTS, type FactTable, readersVersion } from "./schema.js";
import { StandingCollector } from "./standing-collector.js";
import { TextCollector } from "./text-collector.js";

export interface ReadJob {
  logId: number;
  path: string;
  /** Tells it from other logs, if it names no session itself. */
  name: string;
  size: number;
  depth: Depth;
  /** The hashes of the pages that the index has of it. They are not made again. */
  knownPages: string[];
}

export interface LogFacts {
  summary: LogSummary;
  /** The `readersVersion` of the thread that read it, whose plugins may have been edited since they loaded elsewhere. */
  readers: string;
  /** Why it is no log. */
  problem?: string;
  /** As JSON lists of lists, with how many of the table's columns they fill. */
  rows: { table: FactTable; width: number; json: string }[];
  /** The known pages that it still has. */
  keptPages: string[];
}

export type ReadResult = { warnings: string[] } & (LogFacts | { unreadable: string });

/**
 * Reads one log by itself, with the readers that `show` uses. It is always read whole, even if it has only grown:
 * that is the one way to notice a change in its middle, and it gives what a fresh index would.
 */
export async function readJob(
  { path, name, depth, knownPages }: ReadJob,
  onPage: (page: Page) => void,
): Promise<ReadResult> {
  const facts = new FactCollector(name, depth >= DEPTH.facts);
  const pages = new PageWriter(new Set(knownPages), onPage);
  const texts = depth >= DEPTH.text ? new TextCollector(() => facts.scope, pages) : undefined;
  const edits = new EditCollector(() => facts.scope);
  const standing = new StandingCollector(() => facts.summary.info);
  const assembler = new Assembler({
    added(block) {
      edits.added(block);
      standing.added(block);
      texts?.added(block);
    },
    updated(call) {
      edits.updated(call);
      standing.updated(call);
      texts?.updated(call);
    },
    used(usage) {
      edits.used(usage);
      standing.used(usage);
    },
  });
  const emit: Emit = (event) => {
    facts.push(event);
    if (depth >= DEPTH.facts) assembler.push(event);
  };
  const report = emptyReport();
  const warnings: string[] = [];
  try {
    const needs = depth === DEPTH.counts ? "counts" : "facts";
    await readLog(path, { emit, warn: (warning) => warnings.push(warning), report, needs, alone: true });
    assembler.end();
    texts?.finish(assembler.session.title);
    const lacks = facts.lacks(report.dropsResults ?? false);
    const summary = { ...facts.summary, ...lacks, isPrinted: report.isPrinted, doubts: doubtsAtAnyDepth(report) };
    return {
      warnings,
      summary,
      readers: readersVersion(summary.info.agent),
      rows: packed({
        ...facts.finish(),
        ...edits.finish(),
        standings: depth >= DEPTH.facts ? [standing.finish()] : [],
      }),
      keptPages: pages.kept,
    };
  } catch (error) {
    if (error instanceof NotALog) {
      const nothing = { warnings: [], summary: { info: {}, models: [] }, rows: [], keptPages: [] };
      return { ...nothing, readers: readersVersion(undefined), problem: error.message };
    }
    const cause = isSystemError(error) ? causeOf(error) : `${error}`;
    return { warnings, unreadable: error instanceof LogError ? error.message : `cannot read ${path}: ${cause}` };
  }
}

function doubtsAtAnyDepth({ drift, dropsResults }: ReadReport): Doubts | undefined {
  const doubts = drift?.doubts();
  if (dropsResults) delete doubts?.results;
  return doubts && Object.keys(doubts).length > 0 ? doubts : undefined;
}

/** Each value costs time to insert, so the columns after the last that is used are left out. */
function packed(tables: Record<FactTable, Record<string, unknown>[]>): LogFacts["rows"] {
  return FACT_TABLES.filter((table) => tables[table].length > 0).map((table) => {
    const rows = tables[table];
    const all = Object.keys(FACTS[table]);
    const columns = all.slice(0, all.findLastIndex((name) => rows.some((row) => row[name] !== undefined)) + 1);
    return { table, width: columns.length, json: JSON.stringify(rows.map((row) => columns.map((name) => row[name]))) };
  });
}
