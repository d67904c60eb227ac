// A log's address is the path of its file, or `STORE#ID` for a session in a store.
import type { Stats } from "node:fs";
import { dirname } from "node:path";
import { FileCursor } from "../../sources/bytes/file-cursor.js";
import { LogError } from "../../sources/errors.js";
import { statOf } from "../../sources/stat.js";
import type { RecordCursor, SessionStore } from "../../sources/store.js";
import { stringify } from "../../text/json.js";
import { fromAgents } from "../registry.js";

/** A log as it is at one time. */
export interface LogState {
  /** Its address. */
  path: string;
  /** Changes whenever the log does. */
  revision: string;
  size: number;
  /** In milliseconds. */
  modified: number;
}

export type ByteCursor = Pick<FileCursor, "readOn" | "wasReplaced">;

/** A log that can be read again, and followed. */
export interface Log {
  /** Its own file, unless it is in a store. */
  file?: string;
  /** Where a change to it shows. */
  folder: string;
  /** Nothing once it is gone. */
  state(): LogState | undefined;
  open(chunkBytes?: number): ByteCursor;
}

export const stores = fromAgents((agents): readonly SessionStore[] => agents.flatMap((agent) => agent.stores ?? []));

export const addressIn = (store: string, id: string) => `${store}#${encodeURIComponent(id)}`;

/** The two parts of what may be the address of a session in a store. */
export function splitAddress(address: string): { store: string; id: string } | undefined {
  const [, store, id] = (address.includes("#") && /^(.+)#((?:[\w.!~*'()-]|%[\dA-F]{2})+)$/s.exec(address)) || [];
  return store && id ? { store, id: new URLSearchParams(`id=${id}`).get("id") ?? id } : undefined;
}

/** Nothing for a pipe or a device, or where there is no such file. */
export function logAt(address: string): Log | undefined {
  const stats = statOf(address);
  const named = stats ? undefined : splitAddress(address);
  for (const store of stores()) {
    const place = stats ? store.sessionAt?.(address) : named && statOf(named.store) && named;
    if (place && store.recognises(place.store)) return storedLog(store, place.store, place.id);
  }
  return stats?.isFile() ? fileLog(address) : undefined;
}

/** The time of the last change of any kind is in the revision, because a rewrite can keep the size and set the other. */
export function fileState(path: string, { size, mtimeMs, ctimeMs }: Stats): LogState {
  return { path, revision: `${size} ${Math.round(ctimeMs * 1000)}`, size, modified: mtimeMs };
}

function statesIn(store: SessionStore, path: string, only?: string): LogState[] {
  return store.list(path, only).map(({ id, ...state }) => ({ path: addressIn(path, id), ...state }));
}

/** For a path that was given as one session. */
export function refuseWholeStore(path: string): void {
  if (!statOf(path) || !stores().some((store) => store.recognises(path))) return;
  throw new LogError(`${path} holds many sessions. Name one as ${path}#ID, or list them: toolreel list --root ${path}`);
}

function fileLog(file: string): Log {
  return {
    file,
    folder: dirname(file),
    state() {
      const stats = statOf(file);
      return stats && fileState(file, stats);
    },
    open: (chunkBytes) => new FileCursor(file, chunkBytes),
  };
}

function storedLog(store: SessionStore, path: string, id: string): Log {
  const address = addressIn(path, id);
  return {
    folder: dirname(path),
    state: () => (statOf(path) ? statesIn(store, path, id).find((state) => state.path === address) : undefined),
    open: () => asJsonLines(store.open(path, id)),
  };
}

function asJsonLines(cursor: RecordCursor): ByteCursor {
  return {
    *readOn() {
      for (const record of cursor.readOn()) yield Buffer.from(`${stringify(record)}\n`);
    },
    wasReplaced: () => false,
  };
}
