import { entryOf } from "../../text/groups.js";
import { type BlockDraft, blockEvent, type Emit } from "../../transcript/events.js";
import { inputOf, isLastingId, type ResponseUsage } from "../../transcript/usage.js";
import { asText, type Fields } from "../../transcript/values.js";
import { sideUsageOf, usageOf } from "../claude-code/usage.js";
import type { ApiMessage } from "./api/reply.js";
import type { Conversation, Moment } from "./conversation.js";
import { Conversations } from "./conversations.js";
import { redactHeaders, redactUrl } from "./credentials.js";
import { type Dialect, type ModelCall, modelItem } from "./dialect.js";
import { modelCallOf } from "./dialects/index.js";
import {
  type Ending,
  type ExchangeSink,
  type HttpRequest,
  headerOf,
  type OpenExchange,
  type ResponseHead,
} from "./exchange.js";
import { divergenceOf, estimateBudget, SectionTags, toolChanges } from "./preamble.js";
import { ResponseBody } from "./response-body.js";

type RequestDraft = BlockDraft & { kind: "request" };

/** An exchange that has begun. */
interface Pending {
  number: number;
  request: HttpRequest | undefined;
  moment: Moment;
  head?: ResponseHead;
  body: ResponseBody;
  /** These are missing where no reply was asked for. */
  conversation?: Conversation;
  call?: ModelCall;
  facts?: Pick<RequestDraft, "retries" | "divergence">;
}

/** HTTP exchanges to transcript events. What a request adds is written as it begins, and its reply as it ends. */
export class Traffic implements ExchangeSink {
  private readonly conversations: Conversations;
  private readonly tags = new SectionTags();
  private count = 0;
  /** The time and the counts of the first response with each id. */
  private readonly firstWithId = new Map<string, string>();

  constructor(private readonly emit: Emit) {
    this.conversations = new Conversations(emit);
    emit({ type: "session", info: { agent: "recording" } });
  }

  describe({ note, ...info }: Parameters<ExchangeSink["describe"]>[0]): void {
    this.emit({ type: "session", info });
    if (note) this.emit(blockEvent({ kind: "notice", level: "info", text: note }));
  }

  begin(request: HttpRequest | undefined): OpenExchange {
    const number = ++this.count;
    let blockCount = 0;
    const moment = { newId: () => `exchange-${number}:${++blockCount}`, time: request?.time };
    const asked = request && modelCallOf(request);
    const body = new ResponseBody(asked?.dialect, (kind, text) => {
      this.emit({ type: "streaming", kind, text, parentId: pending.conversation?.parent?.id });
    });
    const pending: Pending = {
      number,
      request,
      moment,
      body,
      conversation: request ? undefined : this.conversations.withoutRequest(),
    };
    if (asked) Object.assign(pending, this.writeRequest(request, asked.call, asked.dialect, moment));
    return {
      respond(head) {
        pending.head = head;
      },
      chunk(data, ms) {
        if (pending.conversation) body.push(data.toString(), ms);
      },
      end: (ending) => this.finish(pending, ending),
    };
  }

  private writeRequest(request: HttpRequest, sent: ModelCall, dialect: Dialect, moment: Moment) {
    const { conversation, items, fork } = this.conversations.place(request, sent, moment);
    // The last results before a compaction reach the API only in the request for it.
    fork?.of.addItems(fork.of.memory.takeNew(fork.items), dialect, moment);
    const { lastRequest: before, lastReply } = conversation;
    const isRetry = items.length === 0 && conversation.failures > 0;
    const kept = sent.continues && before ? [...before.items, ...(lastReply?.items ?? [])] : [];
    const call = sent.continues && isRetry && before ? before : { ...sent, items: [...kept, ...sent.items] };

    this.conversations.turnTo(conversation, moment);
    const changes = [
      ...this.tags.change(before?.system ?? [], call.system),
      ...toolChanges(before?.tools ?? [], call.tools),
    ];
    for (const block of changes) conversation.add(block, moment);
    conversation.addItems(items, dialect, moment);
    conversation.lastRequest = call;
    conversation.inFlight++;
    if (!isRetry) conversation.failures = 0;
    return {
      conversation,
      call,
      facts: { retries: conversation.failures || undefined, divergence: before && divergenceOf(before, call) },
    };
  }

