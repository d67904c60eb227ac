// What the APIs ask of a loop that sends thinking back, and what we ask of our own beyond that.
import { joined } from "./anthropic.js";
import { hasLoneSurrogate } from "./pieces.js";

export const UNBOUND = "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";

const plain = (value) => JSON.stringify(value, (key, each) => (key === "cache_control" ? undefined : each));
const isThinking = ({ type }) => type === "thinking";
const blocksIn = ({ messages }) =>
  joined(messages).flatMap(({ role, blocks }) => blocks.map((block) => ({ role, ...block })));
/** All that a thinking block is bound to. Earlier thinking is not part of it. */
const prefixOf = ({ system, tools }, blocks) => plain([system, tools, blocks.filter((block) => !isThinking(block))]);

export class RunRules {
  /** By signature: what came before each thinking block, and the thinking block before it. */
  private readonly bound = new Map();
  /** The reasoning items, by the id of each item that followed one, and by each call's `call_id`. */
  private readonly reasoned = new Map();
  private isCapped = false;

  check(path, body) {
    if (this.isCapped) return "a spend cap was retried";
    if (path === "/v1/messages") return this.checkThinking(body);
    if (path === "/v1/responses") return checkItems(body) ?? this.checkReasoning(body);
  }

  failed({ status, code, message }) {
    this.isCapped ||= status === 429 && /spend|quota/.test(code);
    // What a server has refused need not come again.
    if (message === UNBOUND || /encrypted/i.test(`${code} ${message}`)) {
      for (const each of [...this.bound.values(), ...this.reasoned.values()]) each.isReleased = true;
    }
  }

  replied(path, body, { id, thinking, calls, breaks }) {
    if (thinking === undefined || breaks) return;
    if (path === "/v1/messages" && /claude/.test(body.model)) {
      const blocks = blocksIn(body);
      const previous = blocks.findLast(isThinking)?.signature;
      this.bound.set(`signature-${id}`, { prefix: prefixOf(body, blocks), previous });
    } else if (path === "/v1/responses") {
      const reasoning = { id: `rs_${id}` };
      for (const key of [`msg_${id}`, ...calls.flatMap((call) => [call.id, `fc_${id}_${call.id}`])])
        this.reasoned.set(key, reasoning);
    }
  }

  private checkThinking(body) {
    const blocks = blocksIn(body);
    const sent = new Set(blocks.filter(isThinking).map(({ signature }) => signature));
    const prefixes = new Set();
    let previous = "";
    for (const [position, block] of blocks.entries()) {
      if (block.role !== "assistant") continue;
      const prefix = prefixOf(body, blocks.slice(0, position));
      prefixes.add(prefix);
      const binding = isThinking(block) && this.bound.get(block.signature);
      if (!binding) continue;
      // The oldest blocks may be left out, but none in between.
      if (binding.prefix !== prefix || (previous && binding.previous !== previous)) return UNBOUND;
      previous = block.signature;
    }
    for (const [signature, binding] of this.bound) {
      if (sent.has(signature) || binding.isReleased) continue;
      if (prefixes.has(binding.prefix)) return "thinking was left out, though nothing before it had changed";
      // Once out it stays out, even if the change is undone. A subagent's request is of another conversation.
      binding.isReleased = sameOpening(binding.prefix, blocks) && prefixes.size > 0;
    }
  }

  private checkReasoning({ input, store, include }) {
    if (store !== false) return "the conversation would be stored at the server";
    const ids = new Set(input.map(({ id }) => id));
    for (const [position, item] of input.entries()) {
      if (item.type === "reasoning") {
        if (item.encrypted_content !== item.id.replace("rs_", "sealed-"))
          return `Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`;
        const next = input[position + 1];
        if (next?.type !== "function_call" && next?.role !== "assistant")
          return `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
      }
      const tiedTo = this.reasoned.get(item.id);
      if (tiedTo && !ids.has(tiedTo.id)) return `Item '${item.id}' was provided without its required 'reasoning' item`;
      const owed = item.type === "function_call" && this.reasoned.get(item.call_id);
      if (owed && include && !owed.isReleased && !ids.has(owed.id)) return "a call came back without its reasoning";
    }
  }
}

const sameOpening = (prefix, blocks) => JSON.parse(prefix)[2][0].text === blocks[0].text;

function checkItems(body) {
  if (hasLoneSurrogate(body)) return "the body is not valid JSON";
  if (body.tools?.some(({ type, name, strict }) => type !== "function" || !name || strict !== false))
    return "a tool needs its name at the top, and a schema with optional fields cannot be strict";
  const calls = new Set();
  for (const { type, role, content, call_id, arguments: json } of body.input) {
    if (type === "function_call_output" && !calls.has(call_id)) return `No tool call found for ${call_id}`;
    if (role === "user" && content.some((part) => !/^input_/.test(part.type))) return "invalid type of content";
    if (type !== "function_call") continue;
    if (calls.has(call_id)) return `Duplicate call ${call_id}`;
    calls.add(call_id);
    try {
      JSON.parse(json);
    } catch {
      return "a call's arguments are not JSON";
    }
  }
}
