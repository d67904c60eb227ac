import { setImmediate } from "node:timers/promises";
import { logAt } from "../../../agents/reading/address.js";
import type { LogSource } from "../../../agents/reading/read-log.js";
import { analyserOf, fileHistoryOf, requireHeapForFiles, SURROUNDINGS } from "../../../history/examine.js";
import type { BlockStore } from "../../../history/store/block-store.js";
import {
  Analyser,
  describeFiles,
  describeReport,
  describeSpending,
  FileHistory,
  netDiff,
  type Section,
  verdictOn,
} from "../../../insights/index.js";
import { PriceList } from "../../../pricing/price-list.js";
import type { TranscriptListener } from "../../../transcript/assembler.js";
import { Replay } from "../../../transcript/replay.js";
import type { InsightRow, Topic } from "./state.js";

const BLOCKS_PER_STEP = 200;
/** The cost panel has them all. */
const OUTPUTS_AMONG_FINDINGS = 5;

export interface Subject {
  source: LogSource;
  store: BlockStore;
  prices: PriceList | undefined;
  signal: AbortSignal;
}

/** The rows of a panel. It works in short steps, so that keys are still answered. */
export async function analyse(topic: Topic, subject: Subject): Promise<InsightRow[]> {
  const { source, store, prices = new PriceList() } = subject;
  // The store keeps no files' contents, nor the order in which calls ended, so a log is read again where it can be.
  const canReread = typeof source === "string" && logAt(source) !== undefined;
  const options = { inBackground: true, mayGoOn: true, signal: subject.signal };
  const folder = () => store.session.cwd;
  if (topic === "Changed files") {
    const { history, loadBackup } = canReread
      ? await fileHistoryOf(source, options)
      : { history: await replay(new FileHistory(folder, requireHeapForFiles), subject), loadBackup: undefined };
    return rowsOf(describeFiles(netDiff(history.timelines(loadBackup)), history.shellChanges));
  }
  const analyser = await (canReread
    ? analyserOf(source, options)
    : replay(new Analyser(folder, SURROUNDINGS), subject));
  const report = analyser.report(prices);
  if (topic === "Cost") {
    const ofCost = describeReport(report).filter(({ key }) => ["causes", "cacheMisses", "context"].includes(key));
    return rowsOf([describeSpending(analyser.cost(prices)), ...ofCost]);
  }
  const outputs = report.context.outputs.slice(0, OUTPUTS_AMONG_FINDINGS);
  const sections = describeReport({ ...report, context: { ...report.context, outputs } });
  const verdict = verdictOn(report);
  return [...(verdict ? [{ text: verdict, style: "success", depth: 0 } as const] : []), ...rowsOf(sections)];
}

/** For a pipe, which cannot be read again. */
async function replay<Listener extends TranscriptListener>(
  listener: Listener,
  { store, signal }: Subject,
): Promise<Listener> {
  listener.described?.(store.session);
  const replayed = new Replay(listener);
  for (let index = 0; index < store.count && !signal.aborted; index++) {
    replayed.add(store.block(index), store.summary(index)?.usage);
    if (index % BLOCKS_PER_STEP === 0) await setImmediate();
  }
  replayed.end();
  return listener;
}

function rowsOf(sections: Section[]): InsightRow[] {
  return sections.flatMap(({ key, title, summary, items }, at): InsightRow[] => [
    ...(at > 0 ? [{ text: "", style: "plain", depth: 0 } as const] : []),
    { text: `${title}  ${summary}`, style: "heading", depth: 0 },
    ...items.flatMap(({ details, ...head }) => [
      { ...head, depth: 1 },
      // Its files have a panel of their own, and the findings must stay in view.
      ...(key === "summary" ? [] : details).map((line) => ({ ...line, depth: 2 })),
    ]),
  ]);
}
