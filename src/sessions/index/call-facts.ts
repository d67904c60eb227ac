// The columns of `calls` and `changes` that come from what a call asked for and how it ended.
import { failureMessage } from "../../insights/advice/failure-message.js";
import { commitsBy } from "../../shell/commits.js";
import { resolveIn } from "../../text/paths.js";
import type { Outcome } from "../../transcript/blocks.js";
import { changedFiles } from "../../transcript/changed-files.js";
import type { BlockDraft } from "../../transcript/events.js";
import type { Action } from "../../transcript/facts.js";
import type { FactRow } from "./schema.js";

export type CallDraft = BlockDraft & { kind: "tool_call" };

/** A longer one is a script or a file's text, which search has whole. */
export const MAX_COMMAND_LENGTH = 2000;

/** An agent without a tool for reading does it so. */
const PRINTS_A_FILE = /^(?:cat|nl -ba|sed -n '?\d+,\d+p'?) ([\w./][\w./@+-]*)(?: \| sed -n '[\d,;p ]+')?$/;

export function outcomeColumns(call: CallDraft, outcome?: Outcome): Partial<FactRow<"calls">> {
  const actions = outcome?.actions ?? call.actions ?? [];
  const command = actions.flatMap((action) => (action.type === "shell" ? action.command : [])).join("\n");
  const [first] = actions;
  const commits = outcome ? commitsBy(call, outcome) : [];
  return {
    action: first?.type === "shell" && first.isPowerShell ? "powershell" : first?.type,
    target: first && targetOf(first, call.cwd)?.slice(0, MAX_COMMAND_LENGTH),
    failure: outcome && failureMessage(outcome, command, call.cwd),
    command: command.slice(0, MAX_COMMAND_LENGTH) || undefined,
    mcp_server: actions.find((action) => action.type === "mcp")?.server,
    exit_code: outcome?.exitCode,
    is_exit_unknown: outcome?.exitUnknown ? 1 : undefined,
    output_bytes: outcome && Buffer.byteLength(outcome.result),
    made_commit: commits.findLast(({ hash }) => hash)?.hash,
    commit_subject: commits.at(-1)?.subject?.slice(0, MAX_COMMAND_LENGTH),
  };
}

function targetOf(action: Action, cwd: string | undefined): string | undefined {
  if ("path" in action) return resolveIn(cwd, action.path);
  if (action.type === "shell") {
    const path = PRINTS_A_FILE.exec(action.command)?.[1];
    return path && resolveIn(resolveIn(cwd, action.cwd ?? "."), path);
  }
  return "url" in action ? action.url : "name" in action ? action.name : undefined;
}

export function changeRows(call: CallDraft, outcome: Outcome): Omit<FactRow<"changes">, "key">[] {
  return changedFiles(call, outcome).map(({ path, action, movedTo, added, removed }) => ({
    path: resolveIn(call.cwd, path),
    action,
    moved_to: movedTo && resolveIn(call.cwd, movedTo),
    added_lines: added,
    removed_lines: removed,
  }));
}