  private finish(pending: Pending, ending: Ending): void {
    const { conversation, head, body, number } = pending;
    const message = body.end();
    const requestId = head && (headerOf(head.headers, "request-id") ?? headerOf(head.headers, "x-request-id"));
    const time = timeAfter(pending.moment.time, ending.ms);
    const moment = { ...pending.moment, time, responseId: requestId ?? message?.id ?? `exchange-${number}` };
    const { responseId } = moment;
    const usage = message?.usage && usageOf(message.id ?? `${responseId} ${time}`, message);
    const inputTokens = usage && inputOf(usage);
    const isRefused = (head?.status ?? 0) >= 300;
    const isWhole = conversation ? message?.stop_reason !== undefined || isRefused : !ending.cut;
    const cut = isWhole ? undefined : (ending.cut ?? (body.error ? "an error" : "the response has no end"));

    const blocks = httpBlocks(pending, { ...ending, cut }, message, inputTokens).map((block) => ({
      ...block,
      responseId,
    }));
    if (!conversation) {
      for (const block of blocks) this.emit(blockEvent({ ...block, id: moment.newId(), time }));
      return;
    }
    this.conversations.turnTo(conversation, moment);
    for (const block of blocks) conversation.add(block, moment);
    const content = joinCitedTexts(message?.content ?? []);
    conversation.addContent(content, moment);
    const problem = body.error ?? (isRefused ? body.opening.trim() : undefined);
    if (problem !== undefined) {
      const text = `API Error: ${[isRefused && head?.status, problem].filter(Boolean).join(" ")}`;
      conversation.add({ kind: "api_error", text, responseId }, moment);
    }
    if (message?.stop_reason === "max_tokens") {
      conversation.add(
        { kind: "notice", level: "warning", text: "The reply was cut off (max_tokens)", responseId },
        moment,
      );
    }
    if (usage) {
      const model = usage.model ?? pending.call?.model;
      const own = { ...usage, model, responseId, parentId: conversation.parent?.id, time };
      own.id = this.distinctId(own, requestId, number);
      for (const each of [own, ...sideUsageOf(own, message)]) this.emit({ type: "usage", usage: each });
    }

    const succeeded = isWhole && problem === undefined;
    const items = content.map(modelItem);
    conversation.inFlight--;
    conversation.failures = succeeded ? 0 : conversation.failures + 1;
    if (succeeded) conversation.lastReply = { id: message?.id, items };
    if (succeeded || items.length > 0) conversation.memory.replied(items, succeeded);
  }

  /** As in the agent's own log where it can be. Some gateways give every response one id, but each exchange is paid for. */
  private distinctId(usage: ResponseUsage, requestId: string | undefined, exchange: number): string {
    const { id, time } = usage;
    const marks = `${time ?? exchange} ${inputOf(usage)} ${usage.outputTokens}`;
    const names = [...(isLastingId(id) ? [id] : []), ...(requestId ? [`${id} ${requestId}`] : [])];
    return names.find((name) => entryOf(this.firstWithId, name, () => marks) === marks) ?? `${id} ${marks}`;
  }
}

function httpBlocks(
  pending: Pending,
  ending: Ending,
  message: ApiMessage | undefined,
  inputTokens: number | undefined,
): BlockDraft[] {
  const { request, head, call, body, facts } = pending;
  if (!request) return ending.cut ? [{ kind: "request", model: message?.model, cut: ending.cut }] : [];
  const { method } = request;
  const status = head?.status;
  // A POST that fails may have been meant for the model, at a wrong address.
  const isIncidental = !call && (method !== "POST" || (status !== undefined && status < 400));
  const sentHeaders = call?.extraHeader ? [...request.headers, call.extraHeader] : request.headers;
  return [
    {
      kind: "request",
      method,
      url: redactUrl(request.url),
      model: message?.model ?? call?.model,
      status,
      firstTokenMs: ending.firstTokenMs ?? body.firstTokenMs,
      durationMs: ending.ms,
      cut: ending.cut,
      incidental: isIncidental || undefined,
      ...facts,
    },
    ...(call ? [{ kind: "budget" as const, estimated: estimateBudget(call, inputTokens), inputTokens }] : []),
    { kind: "headers", request: redactHeaders(sentHeaders), response: redactHeaders(head?.headers ?? []) },
  ];
}

function timeAfter(start: string | undefined, ms: number | undefined): string | undefined {
  const end = new Date(Date.parse(start ?? "") + (ms ?? 0));
  return Number.isNaN(end.getTime()) ? start : end.toISOString();
}

/** A text with citations comes as a block for each claim, and one for each gap between them. */
function joinCitedTexts(content: Fields[]): Fields[] {
  if (!content.some(({ citations }) => citations)) return content;
  const joined: Fields[] = [];
  for (const block of content) {
    const before = block.type === "text" && joined.at(-1)?.type === "text" ? joined.pop() : undefined;
    joined.push(before ? { type: "text", text: `${asText(before.text) ?? ""}${asText(block.text) ?? ""}` } : block);
  }
  return joined;
}
