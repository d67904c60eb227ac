import { existingFolder, projectRoot, readProject } from "../../../runtime/permissions/project.js";
import { checkRules } from "../../../runtime/permissions/settings.js";
import { grantsOf, revokeTrust, saveTrust } from "../../../runtime/permissions/trust.js";
import { jsonLine } from "../../../text/json.js";
import { print } from "../output.js";
import type { TrustOptions } from "./flags.js";
import { visible } from "./visible.js";

interface Result {
  project: string;
  /** Whether this command recorded trust. */
  trusted: boolean;
  grants: string[];
  summary: string;
}

export function trust(options: TrustOptions): void {
  const cwd = existingFolder(options.cwd ?? ".");
  const { summary, ...result } = options.revoke ? revoke(cwd) : grant(cwd, !options.dryRun);
  const lines = [summary, ...result.grants.map((entry) => `  ${entry}`)];
  print(options.json ? jsonLine(result) : `${lines.map(visible).join("\n")}\n`);
}

function grant(cwd: string, saves: boolean): Result {
  const project = readProject(cwd, process.env);
  checkRules(project);
  const grants = grantsOf(project.settings);
  if (saves) saveTrust(project.root, grants, process.env);
  const summary =
    grants.length === 0
      ? `${project.root} has no settings that need trust. Any that it gains will need this command again.`
      : `${saves ? "Trusted" : "Would trust"} in ${project.root}:`;
  return { project: project.root, trusted: saves, grants, summary };
}

/** Reads no settings, so that it works when they are malformed. */
function revoke(cwd: string): Result {
  const project = projectRoot(cwd, process.env);
  const summary = `${project} ${revokeTrust(project, process.env) ? "is no longer trusted" : "was not trusted"}.`;
  return { project, trusted: false, grants: [], summary };
}
