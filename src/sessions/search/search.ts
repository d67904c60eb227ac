import { toolOwner } from "../../agents/registry.js";
import { shownNameOf } from "../../render/presenters/table.js";
import { groupBy } from "../../text/groups.js";
import type { IndexFile } from "../index/index-file.js";
import type { DocumentKind, StoredText } from "../index/pages.js";
import { textsOfPage } from "../index/text-tables.js";
import { findSessions, type IndexedLog, logsById, viewPathOf } from "../queries/sessions.js";
import { withStandings } from "../queries/standings.js";
import { byClaim, type Session } from "../session.js";
import { loosen } from "./loosen.js";
import { bestMatches, type Row, type Scope, scopeOf } from "./matches.js";
import type { Query } from "./query.js";
import { Scanner } from "./scanner.js";
import { type Snippet, snippetOf } from "./snippet.js";

/** All matches are ranked, and this many of the best are sorted into sessions, unless more hits are asked for. */
const MAX_GROUPED = 2000;
/** How far down a session's hits to look for lines that differ. */
const MAX_COMPARED = 10;

export interface SearchOptions extends Scope {
  /** Where all the words match nowhere, take most of them, and near spellings. */
  loose?: boolean;
  /** Of a session's hits in the same line, show only the best. */
  distinct?: boolean;
  limit: number;
  perSession: number;
  /** Only these of the ranked sessions are given, so that a page of them reads no other's text. */
  part?: { offset: number; limit: number; path?: string };
}

export interface Hit extends Omit<StoredText, "text"> {
  /** Of the log that has it. */
  path: string;
  /** The log to open for it. */
  viewPath: string;
  kind: DocumentKind;
  tool: string | undefined;
  /** What the tool's presenter calls it, if it gives a name. */
  shownName: string | undefined;
  isFailure: boolean;
  time: number | undefined;
  snippet: Snippet;
}

export interface SearchResult {
  /** The best first. `count` includes the hits that were left out. */
  groups: { session: Session; hits: Hit[]; count: number }[];
  hitCount: number;
  /** Of all the sessions with a hit, or of those at the `path` of `part`. */
  sessionCount: number;
  /** There are more matches than that: weaker ones, or for a search without words older ones. */
  isCapped: boolean;
  /** Under `loose`: a sentence on what was searched for in place of the words. */
  fallback?: string;
}

export function search(index: IndexFile, exact: Query, options: SearchOptions): SearchResult {
  const scope = scopeOf(index, exact, options);
  const isScan = !exact.match && exact.patterns.length > 0;
  const cap = Math.max(MAX_GROUPED, 2 * options.limit);
  const limit = isScan || !Number.isFinite(cap) ? -1 : cap;
  const found = bestMatches(index, exact, scope, limit);
  const loose = found.length === 0 && options.loose ? loosen(index, exact, scope) : undefined;
  const query = loose ?? exact;
  const matches = loose ? bestMatches(index, loose, scope, limit) : found;

  let last = { page: 0, texts: [] as StoredText[] };
  const textOf = ([, page, slot]: Row): StoredText => {
    if (page !== last.page) last = { page, texts: textsOfPage(index, page) };
    return last.texts[slot] ?? { blockId: "", label: "", text: "" };
  };
  const scanner = isScan ? new Scanner(query.patterns) : undefined;
  const rows = scanner ? scanner.filter(matches, (row) => textOf(row).text, cap) : matches;

  const logs = logsById(
    index,
    rows.map(([log]) => log),
  );
  const owners = withStandings(
    index,
    findSessions(index, { rows: [...logs.values()].flatMap(({ session }) => session ?? []) }),
  );
  const sessions = new Map<number | undefined, Session>(owners.map((session) => [session.row, session]));
  const logOf = ([log]: Row) => logs.get(log) as IndexedLog;
  const sessionOf = (row: Row) => sessions.get(logOf(row).session) as Session;
  const isEarlier = (row: Row) => Number(logOf(row).copyOf?.isEarlier ?? false);
  // History that a fork copied is found in the session that it counts for, and in the latest copy that has it.
  const byOwner = (a: Row, b: Row) =>
    byClaim(sessionOf(a), sessionOf(b)) || isEarlier(a) - isEarlier(b) || logOf(a).path.localeCompare(logOf(b).path);
  const { offset = 0, limit: sessionLimit = Number.POSITIVE_INFINITY, path } = options.part ?? {};
  const groups = ranked(withoutCopies(rows, byOwner), sessionOf).filter(([session]) => !path || session.path === path);
  const hitOf = (row: Row, session: Session): Hit => {
    const [, , , , kind, tool, isFailure, time] = row;
    const { text, ...names } = textOf(row);
    return {
      ...names,
      path: logOf(row).path,
      viewPath: viewPathOf(session, logOf(row)),
      kind,
      tool: tool ?? undefined,
      shownName: tool ? shownNameOf({ name: tool, agent: session.agent && toolOwner(session.agent) }) : undefined,
      isFailure: isFailure === 1,
      time: time ?? undefined,
      snippet: scanner ? scanner.snippetOf(text) : snippetOf(text, query.patterns),
    };
  };
  let left = options.limit;
  const shown = groups.slice(offset, offset + sessionLimit).flatMap(([session, matches]) => {
    const hits: Hit[] = [];
    const most = Math.min(options.perSession, left);
    for (const row of matches.slice(0, most && most + (options.distinct ? MAX_COMPARED : 0))) {
      const hit = hitOf(row, session);
      const isRepeat = options.distinct && hits.some(({ snippet }) => snippet.line === hit.snippet.line);
      if (!isRepeat && hits.push(hit) === most) break;
    }
    left -= hits.length;
    return hits.length > 0 ? { session, hits, count: matches.length } : [];
  });
  return {
    groups: shown,
    hitCount: groups.reduce((total, [, matches]) => total + matches.length, 0),
    sessionCount: groups.length,
    isCapped: rows.length >= cap,
    fallback: loose && rows.length > 0 ? `nothing has exactly that, so these have ${loose.description}` : undefined,
  };
}

const scoreOf = (row: Row) => row[8];

/** Of the rows for one block, keeps the first in that order. */
function withoutCopies(rows: Row[], order: (a: Row, b: Row) => number): Row[] {
  return [...groupBy(rows, ([, , , key]) => key).values()].map((copies) =>
    copies.reduce((first, row) => (order(row, first) < 0 ? row : first)),
  );
}

/** A session is as good as its best hit, and a little better for having many. Ties go to the newest. */
function ranked(rows: Row[], sessionOf: (row: Row) => Session): [Session, Row[]][] {
  const groups = [
    ...groupBy(
      rows.sort((a, b) => scoreOf(b) - scoreOf(a) || (a[7] ?? 0) - (b[7] ?? 0) || a[3] - b[3]),
      sessionOf,
    ),
  ];
  const worth = (matches: Row[]) => scoreOf(matches[0] as Row) * (1 + Math.log(matches.length) / 10);
  return groups.sort(([a, ofA], [b, ofB]) => worth(ofB) - worth(ofA) || b.end - a.end || byClaim(a, b));
}
