// The events around a conversation.
import type { BlockDraft } from "../../transcript/events.js";
import { asFields, asNumber, asText, type Fields } from "../../transcript/values.js";
import { tagContent } from "../shared/tags.js";

const notice = (level: "info" | "warning" | "error", text: unknown): BlockDraft[] =>
  typeof text === "string" && text ? [{ kind: "notice", level, text }] : [];

const context = (source: string, text: unknown): BlockDraft[] =>
  typeof text === "string" && text ? [{ kind: "context", source, text }] : [];

/** The rest tell of the program's own state, such as a server that has connected. */
const SHOWN_INFO = new Set<unknown>(["fork", "rewind", "model"]);

function notification({ content, kind }: Fields): BlockDraft[] {
  const whole = asText(content) ?? "";
  const text = (tagContent(whole, "system_notification") ?? whole).trim();
  const { shellId, exitCode: logged, status } = asFields(kind);
  const [taskId, exitCode] = [asText(shellId), asNumber(logged)];
  const endedTask = taskId && exitCode !== undefined ? { taskId, exitCode } : undefined;
  return text ? [{ kind: "notice", level: exitCode || status === "failed" ? "warning" : "info", text, endedTask }] : [];
}

function compaction({ success, error, trigger, preCompactionTokens, summaryContent }: Fields): BlockDraft[] {
  if (success === false) return notice("warning", `Compaction failed: ${asText(error) ?? "no reason was given"}`);
  const kind = trigger === "threshold" ? "auto" : asText(trigger);
  const block: BlockDraft = { kind: "compaction", trigger: kind, tokensBefore: asNumber(preCompactionTokens) };
  return [block, ...context("summary", summaryContent)];
}

function truncation({ messagesRemovedDuringTruncation: removed, preTruncationTokensInMessages }: Fields): BlockDraft[] {
  const tokensBefore = asNumber(preTruncationTokensInMessages);
  return removed ? [{ kind: "compaction", trigger: "truncation", tokensBefore }] : [];
}

/** The blocks that an event's `data` gives, by its type. */
export const ASIDES = new Map<unknown, (data: Fields) => BlockDraft[]>([
  ["session.error", ({ message }) => [{ kind: "api_error", text: asText(message) ?? "The request failed" }]],
  ["session.warning", ({ message }) => notice("warning", message)],
  ["session.info", ({ infoType, message }) => (SHOWN_INFO.has(infoType) ? notice("info", message) : [])],
  ["session.context_cleared", () => [{ kind: "compaction", trigger: "cleared" }]],
  ["session.compaction_complete", compaction],
  ["session.truncation", truncation],
  ["system.notification", notification],
  ["skill.context_delivered", ({ content }) => context("skill", content)],
]);

/** Those that repeat another event, or tell of nothing that was said or done. */
const BOOKKEEPING = [
  /^(hook|permission|model|mcp|external_tool|tool_search|human_response|skill|subagent)\./,
  /^(system\.message|assistant\.(turn_start|turn_end|fusion_\w+))$/,
  /^session\.(\w+_changed|(canvas|schedule|fusion|mode|model|permission)[._].+)$/,
  /^session\.(compaction_start|completion_receipt|handoff|task_complete|usage_checkpoint)$/,
  /^session\.(import_legacy|request_body_compression_disabled)$/,
];

export const isBookkeeping = (type: unknown) => typeof type === "string" && BOOKKEEPING.some((rule) => rule.test(type));
