import { groupBy } from "../../text/groups.js";
import { asNumber, asText, type Fields } from "../../transcript/values.js";
import { isoTime, type Writer } from "../shared/writer.js";
import { COUNTS } from "./database.js";

const total = (rows: Fields[], column: string) =>
  rows.reduce((sum, row) => sum + Math.max(0, asNumber(row[column]) ?? 0), 0);

/** Hermes keeps only totals: for the session, and in later versions for each model. Side tasks are only in the latter. */
export function writeTotals(writer: Writer, session: Fields, byModel: Fields[]): void {
  const main = byModel.filter(({ task }) => !task);
  const rest = Object.fromEntries(COUNTS.map((column) => [column, total([session], column) - total(main, column)]));
  for (const [model, rows] of groupBy([...byModel, { ...rest, model: session.model }], ({ model }) => asText(model))) {
    const [inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0, estimated, actual] =
      COUNTS.map((column) => total(rows, column));
    if (inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens === 0) continue;
    const lastSeen = rows.reduce((latest, row) => Math.max(latest, asNumber(row.last_seen) ?? 0), 0);
    writer.usage({
      id: `hermes-${asText(session.id)}-${asNumber(session.started_at)}-${model}`,
      model,
      time: isoTime(lastSeen) ?? writer.time,
      responseId: undefined,
      inputTokens,
      outputTokens,
      cacheReadTokens,
      cacheWriteTokens,
      // It is 0 under a subscription, and for a model that Hermes has no price for.
      recordedCost: actual || estimated || undefined,
      sum: {},
    });
  }
}
