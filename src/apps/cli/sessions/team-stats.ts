import { describeCost } from "../../../pricing/bill.js";
import { groupsCalls } from "../../../sessions/queries/tools.js";
import { openDestination } from "../../../share/tables/open-destination.js";
import { teamStats } from "../../../share/tables/team-stats.js";
import { plural } from "../../../text/format.js";
import { clearStatus, note, Output } from "../output.js";
import { statusLine } from "../progress.js";
import { filtersOf, type StatsFlags } from "./flags.js";
import { whyNoSessions } from "./open.js";
import { printSpending, printTools } from "./stats-output.js";

export async function statsOfTeam(from: string, flags: StatsFlags): Promise<void> {
  const { by = "day" } = flags;
  const destination = await openDestination(from);
  const answer = await teamStats(destination, by, filtersOf(flags), { onProgress: statusLine() }).finally(clearStatus);
  const { spending, previous, calls, doubted } = answer;
  const { totals } = spending;

  const output = new Output();
  if (groupsCalls(by)) printTools(output, by, { totals, previous, rows: calls }, flags);
  else printSpending(output, by, { ...spending, previous }, flags);
  output.flush();

  if (doubted > 0)
    note(`the logs of ${plural(doubted, "session")} were not fully understood, so these figures may be too low`);
  if (answer.matching === 0) note(whyNoSessions(answer));
  if (flags.csv && totals.unpriced.length > 0) note(describeCost(totals));
}
