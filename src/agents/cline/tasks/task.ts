import { relativeTo, resolveIn } from "../../../text/paths.js";
import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../../transcript/values.js";
import type { ReaderContext } from "../../shared/format.js";
import { partsOf } from "../../shared/message-parts.js";
import type { Tools } from "../../shared/tool-spec.js";
import { isoTime, type Writer } from "../../shared/writer.js";
import { Conversation } from "./conversation.js";
import { folderIn, modelIn, timeIn } from "./environment.js";
import { METADATA, PANEL } from "./files.js";
import type { TaskFolder } from "./folder.js";
import { ENVIRONMENT } from "./makers.js";
import { newFilesIn } from "./panel.js";
import { type Request, RequestQueue, requestsIn, writeRequest } from "./requests.js";

/** What differs between the agents that write tasks. */
export interface Dialect {
  agent: string;
  tools: Tools;
  /** Whether a request's count of input may have the cached tokens in it. */
  mayIncludeCache(request: Request): boolean;
}

/** One task's history, with the times, models and tokens that the files beside it give. */
export class Task {
  private readonly conversation: Conversation;
  private readonly requests: RequestQueue | undefined;
  /** When each model was chosen. */
  private readonly choices: Fields[];
  private model: string | undefined;
  private cwd: string | undefined;
  private position = 0;
  private lastCached = 0;

  constructor(
    private readonly context: ReaderContext,
    private readonly dialect: Dialect,
    private readonly writer: Writer,
    folder: TaskFolder | undefined,
    entries = asFieldsList(folder?.read(PANEL)),
  ) {
    const requests = requestsIn(entries);
    this.requests = requests.length > 0 ? new RequestQueue(requests) : undefined;
    this.choices = asFieldsList(asFields(folder?.read(METADATA)).model_usage);
    const newFiles = newFilesIn(entries);
    this.conversation = new Conversation(context, writer, dialect.tools, {
      delegate(brief, callId) {
        const child = context.alone ? undefined : folder?.takeChild(brief);
        if (child) readSubtask(context, dialect, writer.below(callId), child);
      },
      isNewFile: (path) => {
        const cwd = this.conversation.cwd ?? this.cwd;
        const name = [path, relativeTo(cwd, resolveIn(cwd, path))].find((each) => newFiles.has(each)) ?? "";
        const isNew = newFiles.get(name);
        // The next write replaces it.
        if (isNew) newFiles.set(name, false);
        return isNew;
      },
    });
  }

  write(message: Fields): void {
    if (!isMessage(message)) {
      // Roo Code keeps OpenAI's sealed reasoning between the messages.
      if (message.type !== "reasoning") this.context.unknown(message.type ?? message.role);
      return;
    }
    const position = this.position++;
    if (message.role === "assistant" && !message.isSummary) {
      this.writeReply(message, position);
      return;
    }
    const environment = partsOf(message.content).findLast(({ text }) => asText(text)?.startsWith(ENVIRONMENT));
    const details = asText(environment?.text) ?? "";
    this.moveTo(folderIn(details));
    this.model = modelIn(details) ?? this.model;
    this.writer.time =
      isoTime(message.ts ?? this.requests?.sender(position)?.start) ?? timeIn(details) ?? this.writer.time;
    this.conversation.write(message);
  }

  /** The file is written anew at each change, so this is all there is for now. */
  finish(): void {
    this.conversation.finish();
  }

  end(): void {
    this.finish();
    this.writer.responseId = undefined;
    for (const request of this.requests?.rest() ?? []) this.writeRequest(request);
  }

  private moveTo(cwd: string | undefined): void {
    if (!cwd) return;
    if (!this.cwd && !this.writer.parentId) this.writer.session({ cwd });
    this.cwd ??= cwd;
    this.conversation.cwd = cwd === this.cwd ? undefined : cwd;
  }

  private writeReply(message: Fields, position: number): void {
    const { writer } = this;
    const requests = this.requests?.upTo(position, asNumber(message.ts)) ?? [];
    const own = requests.at(-1)?.isSum ? undefined : requests.pop();
    writer.responseId = undefined;
    for (const request of requests) this.writeRequest(request);
    this.model = asText(asFields(message.modelInfo).modelId) ?? this.model;
    writer.time = isoTime(message.ts ?? own?.replied ?? own?.start) ?? writer.time;
    this.conversation.write(message);
    if (own) this.writeRequest(own);
    else if (!this.requests) this.writeMetrics(asFields(message.metrics));
  }

  private writeRequest(request: Request): void {
    const chosen =
      this.choices.findLast(({ ts }) => (asNumber(ts) ?? 0) <= (request.replied ?? request.start)) ?? this.choices[0];
    request.model ??= this.model ?? asText(chosen?.model_id);
    request.provider ??= asText(chosen?.model_provider_id);
    writeRequest(this.writer, request, this.dialect.mayIncludeCache(request));
  }

  /** They have one count for the cache. Claude charges for writing to it, and cannot read more than was there. */
  private writeMetrics({ tokens, cost }: Fields): void {
    const count = (name: string) => asNumber(asFields(tokens)[name]) ?? 0;
    const [inputTokens, outputTokens, cached] = [count("prompt"), count("completion"), count("cached")];
    if (inputTokens + outputTokens + cached === 0) return;
    const { model } = this;
    const cacheReadTokens = model?.includes("claude") ? Math.min(cached, this.lastCached) : cached;
    this.lastCached = cached;
    const cache = { cacheReadTokens, cacheWriteTokens: cached - cacheReadTokens };
    this.writer.usage({
      id: `task-${this.writer.responseId}`,
      model,
      inputTokens,
      outputTokens,
      ...cache,
      recordedCost: asNumber(cost) || undefined,
    });
  }
}

const isMessage = ({ role }: Fields) => role === "user" || role === "assistant";

function readSubtask(context: ReaderContext, dialect: Dialect, writer: Writer, folder: TaskFolder): void {
  const task = new Task(context, dialect, writer, folder);
  context.attribute?.(undefined);
  for (const message of folder.history()) task.write(message);
  task.end();
}
