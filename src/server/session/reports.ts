import { backupLoader } from "../../library/backups.js";
import type { BlockStore } from "../../library/store/block-store.js";
import type { PriceList } from "../../pricing/price-list.js";
import { readLog } from "../../readers/read-log.js";
import { Assembler } from "../../transcript/assembler.js";
import { type Report, reporter } from "../../web/data/report.js";
import type { OpenSession } from "./open-session.js";

const latest = new WeakMap<BlockStore, { version: number; report: Promise<Report> }>();

/** Made again only when the session has changed. */
export function reportOf({ path, store }: OpenSession, prices: PriceList): Promise<Report> {
  const known = latest.get(store);
  if (known?.version === store.version) return known.report;
  const report = analyse(path, prices);
  latest.set(store, { version: store.version, report });
  report.catch(() => latest.delete(store));
  return report;
}

/** From the log itself, because the store keeps no files' contents. */
async function analyse(path: string, prices: PriceList): Promise<Report> {
  const { listener, report } = reporter(() => assembler.session.cwd);
  const assembler: Assembler = new Assembler(listener);
  await readLog(path, { contents: true, emit: assembler.push, inBackground: true });
  assembler.flush();
  return report(prices, backupLoader(path));
}
