// Reads the records of `sources/family-store.ts`: a session's own, with its subagents' among them.
import { asFields, asFieldsList, asText, type Fields } from "../../transcript/values.js";
import type { Writer } from "./writer.js";

/** Reads one session's messages. */
export interface Member {
  /** Comes before the messages, and again whenever the session's row or its usage has changed. */
  describe(session: Fields, usage: Fields[]): void;
  read(message: Fields): void;
  end(): void;
}

/** A brief is looked for in only so many of the latest calls. */
const RECENT_CALLS = 50;

/** The calls of one session that start subagents. No log says which call started which. */
export class Delegations {
  private readonly calls: { id: string; tasks: string[] }[] = [];
  private readonly running = new Set<string>();

  started(id: string, tasks: string[]): void {
    this.calls.push({ id, tasks });
    this.running.add(id);
  }

  ended(id: string): void {
    this.running.delete(id);
  }

  /** The call that gave this task, or else the one that is running. */
  callFor(brief: string): string | undefined {
    const recent = this.calls.slice(-RECENT_CALLS);
    const asking = recent.findLast(({ tasks }) => tasks.some((task) => brief.includes(task)));
    return (asking ?? recent.findLast(({ id }) => this.running.has(id)))?.id;
  }
}

interface Place {
  writer: Writer;
  delegations: Delegations;
  member: Member;
}

export class SessionWithSubagents {
  private readonly own: Place;
  private readonly subagents = new Map<unknown, Place>();
  /** The records of the subagents that have said nothing yet. */
  private readonly announced = new Map<unknown, Fields>();

  constructor(
    writer: Writer,
    private readonly createMember: (writer: Writer, delegations: Delegations) => Member,
    private readonly textOf: (message: Fields) => string,
  ) {
    this.own = this.placeFor(writer);
  }

  readSession(record: Fields): void {
    const session = asFields(record.session);
    const place = record.parentId === undefined ? this.own : this.subagents.get(session.id);
    if (place) place.member.describe(session, asFieldsList(record.usage));
    else this.announced.set(session.id, record);
  }

  readMessage(sessionId: unknown, message: Fields): void {
    const record = this.announced.get(sessionId);
    if (record) {
      this.announced.delete(sessionId);
      const { writer, delegations } = this.subagents.get(record.parentId) ?? this.own;
      const parentId = delegations.callFor(this.textOf(message)) ?? holderIn(writer, asFields(record.session));
      this.subagents.set(sessionId, this.placeFor(writer.below(parentId)));
      this.readSession(record);
    }
    (this.subagents.get(sessionId) ?? this.own).member.read(message);
  }

  end(): void {
    for (const { member } of [this.own, ...this.subagents.values()]) member.end();
  }

  private placeFor(writer: Writer): Place {
    const delegations = new Delegations();
    return { writer, delegations, member: this.createMember(writer, delegations) };
  }
}

function holderIn(writer: Writer, session: Fields): string {
  const id = asText(session.id) ?? "subagent";
  writer.block({ kind: "subagent", id, title: asText(session.title) ?? asText(session.name) ?? id });
  return id;
}
