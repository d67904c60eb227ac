import { addToBill, emptyBill } from "../pricing/bill.js";
import { uncountedGap } from "../pricing/gaps.js";
import type { PriceList } from "../pricing/price-list.js";
import { groupBy } from "../text/groups.js";
import type { TranscriptListener } from "../transcript/assembler.js";
import type { Block, ToolCallBlock } from "../transcript/blocks.js";
import type { SessionInfo } from "../transcript/events.js";
import type { ResponseUsage } from "../transcript/usage.js";
import { Breakages, resultOf } from "./breakages.js";
import { cacheMisses } from "./cache-misses.js";
import { CheckLog, type Run } from "./check-log.js";
import { carriedCalls, contextReport, pricedThreads, withCarriedCost } from "./context.js";
import { costByCause } from "./cost-causes.js";
import { FindingFinder, type Surroundings } from "./findings/finder.js";
import { LooseEnds } from "./loose-ends.js";
import type { CostReport, Report, Summary, TurnOutline } from "./report.js";
import { Requests } from "./requests.js";
import { Turns } from "./turns.js";
import { Unrecorded } from "./unrecorded.js";
import { WallTime } from "./wall-time.js";
import { WasteFinder } from "./waste.js";

/**
 * Finds all that `explain` reports, in one pass. Give it to an `Assembler`, or feed it finished blocks and their usage.
 * It can report at any time, and go on.
 */
export class Analyser implements TranscriptListener {
  private readonly checks: CheckLog;
  private readonly risks: FindingFinder;
  private readonly turns: Turns;
  private readonly looseEnds = new LooseEnds();
  private readonly requests = new Requests();
  private readonly waste = new WasteFinder();
  private readonly time = new WallTime();
  private readonly unrecorded = new Unrecorded();
  private session: SessionInfo = {};

  /** The session's folder is asked for when it is needed, because a reader learns it on the way. */
  constructor(sessionFolder: () => string | undefined = () => undefined, surroundings?: Surroundings) {
    this.checks = new CheckLog(sessionFolder);
    this.risks = new FindingFinder(this.checks, surroundings);
    this.turns = new Turns(sessionFolder);
  }

  added(block: Block): void {
    this.turns.added(block);
    this.checks.added(block);
    this.risks.added(block);
    this.looseEnds.added(block);
    this.requests.added(block);
    this.waste.added(block);
    this.time.added(block);
    this.unrecorded.added(block);
    if (block.kind === "tool_call") this.updated(block);
  }

  updated(call: ToolCallBlock): void {
    if (call.status === "running") return;
    this.checks.ended(call);
    this.risks.ended(call);
    this.turns.ended(call, this.checks.runCount);
    this.looseEnds.ended(call);
    this.requests.ended(call);
    this.waste.ended(call);
    this.time.ended(call);
    this.unrecorded.ended(call);
  }

  used(usage: ResponseUsage): void {
    this.requests.used(usage);
    this.waste.used(usage);
    this.unrecorded.used();
  }

  described(session: SessionInfo): void {
    this.session = session;
  }

  get runs(): Run[] {
    return this.checks.runs;
  }

  get turnCount(): number {
    return this.turns.all.size;
  }

  /** Without prices, it has no costs. */
  report(prices?: PriceList): Report {
    const threads = this.requests.threads();
    const carrying = pricedThreads(threads, prices, this.session.recordedCosts);
    const calls = carriedCalls(carrying);
    const context = contextReport(threads, calls);
    const breakages = new Breakages(this.checks, this.turns.commits);
    const cost = costByCause(this.requests.all(), carrying, this.session, prices);
    if (this.unrecorded.tokens) cost.unpriced.push(uncountedGap(this.session.agent ?? "unknown"));
    return {
      summary: this.summary(breakages),
      checks: this.checks.runs.map(resultOf),
      breakages: breakages.found,
      findings: this.risks.findings,
      cost,
      context,
      cacheMisses: cacheMisses(threads, prices),
      waste: withCarriedCost(this.waste.report(context.charactersPerToken), calls),
      time: this.time.report(),
      ...(this.unrecorded.results && { lacksResults: true }),
    };
  }

  cost(prices: PriceList): CostReport {
    const total = emptyBill();
    const turns = new Map(
      [...this.turns.all].map(([turn, { blockId, prompt }]) => [turn, { turn, blockId, prompt, ...emptyBill() }]),
    );
    for (const { turn, usage } of this.requests.all()) {
      const price = prices.priceOf(usage, this.session.recordedCosts);
      addToBill(total, usage, price);
      addToBill(turns.get(turn) ?? emptyBill(), usage, price);
    }
    return { total, turns: [...turns.values()].filter(({ responses }) => responses > 0) };
  }

  outline(prices: PriceList): TurnOutline[] {
    const bills = new Map(this.cost(prices).turns.map((bill) => [bill.turn, bill]));
    const checks = groupBy(this.checks.runs.map(resultOf), ({ turn }) => turn);
    const commits = groupBy(this.commits, ({ turn }) => turn);
    return [...this.turns.all.values()].map(({ turn, blockId, prompt, start, end, calls, files }) => ({
      ...{ turn, blockId, prompt, calls },
      time: start ? new Date(start).toISOString() : undefined,
      durationMs: start && end && end - start,
      bill: bills.get(turn) ?? emptyBill(),
      files: [...files].map((path) => this.turns.shown(path)),
      checks: checks.get(turn) ?? [],
      commits: commits.get(turn) ?? [],
    }));
  }

  private get commits(): Summary["commits"] {
    return this.turns.commits.map(({ runCount: _, ...commit }) => commit);
  }

  private summary(breakages: Breakages): Summary {
    const turns = [...this.turns.all.values()];
    const first = turns.find(({ isAsked }) => isAsked) ?? turns.find(({ prompt }) => prompt);
    return {
      asked: first && { turn: first.turn, blockId: first.blockId, text: first.prompt },
      turns: turns.length,
      branch: this.session.branch,
      commits: this.commits,
      files: this.turns.files,
      checks: breakages.lastResults(),
      todos: this.looseEnds.openTodos,
      ending: this.looseEnds.ending,
    };
  }
}
