import { inputOf, MIXED, type RecordedCosts } from "../transcript/usage.js";
import { NO_INPUT } from "./gaps.js";
import { bundledPrices } from "./listed-prices.js";
import { spellingsOf, tidyName, withoutDate } from "./model-names.js";
import {
  always,
  type Cost,
  costAt,
  eachRate,
  type ModelFacts,
  type ModelHistory,
  type Priced,
  type Rates,
  tierFor,
} from "./rates.js";
import { recordedCostOf } from "./recorded-costs.js";

const DAY_MS = 86_400_000;
const LONG_CONTEXT = "context=long";

/** List prices, under the user's own. */
export class PriceList {
  /** Asking the table takes 100 times as long as pricing a response. */
  private readonly known = new Map<string, ModelHistory>();
  private readonly knownAsListed = new Map<string, ModelHistory>();

  constructor(
    private readonly overrides: ReadonlyMap<string, ModelFacts> = new Map(),
    private readonly listed = bundledPrices,
  ) {}

  /** Changes whenever a price may have, so that costs which were kept are worked out anew. */
  get edition(): string {
    return `${this.listed.edition()} ${JSON.stringify([...this.overrides])}`;
  }

  /** As much of a response's cost as is known, and what that leaves out. `recorded` is from the response's session. */
  priceOf(usage: Priced, recorded?: RecordedCosts): Cost {
    const { model = "unknown", serverTools } = usage;
    const gaps: string[] = [];
    const rates = this.ratesFor(usage, gaps);
    if (!rates) {
      const cost = recordedCostOf(usage, recorded);
      return cost === undefined ? { cost: 0, unpriced: [model] } : { cost, unpriced: [] };
    }
    let cost = costAt(rates, usage);
    // Nothing multiplies a model that is free.
    if (cost === 0) gaps.length = 0;
    else if (usage.lacksInput) gaps.push(NO_INPUT);
    // The agent saw the single requests that a sum hides.
    const hidesRates = gaps.length > 0 ? gaps.every(isHiddenInSum) : cost > 0 && usage.sum?.hidesCache;
    if (usage.recordedCost !== undefined && hidesRates && !this.ownFacts(model))
      return { cost: usage.recordedCost, unpriced: [] };
    if (serverTools)
      for (const [tool, uses] of Object.entries(serverTools)) {
        const fee = this.termOf(usage, ({ fees = {} }) => (Object.hasOwn(fees, tool) ? fees[tool] : undefined));
        if (fee !== undefined) cost += fee * uses;
        else gaps.push(`tool=${tool}`);
      }
    return { cost, unpriced: gaps.length > 0 ? gaps.map((gap) => `${model}(${gap})`) : gaps };
  }

  /** The rates at this response's time, for its length of context and its modifiers. `gaps` gains those without one. */
  ratesFor(usage: Priced, gaps: string[] = []): Rates | undefined {
    const tiers = this.factsOf(usage.model ?? "", usage.time)?.tiers;
    if (!tiers) return undefined;
    const { sum, speed, serviceTier, region } = usage;
    const input = sum ? (sum.shortestInput ?? 0) : inputOf(usage);
    let rates: Rates = tierFor(tiers, input);
    if (sum?.longestInput && tierFor(tiers, sum.longestInput) !== rates) gaps.push(LONG_CONTEXT);
    if (!(speed || serviceTier || region)) return rates;

    for (const [kind, value] of Object.entries({ speed, tier: serviceTier, region })) {
      if (!value) continue;
      const modifier = `${kind}=${value}`;
      const factor = this.termOf(usage, ({ factors }) => factors?.[modifier]);
      const before = rates;
      if (factor === undefined) gaps.push(modifier);
      else
        rates = eachRate((rate) => before[rate] * (typeof factor === "number" ? factor : tierFor(factor, input)[rate]));
    }
    return rates;
  }

  factsOf(model: string, when?: string | number): ModelFacts | undefined {
    return factsAt(this.known.get(model) ?? this.firstLook(model), when);
  }

  /** The user's rates for a model keep the listed factors and fees that they do not replace. */
  private termOf<Term>({ model = "", time }: Priced, pick: (facts: ModelFacts) => Term | undefined): Term | undefined {
    const from = (facts: ModelFacts | undefined) => facts && pick(facts);
    return from(this.factsOf(model, time)) ?? from(factsAt(this.asListed(model), time));
  }

  private firstLook(model: string): ModelHistory {
    const own = this.ownFacts(model);
    const history = own ? always(own) : this.asListed(model);
    this.known.set(model, history);
    return history;
  }

  private asListed(model: string): ModelHistory {
    const history = this.knownAsListed.get(model) ?? this.listed.historyOf(model);
    this.knownAsListed.set(model, history);
    return history;
  }

  private ownFacts(model: string): ModelFacts | undefined {
    const names = [...this.overrides.keys()];
    const [name] = [model, withoutDate(model)]
      .filter((each) => this.overrides.has(each))
      .concat(
        [tidyName(model), ...spellingsOf(model)].flatMap((each) => names.filter((own) => own.toLowerCase() === each)),
      );
    return name === undefined ? undefined : this.overrides.get(name);
  }
}

const isHiddenInSum = (gap: string) => gap === LONG_CONTEXT || gap.endsWith(`=${MIXED}`);

function factsAt(history: ModelHistory, when: string | number | undefined): ModelFacts | undefined {
  const time = (typeof when === "string" ? Date.parse(when) : when) || Date.now();
  const period = history.length > 1 ? history.findLast(({ from }) => from <= time) : history[0];
  const parts = period?.throughDay ?? [];
  return parts[parts.length > 1 ? Math.floor(((time % DAY_MS) / DAY_MS) * parts.length) : 0] ?? undefined;
}
