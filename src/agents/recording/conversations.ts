import { blockEvent, type Emit } from "../../transcript/events.js";
import { asFields, type Fields, parseJson } from "../../transcript/values.js";
import { briefsIn, type Call, Conversation, type Moment } from "./conversation.js";
import type { Item, ModelCall } from "./dialect.js";
import { type HttpRequest, headerOf } from "./exchange.js";

/** A conversation that has been silent while this many others spoke is shown anew if it goes on. */
const MAX_REMEMBERED = 300;
const MIN_BRIEF_LENGTH = 12;

/** Its history ends with the summary, which was never part of the user's conversation. */
const COMPACTION_CHECK = "check of the compaction";

/** Prompts that the agents themselves add to a copy of the user's conversation. */
const FORKS: [RegExp, string][] = [
  [
    /Your task is to create a detailed summary of th|^You are performing a CONTEXT CHECKPOINT|generate the (updated )?<state_snapshot>/,
    "compaction",
  ],
  [/^Critically evaluate the <state_snapshot>/, COMPACTION_CHECK],
  [/^\[SUGGESTION MODE/, "prompt suggestion"],
  [/^The user stepped away and is coming back/, "recap"],
];

const forkTitleOf = ({ kind, text }: Item) =>
  kind === "user" ? FORKS.find(([pattern]) => pattern.test(text.slice(0, 3000)))?.[1] : undefined;

/** Tells which conversation each request belongs to. */
export class Conversations {
  /** The latest last. */
  private readonly recent: Conversation[] = [];
  private readonly usedCallIds = new Set<string>();
  private count = 0;
  private onTop: Conversation | undefined;

  constructor(private readonly emit: Emit) {}

  /** `items` are those that the conversation has not said before. */
  place(request: HttpRequest, call: ModelCall, moment: Moment) {
    const header = (name: string) => headerOf(request.headers, name);
    const session = header("x-claude-code-session-id") ?? header("session-id") ?? header("session_id");
    const thread = header("thread-id");
    const agent =
      header("x-claude-code-agent-id") ?? (thread !== session || header("x-openai-subagent") ? thread : undefined);
    const scope = session ? `${session} ${agent ?? ""}` : "";
    const inScope = this.recent.filter((each) => each.scope === scope);
    const fitting = this.bestFit(inScope, call);

    const lastSaid = call.items.findLast(({ kind }) => kind !== "system");
    const forkTitle = lastSaid && forkTitleOf(lastSaid);
    if (forkTitle) {
      const conversation = this.create(`fork of ${scope}`, this.announce(forkTitle, moment));
      conversation.lastRequest = fitting?.lastRequest;
      const history = forkTitle === COMPACTION_CHECK ? [] : call.items.slice(0, call.items.lastIndexOf(lastSaid));
      return { conversation, items: [lastSaid], fork: fitting && { of: fitting, items: history } };
    }

    // An agent's session goes on whatever becomes of its history. Only its requests on the side have no tools.
    const ongoing =
      scope && call.tools.length > 0 ? inScope.findLast(({ lastRequest }) => lastRequest?.tools.length) : undefined;
    const known = fitting ?? ongoing;
    // A subagent or a session can start from a copy of another's history.
    const origin = scope && !known ? this.bestFit(this.recent, call) : undefined;
    const own = origin?.memory.withoutInherited(call.items) ?? call.items;
    const conversation =
      known ?? this.create(scope, this.parentFor(request, { ...call, items: own }, { session, agent }, moment));
    this.recent.push(...this.recent.splice(this.recent.indexOf(conversation), 1));
    const fresh = conversation.memory.takeNew(call.items);
    // Where the server keeps the history, only a retry repeats anything.
    const isAllNew = origin || (call.continues && conversation.failures === 0);
    return { conversation, items: isAllNew ? own : fresh, fork: undefined };
  }

  /** For a stream of events that comes without its request. */
  withoutRequest(): Conversation {
    return this.recent[0] ?? this.create("", undefined);
  }

  /** Says so when the transcript turns from one of the user's conversations to another. */
  turnTo(conversation: Conversation, moment: Moment): void {
    if (conversation.parent || conversation === this.onTop) return;
    if (this.onTop)
      conversation.add({ kind: "notice", level: "info", text: `Conversation ${conversation.number}` }, moment);
    this.onTop = conversation;
  }

  private bestFit(candidates: Conversation[], call: ModelCall): Conversation | undefined {
    if (call.continues) return this.recent.find(({ lastReply }) => lastReply?.id === call.continues);
    const probes = [...call.items.slice(0, 4), ...call.items.slice(-24)];
    let best: { conversation?: Conversation; fit: number } = { fit: 0 };
    for (const conversation of candidates) {
      const { memory, inFlight, lastReply } = conversation;
      if ((inFlight > 0 && !lastReply) || !probes.some((item) => memory.knows(item))) continue;
      // Of twins, the one that is waiting for nothing.
      const fit = memory.fit(call.items) - (inFlight > 0 ? 0.5 : 0);
      if (fit > 0 && fit >= best.fit) best = { conversation, fit };
    }
    return best.conversation;
  }

  private create(scope: string, parent: Conversation["parent"]): Conversation {
    const conversation = new Conversation(this.emit, ++this.count, scope, parent, this.usedCallIds);
    if (this.recent.push(conversation) > MAX_REMEMBERED) this.recent.shift();
    return conversation;
  }

  private parentFor(
    request: HttpRequest,
    call: ModelCall,
    { session, agent }: Record<string, string | undefined>,
    moment: Moment,
  ) {
    const codexTurn = asFields(parseJson(headerOf(request.headers, "x-codex-turn-metadata") ?? ""));
    if (codexTurn.thread_source === "thread_title") return this.announce("side request", moment);
    const isOwnSession = session && !agent && call.tools.length > 0;
    const caller = isOwnSession ? undefined : this.callThatBriefed(call);
    if (caller) {
      caller.hasSubagent = true;
      return { id: caller.id, isCall: true };
    }
    if (agent) return this.announce(agent, moment);
    const isFromAgent = session !== undefined || /GeminiCLI/i.test(headerOf(request.headers, "user-agent") ?? "");
    const isAside =
      this.recent.some(({ lastRequest }) => lastRequest?.tools.length) || isForAProgram(asFields(request.json));
    return isFromAgent && call.tools.length === 0 && isAside ? this.announce("side request", moment) : undefined;
  }

  /** A subagent in the background starts after its call is answered, and is then known only by its exact brief. */
  private callThatBriefed({ items }: ModelCall): Call | undefined {
    const told = items.filter(({ kind, raw }) => kind === "user" || raw.type === "agent_message");
    const openings = told.slice(0, 8).map(({ text }) => text.trim());
    const calls = this.recent.flatMap((each) => each.calls).filter(({ hasSubagent }) => !hasSubagent);
    const isExact = ({ input }: Call) => briefsIn(input).some((brief) => openings.includes(brief));
    const isQuoted = ({ input }: Call) =>
      briefsIn(input).some(
        (brief) =>
          brief.length >= MIN_BRIEF_LENGTH && !/^\S+$/.test(brief) && openings.some((text) => text.includes(brief)),
      );
    const open = calls.filter(({ isAnswered }) => !isAnswered);
    return (
      open.find(isExact) ??
      calls.findLast((each) => /agent|task/i.test(each.name) && isExact(each)) ??
      open.find(isQuoted)
    );
  }

  private announce(title: string, moment: Moment): Conversation["parent"] {
    const id = moment.newId();
    this.emit(blockEvent({ kind: "subagent", id, title, time: moment.time }));
    return { id, isCall: false };
  }
}

/** A probe of the quota, or a request for a title or a route, whose answer must be JSON. */
function isForAProgram({ max_tokens: limit, output_config: config, text, generationConfig }: Fields): boolean {
  return (
    limit === 1 ||
    Boolean(asFields(config).format ?? asFields(text).format ?? asFields(generationConfig).responseMimeType)
  );
}
