// How well the logs are understood, as shapes and counts. Nothing in a checkup tells what a session was about.

import { basename, dirname } from "node:path";
import { loadedPlugins } from "../../plugins/threads.js";
import { lacksPrice } from "../../pricing/gaps.js";
import type { FoundLog, Roots } from "../../sessions/discovery.js";
import { isNamedAsSession, parentPlaceOf } from "../../sessions/layouts.js";
import type { IndexedLog } from "../../sessions/queries/sessions.js";
import { mayBeGrowing, type Session } from "../../sessions/session.js";
import { groupBy, sumBy } from "../../text/groups.js";
import { checkLog, type LogCheck } from "./check-log.js";
import { type CheckedSession, checkFormats, type FormatCheck } from "./formats.js";
import { logId, safeName } from "./masks.js";
import { type Place, placesOf } from "./places.js";

const MAX_EXAMPLES = 3;

/** Some files, with ids for the first few. */
export interface Files {
  count: number;
  examples: string[];
}

export interface Checkup {
  plugins: string[];
  /** Empty where one session was asked for. */
  places: Place[];
  sessions: number;
  logs: number;
  bytes: number;
  unreadable: Files;
  /** Folders and stores that could not be listed. */
  unreadablePlaces: number;
  damaged: Files;
  withoutMessages: number;
  /** Most JSON files were never meant as logs. One that `isNamedAsLog` may be of a format that is new. */
  notLogs: (Files & { seemsToBe: string; isNamedAsLog: boolean })[];
  unpriced: { model: string; sessions: number }[];
  formats: FormatCheck[];
}

export interface CheckupInput {
  sessions: Session[];
  indexed: IndexedLog[];
  /** Missing where one session was asked for. */
  search?: { roots: Roots; found: FoundLog[]; unreadablePlaces: number };
  onProgress?(doneBytes: number, totalBytes: number): void;
}

export async function checkUp(input: CheckupInput): Promise<Checkup> {
  const { sessions, indexed, search } = input;
  const { checked, read, failed, damaged } = await readAll(input);
  const known = new Set(indexed.map(({ path }) => path));
  const outside = search ? indexed.filter(({ session }) => session === undefined) : [];
  const unpriced = groupBy(
    sessions.flatMap(({ bill }) => bill.unpriced.filter(lacksPrice)),
    safeName,
  );
  return {
    plugins: loadedPlugins().map(({ name }) => pluginName(name)),
    places: search ? placesOf(search.roots, search.found) : [],
    sessions: sessions.length,
    logs: read.length,
    bytes: sumBy(read, ({ size }) => size),
    unreadable: filesOf([...failed, ...(search?.found.filter(({ path }) => !known.has(path)) ?? [])]),
    unreadablePlaces: search?.unreadablePlaces ?? 0,
    damaged: filesOf(damaged),
    withoutMessages: outside.filter(({ problem }) => !problem).length,
    notLogs: notLogsAmong(outside),
    unpriced: [...unpriced]
      .map(([model, { length }]) => ({ model, sessions: length }))
      .sort((a, b) => b.sessions - a.sessions),
    formats: checkFormats(checked),
  };
}

/** The index keeps only what is the same at every depth, so each log is read again. */
async function readAll({ sessions, indexed, onProgress }: CheckupInput) {
  const logsOf = groupBy(indexed, ({ session }) => session);
  const read = sessions.flatMap(({ row }) => logsOf.get(row) ?? []);
  const total = sumBy(read, ({ size }) => size);
  const checked: CheckedSession[] = [];
  const failed: IndexedLog[] = [];
  const damaged: IndexedLog[] = [];
  let done = 0;
  for (const session of sessions) {
    const logs: LogCheck[] = [];
    for (const log of logsOf.get(session.row) ?? []) {
      const check = await checkLog(log.path, (bytes) => onProgress?.(done + Math.min(bytes, log.size), total));
      done += log.size;
      if (!check) failed.push(log);
      else if (log.path === session.path) logs.unshift(check);
      else logs.push(check);
      // The last line of a live log may be half written.
      if (check?.isDamaged && !(check.isCut && mayBeGrowing(session, Date.now()))) damaged.push(log);
    }
    checked.push({ session, logs });
  }
  return { checked, read, failed, damaged };
}

function filesOf(files: { path: string }[]): Files {
  return { count: files.length, examples: files.slice(0, MAX_EXAMPLES).map(({ path }) => logId(path)) };
}

function notLogsAmong(logs: IndexedLog[]): Checkup["notLogs"] {
  // The file's path comes before, and its keys after.
  const kindOf = ({ path, problem = "" }: IndexedLog) =>
    /it seems to be (.*?)(, with the keys|$)/.exec(problem.replace(path, ""))?.[1] ?? "something else";
  const isNamedAsLog = ({ path }: IndexedLog) => isNamedAsSession(path) && !parentPlaceOf(path);
  const refused = logs.filter(({ problem }) => problem);
  return [...groupBy(refused, kindOf)].flatMap(([seemsToBe, ofKind]) =>
    [...groupBy(ofKind, isNamedAsLog)].map(([isNamedAsLog, files]) => ({ seemsToBe, isNamedAsLog, ...filesOf(files) })),
  );
}

/** A package's name, or the last part of a path that says anything. */
function pluginName(name: string): string {
  if (/^@[\w.-]+\/[\w.-]+$/.test(name)) return `@${safeName(name.slice(1))}`;
  return safeName(basename(/^index\.\w+$/.test(basename(name)) ? dirname(name) : name));
}
