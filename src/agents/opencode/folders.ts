import { join, resolve } from "node:path";
import type { Env, Layout } from "../shared/adapter.js";
import { namesIn, xdgData } from "../shared/folders.js";
import { DATABASE_NAME } from "./stores/database.js";

/** The stores themselves, since their folder also holds logins. */
export function storesIn(env: Env): string[] {
  const folder = join(xdgData(env), "opencode");
  return [...databasesIn(folder, "opencode.db", env.OPENCODE_DB, DATABASE_NAME), resolve(folder, "storage")];
}

/** The usual one, the one that a variable has chosen, and those of other release channels. */
export function databasesIn(folder: string, usual: string, chosen: string | undefined, anyName: RegExp): string[] {
  const names = [
    usual,
    ...(chosen && chosen !== ":memory:" ? [chosen] : []),
    ...namesIn(folder).filter((name) => anyName.test(name)),
  ];
  return [...new Set(names.map((name) => resolve(folder, name)))];
}

export const layout: Layout = {
  otherFiles: /^(auth|auth-v2|mcp-auth|account|opencode)\.json$/,
  // `session_share` holds the secrets of shared sessions.
  otherFolders: ["tool-output", "session_diff", "session_share"],
};
