import { distanceFromProject } from "../../../history/project.js";
import { HistoryThread } from "../../../history/thread.js";
import type { Snippet } from "../../../sessions/search/snippet.js";
import { ExplainedError } from "../../../text/explained-error.js";
import type { LiveState } from "../../../transcript/state.js";

const MAX_FOUND = 200;

export interface ListedSession {
  id: string;
  agent?: string;
  title: string;
  cwd?: string;
  path: string;
  /** In milliseconds since 1970. */
  modified: number;
  isInProject: boolean;
  liveState?: LiveState;
}

/** A session's best hit. */
export interface Found {
  /** Of the session. */
  path: string;
  /** The log that has the block, which may be a subagent's own. */
  viewPath: string;
  blockId: string;
  snippet: Snippet;
}

/** What the picker asks of the history. */
export class Catalog {
  private readonly history: HistoryThread;

  constructor(roots: string[] | undefined) {
    this.history = new HistoryThread({ roots });
  }

  async sessions(warn: (warning: string) => void): Promise<ListedSession[]> {
    const { sessions, whereWeLooked } = await this.history.ask("list", [], { warn });
    if (whereWeLooked) throw new ExplainedError(`no sessions found. ${whereWeLooked}`);
    const distanceOf = distanceFromProject(process.cwd());
    return sessions.map(({ id, agent, title, cwd, cwdHash, path, end, liveState }) => {
      const isInProject = Number.isFinite(distanceOf({ cwd, cwdHash }));
      return { id, agent, title, cwd, path, modified: end, isInProject, liveState };
    });
  }

  /** The best first. */
  async search(words: string): Promise<Found[]> {
    const { groups } = await this.history.ask("search", [words, { limit: MAX_FOUND, perSession: 1 }]);
    return groups.flatMap(({ session: { path }, hits }) =>
      hits.map(({ viewPath, blockId, snippet }) => ({ path, viewPath, blockId, snippet })),
    );
  }

  close(): Promise<void> {
    return this.history.close();
  }
}
