// A file of blocks may have been edited, and a plugin may emit anything. So each field that a view relies on is made to have its type.
import type { Block } from "../../transcript/blocks.js";
import type { Action } from "../../transcript/facts.js";
import { asFields, asFieldsList, asList, asNumber, type Fields, isFields } from "../../transcript/values.js";

type Coerce = (value: unknown) => unknown;
export type Shape = Record<string, Coerce>;

/** Fields that the shape does not name stay as they are, for blocks of later versions. */
export function shaped(record: Fields, shape: Shape): Record<string, unknown> {
  const fields = { ...record };
  for (const [name, coerce] of Object.entries(shape)) {
    const value = coerce(record[name]);
    if (value === undefined) delete fields[name];
    else fields[name] = value;
  }
  return fields;
}

const maybeText: Coerce = (value) => (typeof value === "string" ? value : undefined);
const text: Coerce = (value) => maybeText(value) ?? "";
const count: Coerce = (value) => asNumber(value) ?? 0;
const flag: Coerce = (value) => value === true || undefined;
const texts: Coerce = (value) => asList(value).map(text);
const pairs: Coerce = (value) => asList(value).map((pair) => [text(asList(pair)[0]), text(asList(pair)[1])]);
const oneOf =
  (...words: unknown[]): Coerce =>
  (value) =>
    words.includes(value) ? value : words[0];
const listOf =
  (shape: Shape): Coerce =>
  (value) =>
    Array.isArray(value) ? asFieldsList(value).map((each) => shaped(each, shape)) : undefined;
const fieldsOf =
  (shape: Shape): Coerce =>
  (value) =>
    isFields(value) ? shaped(value, shape) : undefined;
const all = (coerce: Coerce, ...names: string[]): Shape => Object.fromEntries(names.map((name) => [name, coerce]));

const maybeFlag: Coerce = (value) => (typeof value === "boolean" ? value : undefined);
const fidelity = oneOf(undefined, "line-ends", "last-line-end", "dedented", "decoded", "gaps");
const ACTIONS: Record<Action["type"], Shape> = {
  shell: {
    command: text,
    cwd: maybeText,
    isPowerShell: flag,
    keepsLineEnds: flag,
    isUncertain: flag,
    exitCode: asNumber,
  },
  read: { path: text },
  search: { path: text },
  write: { path: text },
  fetch: { url: text },
  agent: { name: text },
  skill: { name: text },
  mcp: { server: text },
  question: {},
  internal: {
    todos: listOf({ ...all(maybeText, "id", "text"), status: oneOf(undefined, "pending", "in_progress", "done") }),
  },
};
export const actions: Coerce = (value) => {
  const known = asFieldsList(value).filter(({ type }) => typeof type === "string" && Object.hasOwn(ACTIONS, type));
  // An empty list says that the call never ran, so its input must not speak for it.
  return known.length > 0 || (Array.isArray(value) && value.length === 0)
    ? known.map((each) => shaped(each, ACTIONS[each.type as Action["type"]]))
    : undefined;
};
const replacements = listOf({
  ...all(text, "old", "new"),
  all: maybeFlag,
  appends: maybeFlag,
  lines: fieldsOf({ anchor: maybeText, atEnd: maybeFlag }),
});
const images = listOf(all(maybeText, "mediaType", "data"));
const sections = listOf({ tag: text, ...all(maybeText, "text", "replaces", "diff") });
const estimates = (value: unknown) => {
  const { system, tools, conversation, results } = asFields(value);
  return { system: count(system), tools: count(tools), conversation: count(conversation), results: count(results) };
};

const endedTask = (value: unknown) => {
  const { taskId, exitCode } = asFields(value);
  return typeof taskId === "string" && typeof exitCode === "number" ? { taskId, exitCode } : undefined;
};

const checks = listOf({
  kind: oneOf("test", "lint", "build"),
  command: text,
  ...all(maybeText, "cwd", "runs", "callId"),
  outcome: oneOf("unknown", "passed", "failed"),
  source: oneOf("inferred", "recorded"),
  lines: texts,
  isOfOtherCode: flag,
});

