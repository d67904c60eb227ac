// What the database and the JSON tree have in common: sessions in families, and their messages as records.
import { createHash } from "node:crypto";
import { LogError } from "../../../sources/errors.js";
import type { RecordCursor, StoreEntry } from "../../../sources/store.js";
import { groupBy } from "../../../text/groups.js";
import { asFields, asNumber, type Fields, isFields, parseJson } from "../../../transcript/values.js";
import { DAMAGED, recordTypes } from "../record-types.js";

export interface StoredSession {
  id: string;
  parentId?: string;
  /** As in an export. */
  info: Fields;
}

export interface StoredMessage {
  id: string;
  created: number;
  /** Changes when the message or one of its parts does. */
  stamp: string;
  /** With its parts, as in an export. Nothing if it has been deleted since. */
  load(): Fields | undefined;
}

export interface SessionSource<Session> {
  agent: string;
  /** The session and all below it. Others may be among them. */
  sessionsAround(id: string): Session[];
  messagesOf(session: Session): StoredMessage[];
}

type Measure = Omit<StoreEntry, "id">;
type StoreRecord = Fields & { key: string };

interface SessionWithSubagents<Session> {
  session: Session;
  children: SessionWithSubagents<Session>[];
}

/** Damaged text is kept, for the archive. */
export function parseStored(text: string): Fields {
  const value = parseJson(text);
  return isFields(value) ? value : { type: DAMAGED, text };
}

/** One entry for each session whose parent is not there, or for the `only` one. It covers the sessions below it. */
export function entriesOf<Session extends StoredSession>(
  sessions: Session[],
  only: string | undefined,
  measure: (session: Session) => Measure,
): StoreEntry[] {
  const ids = new Set<string | undefined>(sessions.map(({ id }) => id));
  const familyOf = familiesIn(sessions);
  const membersOf = ({ session, children }: SessionWithSubagents<Session>): Session[] => [
    session,
    ...children.flatMap(membersOf),
  ];
  return sessions
    .filter(({ id, parentId }) => (only === undefined ? !ids.has(parentId) : id === only))
    .map((session) => {
      const measures = membersOf(familyOf(session)).map(measure);
      return {
        id: session.id,
        revision: createHash("sha1")
          .update(measures.map(({ revision }) => revision).join("\n"))
          .digest("base64url"),
        modified: measures.reduce((latest, { modified }) => Math.max(latest, modified), 0),
        size: measures.reduce((sum, { size }) => sum + size, 0),
      };
    });
}

function familiesIn<Session extends StoredSession>(
  sessions: Session[],
): (head: Session) => SessionWithSubagents<Session> {
  const children = groupBy(sessions, ({ parentId }) => parentId);
  // Each session has one parent, so a circle can only close at the head.
  const below = (session: Session, head: Session): SessionWithSubagents<Session> => ({
    session,
    children: (children.get(session.id) ?? []).filter((child) => child !== head).map((child) => below(child, head)),
  });
  return (head) => below(head, head);
}

/** How far one reading has come in a session. */
interface Walk<Session> {
  session: Session;
  children: Walk<Session>[];
  messages?: StoredMessage[];
  next: number;
}

const startWalk = <Session>({ session, children }: SessionWithSubagents<Session>): Walk<Session> => ({
  session,
  children: children.map(startWalk),
  next: 0,
});

/** A session's record, then its messages, each followed by what its subagents did meanwhile. */
export class FamilyCursor<Session extends StoredSession> implements RecordCursor {
  private readonly stamps = new Map<string, string>();

  constructor(
    private readonly source: SessionSource<Session>,
    private readonly id: string,
    path: string,
  ) {
    if (!this.family()) throw new LogError(`${path} has no session ${id}`);
  }

  *readOn(): Iterable<StoreRecord> {
    const family = this.family();
    if (family) yield* this.walk(startWalk(family), Number.POSITIVE_INFINITY);
  }

  private family(): SessionWithSubagents<Session> | undefined {
    const sessions = this.source.sessionsAround(this.id);
    const head = sessions.find(({ id }) => id === this.id);
    return head && familiesIn(sessions)(head);
  }

  /** Goes on through the messages that were created before `until`. */
  private *walk(walk: Walk<Session>, until: number): Iterable<StoreRecord> {
    const { id, info } = walk.session;
    if (!walk.messages) {
      if (timeOf(info, "created") >= until) return;
      if (this.isNews(id, JSON.stringify(info))) yield { type: recordTypes(this.source.agent).session, key: id, info };
      walk.messages = this.source.messagesOf(walk.session);
    }
    for (let stored = walk.messages[walk.next]; stored && stored.created < until; stored = walk.messages[walk.next]) {
      const key = `${id}/${stored.id}`;
      const message = this.isNews(key, stored.stamp) ? stored.load() : undefined;
      if (message) yield { type: recordTypes(this.source.agent).message, key, sessionID: id, message };
      // A prompt that is queued meanwhile is older than the end of the subagents' work.
      const ended = timeOf(asFields(message?.info ?? message), "completed");
      const next = Math.max(walk.messages[++walk.next]?.created ?? until, ended);
      for (const child of walk.children) yield* this.walk(child, Math.min(next, until));
    }
    for (const child of walk.children) yield* this.walk(child, until);
  }

  private isNews(key: string, stamp: string): boolean {
    const isNews = this.stamps.get(key) !== stamp;
    this.stamps.set(key, stamp);
    return isNews;
  }
}

export const timeOf = (fields: Fields, name: string) => asNumber(asFields(fields.time)[name]) ?? 0;
