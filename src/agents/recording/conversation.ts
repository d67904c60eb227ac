import { type BlockDraft, blockEvent, type Emit } from "../../transcript/events.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import { readAssistant } from "../claude-code/assistant.js";
import { ResponseIds } from "../claude-code/response-ids.js";
import { RecordEvents } from "../claude-code/thread.js";
import type { Dialect, Item, ModelCall } from "./dialect.js";
import { Memory } from "./memory.js";

export interface Call {
  /** In the transcript. */
  id: string;
  /** As the API gave it, if it did. */
  apiId: string | undefined;
  name: string;
  input: unknown;
  isAnswered: boolean;
  hasSubagent: boolean;
}

/** The exchange that is being read, which gives its blocks their ids and time. */
export interface Moment {
  newId(): string;
  time: string | undefined;
  responseId?: string;
}

const MAX_KEPT_CALLS = 200;

/** One line of talk with a model: the user's, a subagent's, or a request on the side. */
export class Conversation {
  readonly memory = new Memory();
  /** The latest ones. */
  readonly calls: Call[] = [];
  lastRequest: ModelCall | undefined;
  lastReply: { id: string | undefined; items: Item[] } | undefined;
  /** How often in a row its request has failed. */
  failures = 0;
  inFlight = 0;
  private awaitsBrief: boolean;

  constructor(
    private readonly emit: Emit,
    readonly number: number,
    /** The client's own name for it, if it sends one. */
    readonly scope: string,
    /** The block that it stands under. */
    readonly parent: { id: string; isCall: boolean } | undefined,
    /** Of the whole transcript, as some servers give many calls the same id. */
    private readonly usedCallIds: Set<string>,
  ) {
    this.awaitsBrief = parent?.isCall ?? false;
  }

  add(block: BlockDraft, moment: Moment): void {
    block.id ??= moment.newId();
    block.parentId = this.parent?.id;
    block.conversation = this.number;
    block.time = moment.time;
    this.emit(blockEvent(block));
  }

  /** Writes items that a request brings for the first time. */
  addItems(items: Item[], dialect: Dialect, moment: Moment): void {
    let said: Fields[] = [];
    const endSaid = () => {
      if (said.length > 0) for (const block of dialect.userBlocks(said)) this.add(this.asSpoken(block), moment);
      said = [];
    };
    for (const item of items) {
      if (item.kind === "user") {
        said.push(item.raw);
        continue;
      }
      endSaid();
      if (item.kind === "system") this.add({ kind: "context", source: "system", text: item.text }, moment);
      else if (item.kind === "result") this.answer(item, dialect, moment);
      else this.addContent([item.raw], moment);
    }
    endSaid();
  }

  /** Writes the model's content blocks. */
  addContent(content: Fields[], moment: Moment): void {
    const events = new RecordEvents({ message: { content }, requestId: moment.responseId }, { isSubagent: false });
    readAssistant(events, new ResponseIds());
    for (const event of events.list) {
      if (event.type === "result") {
        const callId = this.takeCall({ id: event.callId || undefined })?.id ?? event.callId;
        this.emit({ ...event, callId, parentId: this.parent?.id, outcome: { ...event.outcome, endTime: moment.time } });
      } else if (event.type === "block") {
        if (event.block.kind === "tool_call") this.noteCall(event.block, moment);
        this.add(event.block, moment);
      }
    }
  }

  private noteCall(block: BlockDraft & { kind: "tool_call" }, moment: Moment): void {
    const { id: apiId, name, input } = block;
    block.id = apiId && !this.usedCallIds.has(apiId) ? apiId : moment.newId();
    this.usedCallIds.add(block.id);
    if (this.calls.push({ id: block.id, apiId, name, input, isAnswered: false, hasSubagent: false }) > MAX_KEPT_CALLS) {
      const answered = this.calls.findIndex(({ isAnswered }) => isAnswered);
      if (answered >= 0) this.calls.splice(answered, 1);
    }
  }

  private answer(result: Item, dialect: Dialect, { time }: Moment): void {
    const call = this.takeCall(result);
    const outcome = { ...dialect.outcome(result, call?.name), endTime: time };
    this.emit({
      type: "result",
      callId: call?.id ?? result.id ?? result.name ?? "",
      parentId: this.parent?.id,
      outcome,
    });
  }

  /** Gemini's calls have no ids, and are answered by name and in order. */
  private takeCall({ id, name }: Pick<Item, "id" | "name">): Call | undefined {
    const open = this.calls.filter(({ isAnswered }) => !isAnswered);
    const call =
      open.find(({ apiId }) => id && apiId === id) ??
      open.find((each) => !(id && each.apiId) && each.name === (name ?? each.name));
    if (call) call.isAnswered = true;
    return call;
  }

  /** Under a call, the "user" is the agent that made the call, and its first words are in that call's input. */
  private asSpoken(block: BlockDraft): BlockDraft {
    if (!this.parent || (block.kind !== "prompt" && block.kind !== "command")) return block;
    const isRepeat = this.awaitsBrief;
    this.awaitsBrief = false;
    return isRepeat ? { kind: "context", source: "brief", text: block.text } : { kind: "brief", text: block.text };
  }
}

/** The texts in a call's input that could be a subagent's brief. */
export function briefsIn(input: unknown): string[] {
  return (typeof input === "string" ? [input] : Object.values(asFields(input))).flatMap(
    (value) => asText(value)?.trim() ?? [],
  );
}
