// A conversation's `events` folder is a store with one session, which goes by the name of the folder above.
// Where the files were copied to a folder of another name, the first of them stands for it.
import { readdirSync, type Stats } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Companions } from "../../sources/companions.js";
import { LogError } from "../../sources/errors.js";
import { LOG_NAME } from "../../sources/log-names.js";
import { type StampedRecord, stampedCursor } from "../../sources/stamped-cursor.js";
import type { SessionStore } from "../../sources/store.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import { statsOf } from "../shared/folders.js";
import { readFields } from "../shared/json-file.js";
import { EVENTS, STATE } from "./folders.js";
import { CONVERSATION, EVENT, isOldEvent } from "./records.js";
import { factsIn } from "./state.js";

const EVENT_FILE = /^(?:event-(\d+)-[\w-]+|(\d+))\.json$/;
const FIRST_FILE = /^event-0+-[\w-]+\.json$/;
const OLD_STATE = "metadata.json";
const SUBAGENTS = "subagents";
const MAX_DEPTH = 4;
/** Spares a listing a look at every file. */
const USUAL_EVENT_BYTES = 3000;

/** The folder of a conversation or of one of its subagents, as its names from the conversation's. */
type Thread = string[];

const ignore = () => {};
const idOf = (store: string) => basename(dirname(resolve(store)));
const stampOf = (stats: Stats | undefined) => `${stats?.size} ${stats?.mtimeMs}`;

class Conversation {
  private readonly files: Companions;
  private readonly events: string[];

  constructor(store: string) {
    this.files = new Companions(store, ignore, ignore);
    this.events = basename(store) === EVENTS ? [EVENTS] : [];
  }

  threads(thread: Thread = []): Thread[] {
    const below = thread.length < 2 * MAX_DEPTH ? this.files.names([...thread, SUBAGENTS]).sort() : [];
    return [thread, ...below.flatMap((name) => this.threads([...thread, SUBAGENTS, name]))];
  }

  /** In their order. */
  eventFiles(thread: Thread): string[][] {
    const numbered = this.files.names([...thread, ...this.events]).flatMap((name) => {
      const [, number, oldNumber] = EVENT_FILE.exec(name) ?? [];
      return (number ?? oldNumber) ? { name, number: Number(number ?? oldNumber) } : [];
    });
    return numbered.sort((a, b) => a.number - b.number).map(({ name }) => [...thread, ...this.events, name]);
  }

  stateFile(thread: Thread): string[] {
    return [...thread, this.stat([...thread, STATE]) ? STATE : OLD_STATE];
  }

  stat(file: string[]): Stats | undefined {
    return statsOf(join(this.files.folder, ...file));
  }

  read(file: string[]): Fields {
    return readFields(this.files, file);
  }

  *records(thread: Thread, id: string): Generator<StampedRecord> {
    const stamped = (file: string[], load: () => Fields): StampedRecord => ({
      key: file.join("/"),
      stamp: stampOf(this.stat(file)),
      load: () => ({ ...load(), thread: thread.at(-1) }),
    });
    const state = this.stateFile(thread);
    yield {
      ...stamped(state, () => ({ type: CONVERSATION, id, ...factsIn(this.read(state)) })),
      key: `/${thread.join("/")}`,
    };
    for (const file of this.eventFiles(thread)) yield stamped(file, () => ({ type: EVENT, event: this.read(file) }));
  }
}

const timeOf = ({ event }: Fields) => asText(asFields(event).timestamp) ?? "";

/** Puts each subagent's records before the first event that came after its start. */
function* merged<Record extends Fields>(own: Iterable<Record>, subagents: Record[][]): Generator<Record> {
  const waiting = subagents.map((records) => ({ records, start: records.map(timeOf).find(Boolean) ?? "" }));
  waiting.sort((a, b) => Number(a.start < b.start) - Number(a.start > b.start));
  for (const record of own) {
    for (let next = waiting.at(-1); next && next.start < timeOf(record); next = waiting.at(-1)) {
      waiting.pop();
      yield* next.records;
    }
    yield record;
  }
  for (const { records } of waiting.reverse()) yield* records;
}

function nameIn(folder: string, pattern: RegExp): string | undefined {
  try {
    return readdirSync(folder).find((name) => pattern.test(name));
  } catch {
    return undefined;
  }
}

function recognises(path: string): boolean {
  if (basename(path) !== EVENTS) return FIRST_FILE.test(basename(path));
  const name = nameIn(path, EVENT_FILE);
  // Any program may number its files.
  return name !== undefined && (name.startsWith("event-") || isOldEvent(new Conversation(path).read([EVENTS, name])));
}

/** For the conversation's folder, that of its events, its state, or one of its events. */
function storeAt(path: string): string | undefined {
  const name = basename(path);
  const isPart = name === STATE || EVENT_FILE.test(name);
  if (!isPart && LOG_NAME.test(name)) return undefined;
  const folder = resolve(isPart ? dirname(path) : path);
  if (basename(folder) === EVENTS) return folder;
  const inside = nameIn(folder, conversations.name);
  // A log that is only named by a number is none of the conversation beside it.
  return inside && !/^\d+\.json$/.test(name) ? join(folder, inside) : undefined;
}

export const conversations: SessionStore = {
  name: new RegExp(`^${EVENTS}$|${FIRST_FILE.source}`),
  recognises,

  list(path) {
    const conversation = new Conversation(path);
    const entry = { id: idOf(path), revision: "", modified: 0, size: 0 };
    for (const thread of conversation.threads()) {
      const events = conversation.eventFiles(thread);
      // An event never changes once it is whole.
      const latest = [conversation.stateFile(thread), ...events.slice(-1)].map((file) => conversation.stat(file));
      entry.revision += `${events.length} ${latest.map(stampOf).join(" ")};`;
      entry.modified = Math.max(entry.modified, ...latest.map((stats) => stats?.mtimeMs ?? 0));
      entry.size += events.length * USUAL_EVENT_BYTES;
    }
    return [entry];
  },

  open(path, id) {
    if (id !== idOf(path)) throw new LogError(`${path} has no session ${id}`);
    const conversation = new Conversation(path);
    const cursors = new Map<string, ReturnType<typeof stampedCursor>>();
    const readOn = (thread: Thread) => {
      const cursor = cursors.get(thread.join("/")) ?? stampedCursor(() => conversation.records(thread, id));
      cursors.set(thread.join("/"), cursor);
      return cursor.readOn();
    };
    return {
      readOn() {
        const subagents = conversation.threads().slice(1);
        return merged(
          readOn([]),
          subagents.map((thread) => [...readOn(thread)]),
        );
      },
    };
  },

  sessionAt(path) {
    const store = storeAt(path);
    return store ? { store, id: idOf(store) } : undefined;
  },
};
