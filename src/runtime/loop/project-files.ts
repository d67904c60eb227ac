import { dirname } from "node:path";
import { readTextFile } from "../../storage/text-file.js";
import { readFilter } from "../permissions/decide.js";
import { isWithin } from "../permissions/paths.js";
import type { Policy } from "../permissions/policy.js";
import { resolvePath } from "../permissions/resolve-path.js";
import { AgentError } from "./errors.js";

const MAX_LENGTH = 200_000;

/**
 * A file of the project that goes to the model unasked. Nothing if it is missing. A cloned repository could link it
 * to a private file, so it must lie in the project and be open to Read.
 */
export function readProjectFile(path: string, policy: Policy, warn: (message: string) => void): string | undefined {
  const target = resolvePath(path);
  if (!isWithin(resolvePath(policy.projectRoot), target)) {
    warn(`${path} is not used: it leads outside the project`);
    return undefined;
  }
  const text = readInstructions(path);
  const mayRead = readFilter(policy, resolvePath) ?? (() => true);
  if (text === undefined || (mayRead(path) && mayRead(target))) return text;
  warn(`${path} is not used: a Read rule covers it`);
  return undefined;
}

export function readInstructions(path: string): string | undefined {
  try {
    const text = readTextFile(path);
    if (text && text.length > MAX_LENGTH) throw new Error("it is over 200,000 characters");
    return text?.replaceAll("\r\n", "\n");
  } catch (error) {
    throw new AgentError(`cannot use ${path}: ${(error as Error).message}.`);
  }
}

/** From the project's root down to the working folder. */
export function projectFolders({ cwd, projectRoot }: Policy): string[] {
  const folders = [cwd];
  for (let folder = cwd; folder !== projectRoot && folder !== dirname(folder); folders.unshift(folder))
    folder = dirname(folder);
  return folders[0] === projectRoot ? folders : [cwd];
}
