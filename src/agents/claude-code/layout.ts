import { basename, dirname, join, sep } from "node:path";
import { firstRecordIn } from "../../sources/companions.js";
import { stemOf } from "../../sources/log-names.js";
import { isFields } from "../../transcript/values.js";
import type { Layout } from "../shared/adapter.js";
import { namesIn } from "../shared/folders.js";
import { WORKTREES } from "./folders.js";

const IN_PROJECTS = /[/\\]projects[/\\][^/\\]+[/\\](?:[^/\\]+[/\\]subagents[/\\].+|[^/\\]+)$/;
const IN_SUBAGENTS = /[/\\][^/\\]+[/\\]subagents[/\\].+$/;

export const layout: Layout = {
  otherFiles: /\.meta\.json(\.gz)?$|^(history\.jsonl|sessions-index\.json)$/,
  otherFolders: ["tool-results", "file-history"],

  parentOf(log) {
    const inner = log.lastIndexOf(`${sep}subagents${sep}`);
    const nameStart = log.lastIndexOf(sep) + 1;
    const isSubagentLog = log.startsWith("agent-", nameStart);
    if (inner > 0 && (isSubagentLog || log.startsWith("journal.jsonl", nameStart)))
      return { stem: log.slice(0, inner) };
    return isSubagentLog ? { folder: log.slice(0, nameStart - 1) } : undefined;
  },

  projectOf(folder) {
    const start = folder.search(WORKTREES);
    return start > 0 ? folder.slice(0, start) : undefined;
  },

  subagentsOf: (log) => [stemOf(log), ...olderSubagents(log)],

  homeOf(log) {
    const start = (IN_PROJECTS.exec(log) ?? IN_SUBAGENTS.exec(log))?.index;
    return start === undefined ? undefined : log.slice(0, start) || "/";
  },

  filesWith: (log, sessionId, home) => [
    `${stemOf(log)}.meta.json`,
    ...[basename(stemOf(log)), sessionId ?? []]
      .flat()
      .flatMap((name) => [join(dirname(log), name), join(home, "file-history", name)]),
  ],
};

/** Older versions put all of a project's subagents beside its sessions, so only their records tell whose they are. */
function olderSubagents(log: string): string[] {
  const folder = dirname(log);
  const logs = namesIn(folder).flatMap((name) => (/^agent-.*\.jsonl/.test(name) ? join(folder, name) : []));
  const sessionId = logs.length > 0 && sessionIdIn(log);
  return sessionId ? logs.filter((each) => sessionIdIn(each) === sessionId) : [];
}

/** That of its first message, as the reader takes it. */
function sessionIdIn(log: string): unknown {
  try {
    return firstRecordIn(log, ({ message }) => isFields(message))?.sessionId;
  } catch {
    return undefined;
  }
}
