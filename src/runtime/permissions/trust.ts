import { createHash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dataFolder } from "../../storage/folders.js";
import { writePrivateFile } from "../../storage/private-file.js";
import { PolicyError } from "./errors.js";
import { readJsonObject } from "./json-file.js";
import type { Settings } from "./settings-file.js";
import type { Hook } from "./types.js";

const VERSION = 1;

export const trustFolder = (env: NodeJS.ProcessEnv): string => join(dataFolder(env), "trust");

/** A file for each project, so that two commands at once cannot lose each other's record. */
const recordPath = (root: string, env: NodeJS.ProcessEnv) =>
  join(trustFolder(env), `${createHash("sha256").update(root).digest("hex")}.json`);

/**
 * The settings without those of their grants that `keeps` refuses. A grant is an entry that can loosen the policy or
 * run code. Trust is in these, one by one, so that what a later commit adds does not inherit it.
 */
export function filterGrants(settings: Settings, keeps: (grant: string) => boolean): Settings {
  const { defaultMode, disableAllHooks } = settings;
  return {
    ...settings,
    allow: settings.allow.filter((rule) => keeps(`allow ${rule}`)),
    additionalDirectories: settings.additionalDirectories.filter((folder) => keeps(`folder ${folder}`)),
    hooks: settings.hooks.flatMap((hook) => {
      const { event, matcher, condition, command } = hook;
      const when = `${JSON.stringify(matcher)}${condition ? ` if ${JSON.stringify(condition)}` : ""}`;
      if (hook.whyNotRun || keeps(`hook ${event} ${when}: ${command}`)) return hook;
      return standInFor(hook, "a hook of the project guards it, and is not trusted");
    }),
    // A variable such as PATH or NODE_OPTIONS runs code, and any other may switch a guard off.
    env: Object.fromEntries(Object.entries(settings.env).filter(([name, value]) => keeps(`env ${name}=${value}`))),
    defaultMode: defaultMode === "plan" || (defaultMode && keeps(`mode ${defaultMode}`)) ? defaultMode : undefined,
    disableAllHooks:
      disableAllHooks !== undefined && keeps(`disableAllHooks ${disableAllHooks}`) ? disableAllHooks : undefined,
  };
}

/** A guard that cannot have its say leaves the decision to the user. */
export function standInFor<Given extends Hook>(hook: Given, whyNotRun: string): Given[] {
  return hook.event === "PreToolUse" ? [{ ...hook, command: "", whyNotRun }] : [];
}

export function grantsOf(all: readonly Settings[]): string[] {
  const grants = new Set<string>();
  for (const settings of all) filterGrants(settings, (grant) => Boolean(grants.add(grant)));
  return [...grants];
}

/** Undefined for a project that was never trusted. */
export function trustedGrants(root: string, env: NodeJS.ProcessEnv): Set<string> | undefined {
  const path = recordPath(root, env);
  const record = readJsonObject(path);
  if (!record) return undefined;
  const { version, grants } = record;
  if (typeof version === "number" && version > VERSION) {
    throw new PolicyError(`${path} was written by a newer toolreel. Upgrade, or run: toolreel permissions trust`);
  }
  if (version !== VERSION || !Array.isArray(grants) || !grants.every((grant) => typeof grant === "string")) {
    throw new PolicyError(`${path} is damaged. To write it anew, run: toolreel permissions trust`);
  }
  return new Set(grants);
}

export function saveTrust(root: string, grants: readonly string[], env: NodeJS.ProcessEnv): void {
  const record = { version: VERSION, project: root, trustedAt: new Date().toISOString(), grants };
  changeRecord(recordPath(root, env), (path) => writePrivateFile(path, `${JSON.stringify(record, undefined, 2)}\n`));
}

/** Whether there was any trust to revoke. */
export function revokeTrust(root: string, env: NodeJS.ProcessEnv): boolean {
  const path = recordPath(root, env);
  const existed = existsSync(path);
  changeRecord(path, () => rmSync(path, { force: true }));
  return existed;
}

function changeRecord(path: string, change: (path: string) => void): void {
  try {
    change(path);
  } catch (error) {
    throw new PolicyError(`cannot change ${path}: ${(error as Error).message}. TOOLREEL_HOME can name another folder.`);
  }
}
