import { groupBy } from "../../text/groups.js";
import type { Block } from "../../transcript/blocks.js";
import { lastingId, type ResponseUsage } from "../../transcript/usage.js";
import { type Exported, turnFinder } from "../exported.js";
import { Conventions, countsOf, type Operation } from "./conventions.js";
import { added, hashedId, type LogTotal, type Span } from "./span.js";

/** The same on every machine and as the log grows. A fork can share its parent's id, but then it is the same conversation. */
export function traceIdOf({ session, blocks: [first] }: Exported): string {
  return hashedId(`${session.agent} ${session.id ?? `${first?.id} ${first?.time}`}`, 16);
}

export function totalOf(whole: Exported): LogTotal {
  const [first] = whole.blocks;
  const id = hashedId(`log ${traceIdOf(whole)} ${first?.id} ${first?.time}`);
  return { id, counts: whole.usage.map(countsOf).reduce(added, {}) };
}

function timeOf(text: string | undefined): number | undefined {
  const time = Date.parse(text ?? "");
  return time > 0 && time < Date.UTC(2500, 0) ? time : undefined;
}

/** A turn's own blocks, or a subagent's. */
const agentKey = (parentId: string | undefined, turn: number | undefined) =>
  parentId === undefined ? `turn ${turn}` : `subagent ${parentId}`;

/** A session as one trace: session, turns, and in each its responses and calls. Nothing if the log has no times. */
export function traceOf(exported: Exported, traceId: string, withContent: boolean): Span[] {
  const { session, blocks, usage } = exported;
  const conventions = new Conventions(session, withContent);
  const clock = clockOf(blocks);
  if (!clock) return [];
  const spans = new Map<string, Span>();
  const parents = new Map<Span, Span>();
  const idOf = (key: string) => hashedId(`${traceId} ${key}`);
  const add = (key: string, parent: Span | undefined, operation: Operation, start: number, end = start) => {
    const times = { start: Math.round(start), end: Math.round(Math.max(start, end)) };
    const span: Span = { ...operation, traceId, spanId: idOf(key), parentSpanId: parent?.spanId, ...times };
    spans.set(key, span);
    if (parent) parents.set(span, parent);
    return span;
  };

  const timeAt = (block: Block | undefined) => clock[block?.index ?? 0] as Moment;
  const root = add("session", undefined, conventions.session(), timeAt(blocks[0]).at);
  const agents = groupBy(blocks, ({ parentId, turn }) => agentKey(parentId, turn));
  const calls = new Map<string | undefined, Span>();
  for (const block of blocks) {
    const key = agentKey(block.parentId, block.turn);
    const { at } = timeAt(block);
    const isSubagent = block.parentId !== undefined;
    const parent = isSubagent ? (calls.get(block.parentId) ?? spans.get(agentKey(undefined, block.turn))) : root;
    const agent = spans.get(key) ?? add(key, parent ?? root, conventions.agent(agents.get(key) ?? [], isSubagent), at);
    // What the agent notes while it waits for the user is no part of the turn's work.
    if (block.kind !== "context" && block.kind !== "notice") agent.end = Math.max(agent.end, at);
    if (block.kind !== "tool_call") continue;
    // Some local models give every call the same id.
    const callKey = `call ${block.id}${calls.has(block.id) ? ` ${block.index}` : ""}`;
    calls.set(block.id, add(callKey, agent, conventions.tool(block), at, timeOf(block.endTime)));
  }

  const responses = groupBy(blocks, ({ responseId }) => responseId);
  const turnOf = turnFinder(blocks);
  const addChat = (id: string, own: Block[], used?: ResponseUsage) => {
    const request = own.find((block) => block.kind === "request");
    const [first] = own;
    const agent = spans.get(agentKey(first?.parentId ?? used?.parentId, first?.turn ?? (used && turnOf(used)))) ?? root;
    const end = first ? timeAt(own.at(-1)).at : (timeOf(used?.time) ?? agent.end);
    const start = request?.durationMs === undefined ? (first ? timeAt(first).since : end) : end - request.durationMs;
    return add(`chat ${id}`, agent, conventions.chat(own, used, request), Math.max(start, 0), end);
  };
  const counted = new Set<string>();
  for (const used of usage) {
    const id = used.responseId ?? used.id;
    const own = responses.get(id);
    const bareId = own && !counted.has(id) ? idOf(`chat ${id}`) : undefined;
    const span = addChat(used.id, own ?? [], used);
    span.usage = { response: lastingId(used), counts: countsOf(used), isSum: used.sum !== undefined, bareId };
    counted.add(id);
  }
  for (const [id, own] of responses) if (id !== undefined && !counted.has(id)) addChat(id, own);

  // Children come after their parents, so going backwards widens each parent before its own. A call keeps its times.
  const toolSpans = new Set(calls.values());
  for (const [span, nearest] of [...parents].reverse()) {
    const parent = toolSpans.has(nearest) ? root : nearest;
    parent.start = Math.min(parent.start, span.start);
    parent.end = Math.max(parent.end, span.end);
  }
  return [...spans.values()];
}

interface Moment {
  at: number;
  /** The last prompt, reply or result before it in its thread. Logs do not say when a request began, but it was then. */
  since: number;
}

/** By the blocks' indexes. One without a time takes that of the one before it. */
function clockOf(blocks: Block[]): Moment[] | undefined {
  const first = timeOf(blocks.find(({ time }) => timeOf(time))?.time);
  if (first === undefined) return undefined;
  const latest = new Map<string | undefined, number>();
  let at = first;
  return blocks.map((block) => {
    at = timeOf(block.time) ?? at;
    const since = Math.min(latest.get(block.parentId) ?? at, at);
    const end = block.kind === "tool_call" ? (timeOf(block.endTime) ?? at) : at;
    if (block.kind !== "context") latest.set(block.parentId, Math.max(latest.get(block.parentId) ?? 0, end));
    return { at, since };
  });
}
