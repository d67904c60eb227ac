import { dirname, join } from "node:path";
import { Companions } from "../../sources/companions.js";
import { homeFolder } from "../../storage/folders.js";
import { asText, type Fields } from "../../transcript/values.js";
import type { Env, Layout } from "../shared/adapter.js";
import { foldersIn } from "../shared/folders.js";
import { readFields } from "../shared/json-file.js";

export const MESSAGES = "messages.jsonl";
const META = "meta.json";

/** `<prefix>_<day>_<time>_<start of the id>`. A subagent's prefix is its kind. */
const FOLDER = /_\d{8}_\d{6}_([\da-f]{8})$/;
const OF_SUBAGENT = /^(.*_\d{8}_\d{6}_[\da-f]{8})[/\\]agents[/\\][^/\\]+$/;

export const roots = (env: Env) =>
  (foldersIn(env.VIBE_HOME, env) ?? [join(homeFolder(env), ".vibe")]).map((home) => join(home, "logs", "session"));

const folderOf = (log: string) => (log.includes(MESSAGES) && FOLDER.test(dirname(log)) ? dirname(log) : undefined);

export const metaIn = (files: Companions | undefined, ...folder: string[]) => readFields(files, [...folder, META]);

/** The name of the folder of the session that this one goes on from, among those beside it. */
export function earlierFolder(files: Companions, { parent_session_id }: Fields): string | undefined {
  const id = asText(parent_session_id)?.slice(0, 8);
  return id && files.names([]).find((name) => FOLDER.exec(name)?.[1] === id);
}

const ignore = () => {};

export const layout: Layout = {
  wantedIn(folder) {
    if (folder.endsWith(".vibe")) return /^logs$/;
    return folder.at(-9) === "_" && FOLDER.test(folder) && hasSessionName(folder)
      ? /^(messages\.jsonl|agents)$/
      : undefined;
  },

  idOf: (log) => FOLDER.exec(folderOf(log) ?? "")?.[1],
  sidecarsOf: (log) => (folderOf(log) ? [join(dirname(log), META)] : undefined),

  parentOf(log) {
    const session = OF_SUBAGENT.exec(folderOf(log) ?? "")?.[1];
    return session ? { stem: join(session, "messages") } : undefined;
  },

  subagentsOf: (log) => (folderOf(log) ? [join(dirname(log), "agents")] : []),

  homeOf(log) {
    const folder = folderOf(log);
    return folder && dirname(OF_SUBAGENT.exec(folder)?.[1] ?? folder);
  },

  // Its totals go on from those of the session before it.
  filesWith(log, sessionId, home) {
    if (!sessionId || !folderOf(log)) return [];
    const files = new Companions(log, ignore, ignore);
    const earlier = earlierFolder(files.above(1), metaIn(files));
    return earlier ? [join(home, earlier, META)] : [];
  },
};

/** Other programs name folders by a time and an id too. */
const hasSessionName = (folder: string) => /[/\\](session_|session[/\\]|agents[/\\])[^/\\]+$/.test(folder);
