// The tools that tell how a file came to be.
import { z } from "zod";
import type { Author } from "../../../history/blame/attribute.js";
import type { BlamedLine } from "../../../history/blame/blame.js";
import { withChanges } from "../../../history/recall/steps.js";
import { compact } from "../../../insights/blame/essence.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { formatCount, plural } from "../../../text/format.js";
import { groupBy } from "../../../text/groups.js";
import { rangesIn } from "../../../text/ranges.js";
import { truncate } from "../../../text/truncate.js";
import type { ToolCallBlock } from "../../../transcript/blocks.js";
import { defineTool, FILE } from "./tool.js";
import { changeText, folderOf, headOf, joined, patchOf, requestText } from "./wording.js";

const TOKENS_PER_STORY = 150;
const SHOWN = { ranges: 12, commits: 3, lines: 6, edits: 4, patch: 350 };

export const blameTool = defineTool({
  name: "history_blame",
  title: "Who wrote these lines, and why",
  description:
    "Say which session wrote some lines of a file as it is now, and why: the user's prompt, what the agent had proposed, " +
    "and the edit. Use it before changing code whose purpose is unclear. The file must be in a git repository.",
  input: {
    file: FILE,
    line: z.int().min(1).max(1e8).optional().describe("The first line. Without it, the whole file"),
    last_line: z.int().min(1).max(1e8).optional().describe("The last line. Without it, only `line`"),
  },
  async answer({ file, line, last_line: lastLine = line }, { asker, recall, secrets, from, maxTokens }) {
    if (line && lastLine && lastLine < line) throw new ExplainedError("last_line comes before line.");
    const lines = await recall("blame", [asker, file, line, lastLine]);
    const explained = lines.filter(({ edit }) => edit);
    // The edits of one turn have one story.
    const all = [...groupBy(explained, ({ edit }) => `${edit?.viewPath} ${edit?.turn}`).values()];
    const groups = all.slice(from, from + Math.ceil(maxTokens / TOKENS_PER_STORY));
    const edits = groups.map(([first]) => first?.edit as Author);
    const stories = await recall("stories", [edits]);
    async function* entries() {
      for (const [at, own] of groups.entries()) {
        const [{ session, viewPath, turn, time }, story = {}] = [edits[at] as Author, stories[at]];
        const cleaner = await secrets.of(session, viewPath);
        const isInferred = own.some(({ source }) => source === "inferred");
        const edit = story.call && editText(cleaner.block(withChanges(story.call)), own);
        yield {
          head: headOf(session, turn, time, rangesOf(own), commitsOf(own), isInferred && "matched by likeness"),
          text: joined(requestText(story, cleaner), edit) || "[The log has no prompt for it.]",
        };
      }
    }
    const rest = lines.filter(({ edit }) => !edit);
    const unexplained = `No session explains ${rangesOf(rest)} (${commitsOf(rest)}).`;
    return {
      lead: `Sessions explain ${formatCount(explained.length)} of ${plural(lines.length, "line")}.${rest[0] ? ` ${unexplained}` : ""}`,
      none: `${unexplained} A person or a program may have written that, or its log is gone.`,
      entries: entries(),
      hasMore: from + groups.length < all.length,
    };
  },
});

/** The part of its change that has these lines, with what they replaced. */
function editText({ changes = [] }: ToolCallBlock, lines: BlamedLine[]): string | undefined {
  const wanted = new Set(lines.map(({ text }) => compact(text)).filter(Boolean));
  const patch = changes.flatMap(patchOf);
  const at = patch.findIndex((line) => line.startsWith("+") && wanted.has(compact(line.slice(1))));
  if (at < 0) return undefined;
  const removed = patch.slice(Math.max(0, at - 3), at).filter((line) => line.startsWith("-"));
  const shown = [...removed, ...patch.slice(at, at + Math.min(SHOWN.lines, lines.length))];
  return joined("Edit:", ...shown.map((line) => truncate(line, 160)));
}

function rangesOf(lines: BlamedLine[]): string {
  const ranges = rangesIn(lines.map(({ line }) => line));
  const shown = ranges.slice(0, SHOWN.ranges);
  return `${lines.length === 1 ? "line" : "lines"} ${shown.join(", ")}${ranges[SHOWN.ranges] ? " and more" : ""}`;
}

function commitsOf(lines: BlamedLine[]): string {
  const all = [...new Set(lines.map(({ commit }) => (commit ? `commit ${commit.slice(0, 8)}` : "not committed")))];
  return `${all.slice(0, SHOWN.commits).join(", ")}${all[SHOWN.commits] ? " and others" : ""}`;
}

export const fileTool = defineTool({
  name: "history_file",
  title: "A file's history",
  description:
    "Give the changes that agents made to a file, the latest first, each with the prompt behind it. " +
    "It has what git lacks: changes that were never committed, or were undone, and files that are gone.",
  input: { file: FILE },
  async answer({ file }, { asker, recall, secrets, from }) {
    const { logs } = await recall("changing", [asker, file]);
    async function* entries() {
      let position = 0;
      for (const { session, log, paths } of logs) {
        const edits = await recall("edits", [log, session.cwd, paths]);
        for (const [turn, own] of groupBy(edits, ({ call }) => call.turn)) {
          const [latest] = own;
          if (position++ < from || !latest) continue;
          const cleaner = await secrets.of(session, log);
          const shown = own.slice(0, SHOWN.edits).reverse();
          const changes = shown.flatMap(({ call }) => cleaner.block(call).changes ?? []);
          const count = `${shown.length < own.length ? `the last ${shown.length} of ` : ""}${plural(own.length, "edit")}`;
          yield {
            head: headOf(session, turn, latest.call.time, count),
            text: joined(
              requestText(latest, cleaner),
              ...changes.map((change) => changeText(change, folderOf(session, cleaner), SHOWN.patch)),
            ),
          };
        }
      }
    }
    return {
      lead: `${plural(new Set(logs.map(({ session }) => session.row)).size, "session")} changed it.`,
      none: "No session's log has a change to that file. What a program such as a formatter wrote is not logged.",
      entries: entries(),
    };
  },
});
