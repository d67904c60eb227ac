import { sep } from "node:path";
import type { Place } from "../../insights/report.js";
import type { ToolCallBlock } from "../../transcript/blocks.js";
import type { Action } from "../../transcript/facts.js";
import { asFields, type Fields } from "../../transcript/values.js";
import { familyOf } from "../permissions/tool-names.js";
import type { Effect, PermissionRequest } from "../permissions/types.js";

/** A call from a log, in the terms of a policy. */
export interface RecordedCall extends Place {
  session: string;
  /** The folder that its session started in. */
  project: string;
  request: PermissionRequest;
  /** The user, a rule or a hook turned it down at the time. */
  wasRefused: boolean;
}

/** The names that rules know other agents' tools by. */
const RULE_NAMES = { shell: "Bash", read: "Read", search: "Read", write: "Edit", fetch: "WebFetch", agent: "Agent" };

const MAX_FIELD_LENGTH = 200;

/** A Windows path as Git Bash has it, so that it is absolute here too. */
function localPath(path: string): string {
  if (sep !== "/" || !/^[a-z]:[\\/]/i.test(path)) return path;
  return `/${path.charAt(0).toLowerCase()}${path.slice(2).replaceAll("\\", "/")}`;
}

export function recordedCall(
  call: Pick<ToolCallBlock, "id" | "name" | "turn" | "status" | "actions" | "cwd"> & { input?: unknown },
  session: string,
  folder: string,
): RecordedCall {
  const { name, turn, id: blockId } = call;
  // That a call goes to a skill or a server says nothing of what it may do there.
  const known = (call.actions ?? []).filter(({ type }) => type !== "skill" && type !== "mcp");
  const actions = known.map(
    (action): Action => (action.type === "shell" && action.isResumed ? { type: "internal" } : action),
  );
  const effects = actions.flatMap(effectsOf);
  const [first] = actions;
  const isPowerShell = first?.type === "shell" && first.isPowerShell;
  const alias = first && first.type in RULE_NAMES && !isPowerShell && RULE_NAMES[first.type as keyof typeof RULE_NAMES];
  const own = first?.type === "shell" ? first.cwd : undefined;
  const start = localPath(call.cwd ?? folder);
  const cwd = own === undefined ? start : /^([a-z]:)?[\\/]/i.test(own) ? localPath(own) : `${start}/${own}`;
  const readOnly =
    actions.length > 0 && actions.every(({ type }) => type !== "shell" && type !== "write" && type !== "fetch");
  return {
    session,
    turn,
    blockId,
    project: localPath(folder),
    request: {
      names: alias && alias !== familyOf(name) ? [name, alias] : [name],
      effects,
      readOnly,
      cwd,
      input: shortFields(call.input),
    },
    wasRefused: call.status === "denied",
  };
}

/** Enough for rules on inputs, without keeping every file's content in memory. */
function shortFields(input: unknown): Fields {
  const fields: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(asFields(input))) {
    if (typeof value === "string" ? value.length <= MAX_FIELD_LENGTH : typeof value !== "object") fields[name] = value;
  }
  return fields;
}

/** A command that nobody ran, to try on a policy. */
export function imaginedCall(command: string, cwd: string): RecordedCall {
  const request = { names: ["Bash"], effects: [{ type: "shell", command } as const], readOnly: false, cwd };
  return { session: "", turn: 0, blockId: "", project: cwd, request, wasRefused: false };
}

export const runsShell = ({ request }: RecordedCall) => request.effects.some(({ type }) => type === "shell");

/** What a reason is about. One Codex script can both run commands and change files. */
export function effectBehind({ request: { effects } }: RecordedCall, subject: string): Effect | undefined {
  if (effects.length < 2) return effects[0];
  const named = effects.find((effect) => "path" in effect && effect.path === subject);
  return named ?? effects.find(({ type }) => type === "shell") ?? effects[0];
}

function effectsOf(action: Action): Effect[] {
  switch (action.type) {
    case "shell":
      // The policy reads only Bash, so PowerShell goes by its tool's name.
      return action.isPowerShell ? [] : [{ type: "shell", command: action.command }];
    case "read":
    case "search":
    case "write":
      return [{ type: action.type === "write" ? "write" : "read", path: localPath(action.path) }];
    case "fetch":
    case "agent":
      return [action];
    default:
      return [];
  }
}
