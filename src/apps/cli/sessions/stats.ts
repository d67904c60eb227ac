import { describeCost } from "../../../pricing/bill.js";
import { lacksPrice } from "../../../pricing/gaps.js";
import { pricesPath } from "../../../pricing/overrides.js";
import { rankedSpending, type Spending } from "../../../sessions/queries/spending-rows.js";
import { groupsCalls } from "../../../sessions/queries/tools.js";
import { plural } from "../../../text/format.js";
import { noteDoubted } from "../doubts.js";
import { note, Output } from "../output.js";
import { sessionSource } from "../session-source.js";
import { describeCopied } from "./describe.js";
import { filtersOf, type StatsFlags } from "./flags.js";
import { withLogFile } from "./log-file.js";
import { askHistory, whyNoSessions } from "./open.js";
import { printSpending, printTools } from "./stats-output.js";

export async function stats(session: string | undefined, flags: StatsFlags): Promise<void> {
  if (flags.updatePrices) {
    const { models, path } = await (await import("../../../pricing/update.js")).updatePrices();
    note(`saved the prices of ${plural(models, "model")} in ${path}`);
  }
  const source = session === undefined ? undefined : await sessionSource(session, flags.root);
  if (source === undefined) return count(undefined, flags);
  return withLogFile(source, (log, name) => count(log, flags, name));
}

async function count(log: string | undefined, flags: StatsFlags, name = log): Promise<void> {
  const { by = log ? "model" : "day" } = flags;
  const filters = { ...filtersOf(flags), log };
  const answer = await askHistory(flags.root, (history) =>
    history.stats(
      groupsCalls(by)
        ? { ...filters, by: ["agent"], callsBy: [by] }
        : { ...filters, by: [by === "machine" ? "agent" : by] },
    ),
  );
  const { matching, named, previous } = answer;
  const spending = answer.spending[0] as Spending;
  const { totals, rows } = by === "machine" ? await asOneMachine(spending) : spending;

  const output = new Output();
  if (groupsCalls(by)) printTools(output, by, { totals, previous, rows: answer.calls[0] ?? [] }, flags);
  else printSpending(output, by, { totals, previous, rows }, flags);
  output.flush();

  answer.printWarnings();
  noteDoubted(answer.doubted, flags.root, log && (name === log ? log : "-"));
  if (matching === 0) note(log && answer.total === 0 ? `${name} has no messages` : whyNoSessions(answer));
  else if (totals.responses + totals.unpriced.length === 0 && !groupsCalls(by))
    note("no response with a count of its tokens matches");
  if (totals.unpriced.some(lacksPrice))
    note(
      `${flags.csv ? `${describeCost(totals)}. ` : ""}You can give prices in ${pricesPath()}${flags.updatePrices ? "" : ", or try --update-prices"}`,
    );
  else if (flags.csv && totals.unpriced.length > 0) note(describeCost(totals));
  if (named?.copied) note(describeCopied(named, named.copied));
}

async function asOneMachine({ totals, rows }: Spending): Promise<Spending> {
  const { machineName } = await import("../../../share/tables/machine.js");
  return rankedSpending(new Map(rows.length > 0 ? [[machineName(), totals]] : []));
}
