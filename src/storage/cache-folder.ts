import { isAbsolute, join, resolve } from "node:path";
import { homeFolder } from "./folders.js";

/** Where files go that may be deleted at any time. It may not exist yet. */
export function cacheFolder(env: NodeJS.ProcessEnv = process.env): string {
  if (env.TOOLREEL_HOME) return resolve(env.TOOLREEL_HOME, "cache");
  const { XDG_CACHE_HOME: shared = "" } = env;
  return join(isAbsolute(shared) ? shared : join(homeFolder(env), ".cache"), "toolreel");
}
