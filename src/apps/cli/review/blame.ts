import { existsSync } from "node:fs";
import type { BlamedLine } from "../../../history/blame/blame.js";
import { storiesOf } from "../../../history/blame/story.js";
import { fitParagraphs } from "../../../render/fit.js";
import { paragraphsToText } from "../../../render/paragraph.js";
import { agentTraceOf } from "../../../share/agent-trace.js";
import { LACKS_HISTORY } from "../../../sources/repository.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { formatCount, plural } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { widthOf } from "../../shared/width.js";
import { noteDoubted } from "../doubts.js";
import { note, Output } from "../output.js";
import { askHistory, whyNoSessions } from "../sessions/open.js";
import { screenWidth } from "../table.js";
import { drawLines, drawStory } from "./blame-output.js";
import type { BlameFlags } from "./flags.js";

export async function blame(target: string, flags: BlameFlags, version: string): Promise<void> {
  const [, file = target, first, last = first] =
    (!existsSync(target) && /^(.+):(\d+)(?:[-,](\d+))?$/s.exec(target)) || [];
  if (first && (Number(first) < 1 || Number(last) < Number(first)))
    throw new ExplainedError(`give a line or a range, counted from 1: ${file}:4 or ${file}:3-7`);
  const answer = await askHistory(flags.root, (history) => history.blame({ file, rev: flags.rev }));
  if (Number(first) > answer.lines.length)
    throw new ExplainedError(`${answer.path} has only ${plural(answer.lines.length, "line")}`);
  const lines = first ? answer.lines.slice(Number(first) - 1, Number(last)) : answer.lines;
  const edits = [...new Set(lines.flatMap(({ edit }) => edit ?? []))];

  const output = new Output();
  const format = flags.json ? "json" : (flags.format ?? "text");
  if (format === "json") for (const line of lines) output.write(jsonLine(fieldsOf(line)));
  else if (format === "agent-trace") output.write(jsonLine(agentTraceOf({ ...answer, lines }, version)));
  else {
    const stories = first ? await storiesOf(edits) : undefined;
    const told = stories ? edits.flatMap((edit) => drawStory(edit, stories.get(edit), lines, flags.root)) : [];
    const drawn = [...drawLines(lines), ...told];
    output.write(
      paragraphsToText(output.isTerminal ? fitParagraphs(drawn, screenWidth(output), widthOf) : drawn, output.color),
    );
  }
  output.flush();

  answer.printWarnings();
  noteDoubted([...new Set(edits.map(({ session }) => session))], flags.root);
  if (answer.isCutOff) note(`some lines may be older than the commit that is shown for them. ${LACKS_HISTORY}`);
  if (answer.total === 0) note(whyNoSessions(answer));
  else if (format === "text") note(coverageOf(lines, answer.total));
}

function fieldsOf({ line, commit, edit, source }: BlamedLine) {
  const author = edit && { sessionId: edit.session.id, blockId: edit.blockId, turn: edit.turn, source };
  return { line, commit: commit ?? null, ...author };
}

function coverageOf(lines: BlamedLine[], searched: number): string {
  const explained = lines.filter(({ edit }) => edit);
  if (explained.length === 0)
    return `no edit in ${plural(searched, "session")} explains ${lines.length === 1 ? "this line" : "these lines"}`;
  const sessions = new Set(explained.map(({ edit }) => edit?.session.row)).size;
  return `${plural(sessions, "session")} explain${sessions === 1 ? "s" : ""} ${formatCount(explained.length)} of ${plural(lines.length, "line")}`;
}