export const COMMON: Shape = { ...all(maybeText, "id", "parentId", "responseId", "time"), conversation: asNumber };

const ENDINGS = ["ok", "error", "denied", "cancelled", "unanswered"];
export const CALL_STATUSES = [...ENDINGS, "running"];

export const OUTCOME: Shape = {
  status: oneOf(...ENDINGS),
  result: text,
  ...all(maybeText, "output", "endTime", "taskId"),
  endedTask,
  ...all(flag, "truncated", "inBackground", "exitUnknown"),
  ...all(asNumber, "exitCode", "shownLength"),
  actions,
  checks,
  reads: listOf({ path: text, text, firstLine: count, reachesEnd: (value) => value === true, fidelity }),
  images,
  changes: listOf({
    path: text,
    action: oneOf("update", "create", "delete"),
    ...all(maybeText, "diff", "content", "movedTo", "before", "after"),
    ...all(flag, "byShell", "mayHaveExisted"),
    replacements,
    fidelity,
  }),
  answers: listOf(all(text, "question", "answer")),
};

export const KINDS: Record<Block["kind"], Shape> = {
  prompt: { text, images, queued: flag },
  command: { text },
  command_output: { text, failed: flag },
  text: { text },
  thinking: { text },
  tool_call: { id: text, name: text, ...all(maybeText, "agent", "progress", "cwd"), delegates: flag },
  tool_result: { callId: text, ...OUTCOME },
  subagent: { title: text },
  brief: { text },
  context: { source: text, text, skill: maybeText },
  notice: { level: oneOf("info", "warning", "error"), text, ...all(maybeText, "detail", "callId"), endedTask, checks },
  api_error: { text },
  interrupt: {},
  compaction: { trigger: maybeText, tokensBefore: asNumber, partial: flag },
  rewind: { targetId: maybeText },
  turn_end: { durationMs: count },
  system_prompt: { sections: (value) => sections(value) ?? [], removed: (value) => (value ? texts(value) : undefined) },
  tool_list: all(texts, "added", "removed", "changed"),
  request: {
    ...all(maybeText, "method", "url", "model", "cut"),
    ...all(asNumber, "status", "firstTokenMs", "durationMs", "retries"),
    incidental: flag,
    divergence: fieldsOf({ part: oneOf("messages", "model", "tools", "system"), where: text, diff: text }),
  },
  budget: { estimated: estimates, inputTokens: asNumber },
  headers: all(pairs, "request", "response"),
};

const amount: Coerce = (value) => Math.max(0, asNumber(value) ?? 0);
const amounts: Coerce = (value) =>
  isFields(value) ? Object.fromEntries(Object.entries(value).map(([name, each]) => [name, amount(each)])) : undefined;
const TOKENS: Shape = {
  ...all(count, "inputTokens", "outputTokens", "cacheWriteTokens", "cacheReadTokens"),
  cacheWriteHourTokens: asNumber,
};

export const SESSION: Shape = {
  ...all(maybeText, "agent", "id", "title", "cwd", "cwdHash", "parentId", "created", "version", "branch", "commit"),
  subagentType: maybeText,
  recordedCosts: listOf({ ...TOKENS, model: text, cost: amount }),
};

export const USAGE: Shape = {
  id: text,
  ...TOKENS,
  ...all(maybeText, "responseId", "parentId", "model", "time", "branch", "speed", "serviceTier", "region"),
  subagentType: maybeText,
  serverTools: amounts,
  recordedCost: asNumber,
  lacksInput: flag,
  sum: fieldsOf(all(asNumber, "shortestInput", "longestInput")),
  cacheMiss: fieldsOf({ reason: text, tokens: asNumber }),
};

/** A finished call's fields, as those that it started with and those of its outcome. */
export function splitCall(call: Fields): [start: Fields, outcome: Fields] {
  const part = (isOfOutcome: boolean) =>
    Object.fromEntries(Object.entries(call).filter(([field]) => Object.hasOwn(OUTCOME, field) === isOfOutcome));
  return [part(false), part(true)];
}
