import type { Tokens } from "../transcript/usage.js";
import { CALL, CALL_STATE, RESPONSE } from "./indexing/digest.js";
import type { Session } from "./sessions.js";

export interface Response extends Tokens {
  /** The one session that it counts for. */
  session: Session;
  model: string;
  time: number;
  cacheWriteHourTokens: number;
}

export interface Call {
  session: Session;
  tool: string;
  time: number;
  state: number;
  /** NaN where the log does not tell. */
  durationMs: number;
  outputBytes: number;
}

/** What several sessions share counts for the one that began first, or ended first; and for a log before a recording. */
function inOrderOfClaim(sessions: Session[]): Session[] {
  const isRecording = ({ agent }: Session) => Number(agent === "recording");
  return sessions.toSorted((a, b) => isRecording(a) - isRecording(b) || a.start - b.start || a.end - b.end);
}

/** Each response once, however many lines, files and roots repeat it. */
export function responsesOf(sessions: Session[]): Response[] {
  const byKey = new Map<number, Response>();
  for (const session of inOrderOfClaim(sessions)) {
    for (const { responses: rows, digest } of session.sources) {
      for (let at = 0; at < rows.length; at += RESPONSE.width) {
        const key = rows[at + RESPONSE.key] as number;
        const outputTokens = rows[at + RESPONSE.output] as number;
        const known = byKey.get(key);
        // A copy may have been taken before the response had ended.
        if (known && known.outputTokens >= outputTokens) continue;
        byKey.set(key, {
          session: known?.session ?? session,
          model: digest.models[rows[at + RESPONSE.model] as number] ?? "unknown",
          time: rows[at + RESPONSE.time] || session.end,
          inputTokens: rows[at + RESPONSE.input] as number,
          outputTokens,
          cacheWriteTokens: rows[at + RESPONSE.cacheWrite] as number,
          cacheWriteHourTokens: rows[at + RESPONSE.cacheWriteHour] as number,
          cacheReadTokens: rows[at + RESPONSE.cacheRead] as number,
        });
      }
    }
  }
  return [...byKey.values()];
}

/** Each call once, likewise. */
export function callsOf(sessions: Session[]): Call[] {
  const byKey = new Map<number, Call>();
  for (const session of inOrderOfClaim(sessions)) {
    for (const { calls: rows, digest } of session.sources) {
      for (let at = 0; at < rows.length; at += CALL.width) {
        const key = rows[at + CALL.key] as number;
        const known = byKey.get(key);
        if (known && known.state !== CALL_STATE.open) continue;
        byKey.set(key, {
          session: known?.session ?? session,
          tool: digest.tools[rows[at + CALL.tool] as number] ?? "unknown",
          time: rows[at + CALL.time] || session.end,
          state: rows[at + CALL.state] as number,
          durationMs: rows[at + CALL.duration] as number,
          outputBytes: rows[at + CALL.size] as number,
        });
      }
    }
  }
  return [...byKey.values()];
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
