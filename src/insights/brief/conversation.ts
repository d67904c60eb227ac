import type { Block, ToolCallBlock } from "../../transcript/blocks.js";
import { asFields, asText } from "../../transcript/values.js";

export interface Said {
  turn: number;
  text: string;
}

export interface UserWords extends Said {
  /** What they answer, where they are no prompt of their own. */
  question?: string;
  isRefusal?: true;
  /** They seem to correct the agent, or to lay down a rule. */
  corrects: boolean;
}

const CORRECTS =
  /^(?:no|nope|wait|stop|actually|but)\b|\b(?:don'?t|do not|never|always|instead|rather|must|shouldn'?t|wrong|not what|no need|revert|undo|remember|from now on|make sure|avoid|prefer)\b|不要|不對|不对|不是|不用|必須|必须|ないで|ではなく/i;
/** A message of nothing but these words is not worth quoting. */
const ASSENT =
  /^\W*(?:(?:y|yes|yep|ok|okay|sure|please|thanks|thank you|continue|proceed|go on|go ahead|do it|hi|hello|great|good|warmup)\b\W*)*$/i;
/** An agent logs a slash command that it does not know as a prompt. */
const BARE_COMMAND = /^\/[\w:-]+$/;
/** A rule is given at the start or the end of a prompt, and what lies between is often pasted. */
const JUDGED_LENGTH = 300;
const KEPT_REPLIES = 8;

const isAssent = (text: string) => text.length < 40 && /^[ -~\n]*$/.test(text) && ASSENT.test(text);

/** What the user and the agent said in the main conversation, without what the user went back on. */
export class Conversation {
  goal: Said | undefined;
  later: UserWords[] = [];
  /** How many of the later ones had to make room. */
  dropped = 0;
  lastPrompt: Said | undefined;
  /** The last reply of each of the latest turns. It `isInterim` if calls came after it. */
  replies: (Said & { isInterim?: true })[] = [];
  plan: (Said & { isApproved: boolean }) | undefined;
  /** What the agent wrote when its context was last compacted. */
  summary: Said | undefined;
  /** A command counts as a prompt only if the model answers it, which it does not for `/model`. */
  private command: Said | undefined;

  constructor(
    private readonly most: number,
    private readonly keep: (text: string) => string,
  ) {}

  added(block: Block): void {
    const { turn } = block;
    if (block.kind === "command" || (block.kind === "prompt" && BARE_COMMAND.test(block.text)))
      this.command = { turn, text: block.text };
    else if (block.kind === "prompt") this.asked({ turn, text: block.text || (block.images ? "(an image)" : "") });
    else if (block.kind === "rewind" && block.targetTurn) this.rewind(block.targetTurn);
    else if (block.kind === "context" && block.source === "summary")
      this.summary = { turn, text: this.keep(block.text) };
    else if (block.kind === "command_output" || block.kind === "compaction") this.command = undefined;
    else if (block.kind === "text" || block.kind === "tool_call") {
      if (this.command) this.asked(this.command);
      const latest = this.replies.at(-1);
      if (block.kind === "tool_call" && latest?.turn === turn) latest.isInterim = true;
      if (block.kind === "text" && block.text.trim()) this.replied({ turn, text: this.keep(block.text) });
    }
  }

  ended({ turn, input, status, answers = [], output, result }: ToolCallBlock): void {
    const plan = asText(asFields(input).plan);
    if (plan && status !== "error") this.plan = { turn, text: this.keep(plan), isApproved: status === "ok" };
    for (const { question, answer } of answers) this.add({ turn, text: this.keep(answer), question, corrects: false });
    // An adapter gives the user's reason as the output, without the agent's own words around it.
    if (
      status === "denied" &&
      output &&
      result?.includes(output) &&
      !result.startsWith(output) &&
      !result.startsWith("<")
    )
      this.add({ turn, text: this.keep(output), isRefusal: true, corrects: true });
  }

  private asked({ turn, text: whole }: Said): void {
    const text = this.keep(whole).trim();
    this.command = undefined;
    if (!text) return;
    this.lastPrompt = { turn, text };
    // To approve a plan and clear the context, an agent refuses the call and has the user send the plan.
    if (this.plan && text.includes(this.plan.text.trim())) this.plan = undefined;
    if (isAssent(text)) return;
    if (!this.goal) this.goal = this.lastPrompt;
    else if (text !== this.goal.text)
      this.add({
        turn,
        text,
        corrects: [text.slice(0, JUDGED_LENGTH), text.slice(-JUDGED_LENGTH)].some((part) => CORRECTS.test(part)),
      });
  }

  private add(words: UserWords): void {
    this.later = this.later.filter(({ text, question }) => text !== words.text || question !== words.question);
    if (this.later.push(words) <= this.most) return;
    const older = this.later.slice(0, this.most / 2);
    this.later.splice(
      Math.max(
        0,
        older.findIndex(({ corrects, question }) => !corrects && !question),
      ),
      1,
    );
    this.dropped++;
  }

  private replied(reply: Said): void {
    if (this.replies.at(-1)?.turn === reply.turn) this.replies.pop();
    if (this.replies.push(reply) > KEPT_REPLIES) this.replies.shift();
  }

  private rewind(firstAbandoned: number): void {
    const stands = ({ turn }: Said) => turn < firstAbandoned;
    const ifStanding = <T extends Said>(said: T | undefined) => (said && stands(said) ? said : undefined);
    [this.later, this.replies] = [this.later.filter(stands), this.replies.filter(stands)];
    [this.goal, this.plan, this.summary] = [ifStanding(this.goal), ifStanding(this.plan), ifStanding(this.summary)];
    this.lastPrompt =
      ifStanding(this.lastPrompt) ??
      this.later.findLast(({ question, isRefusal }) => !question && !isRefusal) ??
      this.goal;
  }
}
