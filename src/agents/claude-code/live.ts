// Claude Code keeps `sessions/<pid>.json` for each of its processes. It removes the file on exit, but not when killed.
import { basename, dirname, join } from "node:path";
import { isInOurNamespace, stillRuns } from "../../storage/processes.js";
import type { Sign } from "../../transcript/state.js";
import { asNumber, asText, type Fields } from "../../transcript/values.js";
import { namesIn, readSettings } from "../shared/folders.js";
import { type Live, says } from "../shared/live.js";
import { layout } from "./layout.js";

const STATUS_FOLDER = "sessions";
/** The files beside these hold keys. */
const STATUS_FILE = /^\d+\.json$/;
/** The earliest version that was seen to write them. */
const FIRST_VERSION = "2.1.358";

const WAITS_FOR = new Map([
  ["permission prompt", "approval"],
  ["input needed", "question"],
  ["dialog open", "a dialog is open"],
]);

/** By folder and name. A file is rewritten in place, so a read can find it empty. */
const lastRead = new Map<string, Map<string, Fields>>();

export const live: Live = {
  signFolders: (roots) =>
    roots.map((root) => join(basename(root) === "projects" ? dirname(root) : root, STATUS_FOLDER)),

  signsIn(folder) {
    const names = namesIn(folder).filter((name) => STATUS_FILE.test(name));
    const read = (name: string) => {
      const status = readSettings(join(folder, name), JSON.parse);
      return "pid" in status ? status : (lastRead.get(folder)?.get(name) ?? status);
    };
    const statuses = new Map(names.map((name) => [name, read(name)]));
    lastRead.set(folder, statuses);
    return [...statuses.values()].flatMap((status) => signOf(status) ?? []);
  },

  signFolderOf(log) {
    const home = layout.homeOf?.(log);
    return home && join(home, STATUS_FOLDER);
  },

  firstVersion: FIRST_VERSION,

  hooks: {
    file: "~/.claude/settings.json",
    advice: `From ${FIRST_VERSION} on it needs none of this, as it keeps its own status files.`,
    timeout: 5,
    events: {
      UserPromptSubmit: says("working"),
      PreToolUse: says("working"),
      PermissionRequest: says("waiting", "approval"),
      PostToolUse: says("working"),
      PostToolUseFailure: says("working"),
      Stop: says("done"),
      StopFailure: ({ error }) => ({ state: "failed", reason: asText(error) }),
      SessionEnd: says("gone", "it exited"),
    },
  },
};

function signOf(status: Fields): Sign | undefined {
  const [sessionId, pid, startedAt] = [asText(status.sessionId), asNumber(status.pid), asNumber(status.startedAt)];
  if (!sessionId || !pid || !Number.isSafeInteger(pid) || pid < 0) return undefined;
  const sign = { sessionId, cwd: asText(status.cwd), since: asNumber(status.statusUpdatedAt) ?? startedAt ?? 0 };
  // In a container that shares the folder, the number is another process's here.
  if (!isInOurNamespace(asText(status.pidDomain))) return { ...sign, ...stateIn(status) };
  if (stillRuns(pid, { time: startedAt, ticks: asNumber(status.procStart) }))
    return { ...sign, ...stateIn(status), isCurrent: true, isAlive: true, pid };
  return { ...sign, state: "gone", reason: "its process has ended", isCurrent: true };
}

function stateIn({ status, waitingFor }: Fields): Pick<Sign, "state" | "reason"> {
  const what = asText(waitingFor);
  if (status === "waiting") return { state: "waiting", reason: WAITS_FOR.get(what ?? "") ?? what };
  if (status === "busy") return { state: "working" };
  if (status === "shell") return { state: "done", reason: "a command still runs in the background" };
  return status === "idle" ? { state: "done" } : {};
}
