import { dirname } from "node:path";
import { Companions } from "../companions.js";

const ignore = () => {};

/** Gemini CLI logs only a hash of its folder. Newer versions name it in a file above their chats. */
export function folderNamedAbove(log: string): string | undefined {
  return new Companions(dirname(log), ignore, ignore).readText([".project_root"])?.trim() || undefined;
}
