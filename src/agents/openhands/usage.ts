// Tokens are kept apart from the events, and name the responses that they are for.

import { entryOf } from "../../text/groups.js";
import type { ResponseUsage, Tokens } from "../../transcript/usage.js";
import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { isOwnId } from "../shared/evaluation-runs.js";
import type { ReaderContext } from "../shared/format.js";
import { addTokens, noTokens, tokensBeyond, tokensFrom } from "../shared/litellm-usage.js";
import type { Writer } from "../shared/writer.js";

export const tokensIn = (usage: Fields): Tokens | undefined =>
  tokensFrom({
    prompt: usage.prompt_tokens,
    output: usage.completion_tokens,
    cacheRead: usage.cache_read_tokens,
    cacheWrite: usage.cache_write_tokens,
  });

/** Holds each response's usage until its events come. A parent's state repeats that of its subagents. */
export class HeldUsage {
  private readonly held = new Map<string, ResponseUsage[]>();
  private readonly seen = new Set<string>();
  private stated: (Tokens & { cost: number }) | undefined;

  constructor(private readonly context: ReaderContext) {}

  /** Takes what `usageIn` gives. `scope` names the conversation. */
  add(uses: Fields, scope: string, isMain: boolean): void {
    const stated = { ...noTokens(), cost: 0 };
    for (const [use, logged] of Object.entries(uses)) {
      const counted = noTokens();
      for (const response of asFieldsList(asFields(logged).responses)) {
        const tokens = tokensIn(response);
        if (!tokens) continue;
        addTokens(counted, tokens);
        const responseId = asText(response.response_id) ?? "";
        const id = isOwnId(responseId) ? responseId : `${scope} ${responseId} ${Object.values(tokens)}`;
        if (!this.seen.has(id)) this.hold({ id, responseId, ...tokens, ...pricedBy(response) });
      }
      const total = asFields(asFields(logged).total);
      const whole = tokensIn(total);
      if (!whole || !isMain) continue;
      addTokens(stated, whole);
      stated.cost += asNumber(total.cost) ?? 0;
      // A server's copy of the state has only the totals.
      const rest = tokensBeyond(whole, counted);
      const { model, recordedCost } = pricedBy(total);
      const cost = counted.outputTokens === 0 ? recordedCost : undefined;
      if (rest) this.hold({ id: `${scope} ${use}`, ...rest, model, recordedCost: cost, sum: {} });
    }
    if (stated.outputTokens > 0) this.stated = stated;
  }

  /** For the response that the writer is at. */
  write(writer: Writer): void {
    const { responseId = "" } = writer;
    const usage = responseId ? this.held.get(responseId)?.shift() : undefined;
    if (usage) writer.usage(usage);
  }

  /** Those that have no events, such as a title's. */
  flush(writer: Writer): void {
    for (const usage of [...this.held.values()].flat())
      writer.usage({ ...usage, responseId: usage.responseId || undefined });
    this.held.clear();
    if (this.stated) this.context.stated?.(this.stated);
    this.stated = undefined;
  }

  private hold(usage: ResponseUsage): void {
    this.seen.add(usage.id);
    entryOf(this.held, usage.responseId ?? "", () => []).push(usage);
  }
}

const pricedBy = ({ model, cost }: Fields) => ({
  model: model === "default" ? undefined : asText(model),
  recordedCost: asNumber(cost) || undefined,
});
