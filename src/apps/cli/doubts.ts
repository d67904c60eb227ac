// The one line that a command adds when its answer rests on a log that was not understood.
import type { LogSource } from "../../agents/reading/read-log.js";
import { idInName } from "../../sessions/ids.js";
import type { Session } from "../../sessions/session.js";
import { plural } from "../../text/format.js";
import { oneLine } from "../../text/sanitize.js";
import { shellQuote } from "../../text/shell-quote.js";
import { type Doubts, describeDoubts, doubtLine, sumOfDoubts } from "../../transcript/doubts.js";
import { note } from "./output.js";
import { lookedUp } from "./session-source.js";

const quoted = (word: string) => oneLine(shellQuote(word));
const withRoots = (id: string, roots: string[] = []) => [quoted(id), ...roots.map(quoted)].join(" --root ");

function argumentFor(source: LogSource): string {
  if (typeof source !== "string") return "-";
  const id = lookedUp.has(source) && idInName({ path: source });
  return id ? withRoots(id, lookedUp.get(source)) : quoted(source);
}

/** Returns whether it said anything. */
export function noteDoubts(doubts: Doubts | undefined, source: LogSource): boolean {
  if (doubts) note(doubtLine(doubts, argumentFor(source)));
  return doubts !== undefined;
}

/** For an answer from the index. `log` is the one session that was asked for, or `-`. */
export function noteDoubted(among: Session[], roots: string[] | undefined, log?: string): void {
  const sessions = among.filter(({ doubts }) => doubts);
  const [latest] = sessions;
  const doubts = sumOfDoubts(sessions.map(({ doubts }) => doubts));
  if (!latest || !doubts) return;
  const who =
    sessions.length > 1 ? `${plural(sessions.length, "session")} have` : `session ${oneLine(latest.shortId)} has`;
  const argument = log ? argumentFor(log) : withRoots(latest.shortId, roots);
  note(`${who} ${describeDoubts(doubts)}. See: toolreel doctor ${argument}`);
}
