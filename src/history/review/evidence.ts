// What a session's log says for and against a change.

import { readLog } from "../../agents/reading/read-log.js";
import { Analyser } from "../../insights/analyser.js";
import { Prompts, type Request } from "../../insights/blame/prompts.js";
import type { Run } from "../../insights/check-log.js";
import { isScratch } from "../../insights/findings/paths.js";
import type { Finding, LastResult } from "../../insights/report.js";
import type { Bill } from "../../pricing/bill.js";
import type { PriceList } from "../../pricing/price-list.js";
import { millisecondsOf } from "../../text/dates.js";
import { groupBy } from "../../text/groups.js";
import { pathFrom } from "../../text/paths.js";
import { Assembler } from "../../transcript/assembler.js";
import type { Block, ToolCallBlock } from "../../transcript/blocks.js";
import { SURROUNDINGS } from "../examine.js";
import type { Change, Contributor } from "./change.js";
import { folderTest } from "./folders.js";

export interface Evidence {
  /** The turns that wrote lines, in their order. */
  turns: (Request & { turn: number; blockId: string; lines: number; cost?: Bill })[];
  checks: { result: LastResult; run: Run; time?: number }[];
  findings: Finding[];
}

/** A session may go on to other work. It is read up to its first edit after the change's last commit. */
export async function evidenceOf(contributor: Contributor, change: Change, prices: PriceList): Promise<Evidence> {
  const { session, edits } = contributor;
  const analyser = new Analyser(() => assembler.session.cwd ?? session.cwd, SURROUNDINGS);
  const prompts = new Prompts();
  const times = new Map<string, number | undefined>();
  const stop = new AbortController();
  let end = Number.POSITIVE_INFINITY;
  const isLater = (block: Block) => (millisecondsOf(block.time) ?? 0) > change.until;
  // The text of a pull request, in a scratch file, is no further work.
  const isWork = ({ cwd }: ToolCallBlock, path: string) => !isScratch(pathFrom(session.cwd, path, cwd));
  const isLaterWork = (block: Block) =>
    isLater(block) &&
    block.kind === "tool_call" &&
    (block.actions?.some((action) => action.type === "write" && isWork(block, action.path)) ||
      block.changes?.some(({ path }) => isWork(block, path)));
  const assembler: Assembler = new Assembler({
    added(block) {
      if (block.index < end && isLaterWork(block)) end = block.index;
      if (block.index >= end) return;
      if (block.kind === "tool_call") times.set(block.id, millisecondsOf(block.time));
      analyser.added(block);
      prompts.added(block);
    },
    updated(call) {
      // What the shell wrote is only known from the call's result.
      if (call.index < end && isLaterWork(call)) end = call.index;
      if (call.index >= end) return;
      analyser.updated(call);
      prompts.updated(call);
    },
    used: (usage) => end === Number.POSITIVE_INFINITY && analyser.used(usage),
    described: (info) => analyser.described(info),
  });
  const onBatch = () => end < Number.POSITIVE_INFINITY && stop.abort();
  await readLog(session.path, { emit: assembler.push, needs: "facts", signal: stop.signal, onBatch });
  assembler.flush();

  const { summary, findings } = analyser.report();
  const bills = new Map(analyser.cost(prices).turns.map((bill) => [bill.turn, bill]));
  const runs = new Map(analyser.runs.map((run) => [`${run.blockId} ${run.command}`, run]));
  // After a rebase the base is newer than the work, and then says nothing of where that began.
  const start = edits.every(({ time }) => time > change.since) ? change.since : 0;
  const isHere = folderTest(contributor);
  return {
    turns: [
      ...groupBy(
        edits.toSorted((a, b) => a.time - b.time),
        ({ turn }) => turn,
      ),
    ].map(([turn, all]) => ({
      ...{ turn, blockId: all[0]?.blockId ?? "", lines: all.length, cost: bills.get(turn) },
      ...prompts.behind({ turn }),
    })),
    checks: summary.checks
      .map((result) => ({
        result,
        run: runs.get(`${result.blockId} ${result.command}`) as Run,
        time: times.get(result.blockId),
      }))
      .filter(({ run }) => isHere(run.cwd))
      .filter(({ result, time }) => result.outcome === "failed" || (time ?? start) >= start),
    findings: findings.filter(
      (finding) => finding.isOpen !== false && (millisecondsOf(finding.time) ?? start) >= start,
    ),
  };
}
