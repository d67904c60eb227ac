import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

export function homeFolder(env: NodeJS.ProcessEnv = process.env): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

/** Where our user data goes. It may not exist yet. */
export function dataFolder(env: NodeJS.ProcessEnv = process.env): string {
  if (env.TOOLREEL_HOME) return resolve(env.TOOLREEL_HOME);
  // The XDG specification says to ignore a relative path.
  const { XDG_DATA_HOME: shared = "" } = env;
  return join(isAbsolute(shared) ? shared : join(homeFolder(env), ".local", "share"), "toolreel");
}
