import { isCheckpoint } from "../../sessions/checkpoints.js";
import type { FoundLog, Roots } from "../../sessions/discovery.js";
import type { IndexFile } from "../../sessions/index/index-file.js";
import { findIndexedLogs } from "../../sessions/queries/sessions.js";
import { lastPromptTimes } from "../../sessions/queries/standings.js";
import type { Session } from "../../sessions/session.js";
import { Signs } from "../../sessions/signs.js";

/** Gives the index's sessions their present states. Only the logs of those that may be going on are opened. */
export class SessionStates {
  private readonly now = Date.now();
  private readonly candidates: Session[] = [];
  private readonly paths = new Set<string>();

  private constructor(
    private readonly signs: Signs,
    private readonly logs: FoundLog[],
  ) {}

  static async among(logs: FoundLog[], roots: Roots): Promise<SessionStates> {
    return new SessionStates(await Signs.under(roots), logs);
  }

  /** While the index is open. */
  want(index: IndexFile, sessions: Session[]): void {
    // A session's end in the index can be that of its last response, which a new prompt does not move.
    const mayBeActive = ({ id, path, end }: Session, time = 0) =>
      this.signs.mayBeActive(path, Math.max(end, time, this.signs.bySession.get(id)?.since ?? 0), this.now);
    const written = new Map(this.logs.map(({ path, modified }) => [path, modified]));
    const recent = sessions.filter(
      (session) =>
        !session.inArchiveOnly && mayBeActive(session, written.get(session.path)) && !isCheckpoint(session.path),
    );
    // Old logs that were just copied here are recent files too, and there can be thousands.
    const prompted = lastPromptTimes(index, recent);
    const candidates = recent.filter((session) => mayBeActive(session, prompted.get(session.row) ?? this.now));
    this.candidates.push(...candidates);
    const rows = candidates.map(({ row }) => row);
    for (const { path, copyOf } of rows.length > 0 ? findIndexedLogs(index, "session", rows) : [])
      if (!copyOf) this.paths.add(path);
  }

  /** Sets `liveState` of the sessions that were wanted. */
  async fill(): Promise<void> {
    if (this.candidates.length === 0) return;
    const { Survey } = await import("./survey.js");
    const logs = this.logs.filter(({ path }) => this.paths.has(path));
    const surveyed = await new Survey(this.signs).of(logs, this.now);
    const states = new Map(surveyed.flatMap(({ id, log, state }) => [id, log.path].map((key) => [key, state])));
    for (const session of this.candidates) session.liveState = states.get(session.path) ?? states.get(session.id);
  }
}
