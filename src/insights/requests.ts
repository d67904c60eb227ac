import { displayNameOf } from "../render/presenters/table.js";
import { entryOf } from "../text/groups.js";
import type { Block, Divergence, ToolCallBlock } from "../transcript/blocks.js";
import { finalReport, inputOf, type ResponseUsage } from "../transcript/usage.js";
import { labelOf } from "./labels.js";
import type { Place } from "./report.js";
import { type Trigger, Triggers } from "./triggers.js";

/** Smaller outputs count towards their request, but are never worth naming. */
const MIN_NAMED_CHARACTERS = 400;

export interface Output extends Place {
  tool: string;
  /** Its label, if it is worth naming. */
  call?: string;
  characters: number;
  images: number;
}

/** One request to the model, and what was added to the conversation since the one before. */
export interface Request extends Place {
  usage?: ResponseUsage;
  outputs: Output[];
  characters: number;
  /** Those of them that the agent added itself, such as instructions. */
  contextCharacters: number;
  images: number;
  trigger?: Trigger;
  /** The last slash command that was typed, or skill that was loaded, since the request before. */
  command?: string;
  /** The tool whose result came last, unless the user wrote after that. */
  lastTool?: string;
  /** When the last thing that it carries was logged. */
  sentAt?: string;
  afterCompaction?: true;
  /** The user went back to before this turn. */
  rewoundTo?: number;
  divergence?: Divergence;
}

export type Answered = Request & { usage: ResponseUsage };

export interface Thread {
  isMain: boolean;
  requests: Answered[];
}

interface GrowingThread {
  isMain: boolean;
  requests: Request[];
  next: Request;
}

const blankRequest = (): Request => ({
  turn: 1,
  blockId: "",
  outputs: [],
  characters: 0,
  contextCharacters: 0,
  images: 0,
});

/** By more than the old thinking that agents drop. */
export const hasShrunk = (usage: ResponseUsage, before: ResponseUsage) => inputOf(usage) < inputOf(before) * 0.8;

/** Sorts a session's requests into its conversations: the main one, and each subagent's. It keeps no bodies. */
export class Requests {
  readonly triggers = new Triggers();
  private readonly growing = new Map<string, GrowingThread>();
  private readonly byResponse = new Map<string, { request: Request; thread: GrowingThread }>();
  private readonly byUsage = new Map<string, Request>();
  private latest: Place = { turn: 1, blockId: "" };

  added(block: Block): void {
    this.latest = { turn: block.turn, blockId: block.id };
    this.triggers.added(block);
    const thread = this.threadOf(block);
    const { next } = thread;
    if (block.responseId !== undefined) {
      const { request } = this.byResponse.get(block.responseId) ?? this.start(thread, block.responseId);
      // Some agents count a response only after its calls have ended, and one of those may load a skill.
      request.trigger ??= this.triggers.of(block);
      if (block.kind === "request") request.divergence = block.divergence;
    } else if (block.kind === "compaction") {
      thread.next = { ...blankRequest(), afterCompaction: true, sentAt: block.time };
    } else if (block.kind === "rewind") {
      next.rewoundTo = block.targetTurn ?? block.turn;
    } else if (
      block.kind === "prompt" ||
      block.kind === "context" ||
      block.kind === "brief" ||
      block.kind === "command"
    ) {
      next.characters += block.text.length;
      if (block.kind === "command" || (block.kind === "context" && block.skill))
        next.command = this.triggers.of(block).command ?? next.command;
      if (block.kind === "context") next.contextCharacters += block.text.length;
      if (block.kind === "prompt") {
        next.lastTool = undefined;
        next.images += block.images?.length ?? 0;
      }
      next.sentAt = block.time;
    }
  }

  /** Returns its output, if the model gets that. */
  ended(call: ToolCallBlock): Output | undefined {
    this.triggers.ended(call);
    const thread = this.threadOf(call);
    // The calls inside a batch or a script reach the model only through their parent's result.
    if (call.responseId === undefined && call.parentId !== undefined) return undefined;
    const characters = call.shownLength ?? call.result?.length ?? 0;
    const images = call.images?.length ?? 0;
    const { next } = thread;
    next.characters += characters;
    next.images += images;
    next.sentAt = call.endTime;
    if (call.status === "ok" && call.actions?.some(({ type }) => type === "skill"))
      next.command = this.triggers.of(call).command;
    const label = characters >= MIN_NAMED_CHARACTERS || images > 0 ? labelOf(call) : undefined;
    const output = { turn: call.turn, blockId: call.id, tool: displayNameOf(call), call: label, characters, images };
    next.outputs.push(output);
    next.lastTool = output.tool;
    return output;
  }

  used(usage: ResponseUsage): void {
    const request = this.byUsage.get(usage.id) ?? this.requestFor(usage);
    request.usage = finalReport(request.usage, usage);
    request.trigger ??= this.triggers.of(usage);
    if (usage.subagentType) request.trigger = { ...request.trigger, subagent: usage.subagentType };
    this.byUsage.set(usage.id, request);
  }

  /** Also those that are no part of a conversation, such as a compaction's own. */
  all(): Answered[] {
    return [...this.byUsage.values()] as Answered[];
  }

  threads(): Thread[] {
    return [...this.growing.values()].map(({ isMain, requests }) => ({ isMain, requests: answeredOf(requests) }));
  }

  private requestFor(usage: ResponseUsage): Request {
    if (usage.responseId === undefined) return { ...blankRequest(), ...this.latest };
    const known = this.byResponse.get(usage.responseId);
    if (known && !known.request.usage) return known.request;
    return this.start(known?.thread ?? this.threadOf(usage), usage.responseId).request;
  }

  private start(thread: GrowingThread, responseId: string) {
    const started = { request: Object.assign(thread.next, this.latest), thread };
    thread.requests.push(started.request);
    thread.next = blankRequest();
    this.byResponse.set(responseId, started);
    return started;
  }

  private threadOf({ parentId, conversation = 1 }: Pick<Block, "parentId" | "conversation">): GrowingThread {
    const key = parentId ?? `${conversation}`;
    return entryOf(this.growing, key, () => ({ isMain: parentId === undefined, requests: [], next: blankRequest() }));
  }
}

/** What a request without usage brought in goes to the next one that has some. */
function answeredOf(requests: Request[]): Answered[] {
  const answered: Answered[] = [];
  let skipped: Request | undefined;
  for (const own of requests) {
    const request = skipped ? merged(skipped, own) : own;
    const isAnswered = request.usage && (inputOf(request.usage) > 0 || request.usage.cacheMiss);
    if (isAnswered) answered.push(request as Answered);
    skipped = isAnswered ? undefined : request;
  }
  return answered;
}

function merged(skipped: Request, next: Request): Request {
  if (next.afterCompaction) return next;
  return {
    ...skipped,
    ...next,
    divergence: next.divergence ?? skipped.divergence,
    outputs: skipped.outputs.concat(next.outputs),
    characters: skipped.characters + next.characters,
    contextCharacters: skipped.contextCharacters + next.contextCharacters,
    images: skipped.images + next.images,
  };
}
