// The questions that `permissions audit --suggest` would remove, from the calls that the index has.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Advice } from "../insights/advice/advice.js";
import type { AdviceFacts, CallFact } from "../insights/advice/facts.js";
import { isRefusal } from "../insights/advice/failure-message.js";
import { code, inProject, largestFirst, projectName, sessionCount, someOf } from "../insights/advice/wording.js";
import { recordedCall } from "../runtime/audit/calls.js";
import { Judge } from "../runtime/audit/judge.js";
import { suggest } from "../runtime/audit/suggest.js";
import { PolicyError } from "../runtime/permissions/errors.js";
import { readProject } from "../runtime/permissions/project.js";
import { loadPolicy } from "../runtime/permissions/settings.js";
import { MAX_COMMAND_LENGTH } from "../sessions/index/call-facts.js";
import type { IndexFile } from "../sessions/index/index-file.js";
import { callsOpenToQuestion } from "../sessions/queries/advice-facts.js";
import type { Choice } from "../sessions/queries/choose.js";
import { plural } from "../text/format.js";
import { groupBy } from "../text/groups.js";
import type { CallStatus } from "../transcript/blocks.js";
import type { Action } from "../transcript/facts.js";

/** Judging a command takes long beside reading a row, and the latest show today's habits. */
const MAX_CALLS = 1000;
const MIN_QUESTIONS = 10;
/** A log does not tell the wait for an answer from the run after it. */
const SECONDS_PER_QUESTION = 5;

/** By the rules that hold today in the sessions' project, or in the chosen folder if that project is not here. */
export function permissionAdvice(
  index: IndexFile,
  choice: Choice,
  facts: AdviceFacts,
  warn: (message: string) => void,
): Advice[] {
  const { sessions } = facts;
  return [...groupBy(sessions, ([, { remedies }]) => remedies.addRules)].flatMap(([addRules, own]): Advice | [] => {
    if (!addRules) return [];
    // Rules go into one project's settings, so of several it takes the busiest.
    const [, rows] =
      largestFirst(
        groupBy(
          own.map(([row]) => row),
          (session) => projectName(facts, { session }),
        ),
      )[0] ?? [];
    const calls = callsOpenToQuestion(index, { ...choice, rows }, MAX_CALLS);
    const folder = [sessions.get(calls[0]?.session ?? -1)?.project, choice.project].find(isFolder) ?? ".";
    const judge = calls.length >= MIN_QUESTIONS && judgeIn(resolve(folder), warn);
    if (!judge) return [];
    // The end of a command that was cut could hold anything, and one that cannot run needs no rule.
    const whole = calls.filter(
      ({ command, failure }) => (command?.length ?? 0) < MAX_COMMAND_LENGTH && !isRefusal(failure ?? ""),
    );
    const judged = whole.map((call) => {
      const block = { id: "", turn: 0, name: call.tool, status: call.status as CallStatus, actions: actionsOf(call) };
      return judge.judge(recordedCall(block, "", sessions.get(call.session)?.cwd ?? resolve(folder)));
    });
    const { rules } = suggest(judged, judge);
    const allow = rules.map(({ rule }) => rule);
    const ask = [...new Set(rules.flatMap(({ guards }) => guards))];
    const { judge: judgeWithRules } = judge.adding(allow, ask);
    const saved = whole.filter((_, at) => {
      const before = judged[at];
      return allow.length > 0 && before?.decision === "ask" && judgeWithRules(before.call).decision === "allow";
    });
    if (saved.length < MIN_QUESTIONS || sessionCount(saved) < 2) return [];
    return {
      kind: "permissions",
      title: `${plural(saved.length, "call")} would ask for permission under today's rules, and not with ${someOf(
        allow.map((rule) => code(rule)),
        2,
      )}`,
      fix: addRules({ allow, ask: ask.length > 0 ? ask : undefined }),
      occasions: saved.map((call) => ({
        ...call,
        text: code(inProject(facts, call, call.command ?? call.target ?? call.tool)),
        ms: SECONDS_PER_QUESTION * 1000,
      })),
    };
  });
}

function isFolder(path: string | undefined): boolean {
  try {
    return path !== undefined && statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function judgeIn(folder: string, warn: (message: string) => void): Judge | undefined {
  try {
    // The agent follows the project's rules whether or not toolreel trusts them, and nothing is run by them here.
    const settings = readProject(folder, process.env).settings.map(({ path }) => path);
    return new Judge(loadPolicy({ cwd: folder, settings: settings.reverse() }).policyOptions);
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    warn(`there is no advice on permissions, because ${error.message}`);
    return undefined;
  }
}

function actionsOf({ action, command, target }: CallFact): Action[] {
  if (command !== null) return [{ type: "shell", command, isPowerShell: action === "powershell" || undefined }];
  if (target === null) return [];
  return action === "write"
    ? [{ type: action, path: target }]
    : action === "fetch"
      ? [{ type: action, url: target }]
      : [];
}
