import { changesOf } from "../../../agents/reading/changes.js";
import type { Author } from "../../../history/blame/attribute.js";
import type { BlamedLine } from "../../../history/blame/blame.js";
import type { Story } from "../../../history/blame/story.js";
import { compact } from "../../../insights/blame/essence.js";
import { labelOf } from "../../../insights/labels.js";
import { type Paragraph, paragraph, type Style, span } from "../../../render/paragraph.js";
import { formatDay } from "../../../text/dates.js";
import { rangesIn } from "../../../text/ranges.js";
import { oneLine, sanitize } from "../../../text/sanitize.js";
import { truncate } from "../../../text/truncate.js";
import type { Outcome, ToolCallBlock } from "../../../transcript/blocks.js";
import { viewCommand } from "../sessions/next-steps.js";

const LABEL_WIDTH = 10;
const SHOWN = { lines: 8, characters: 700, removedLines: 4 };

/** The agent's name stands beside it, so its maker and its date only take room. */
const shortModel = (model = "") => truncate(model.replace(/^.*\/|^claude-|-\d{8}$/g, ""), 20);

export function drawLines(lines: BlamedLine[]): Paragraph[] {
  const rows = lines.map(({ commit, edit, source }) =>
    [
      commit?.slice(0, 8) ?? "working",
      edit?.session.agent ?? "",
      shortModel(edit?.model),
      edit?.session.shortId ?? "-",
      edit ? `turn ${edit.turn}${source === "inferred" ? "~" : ""}` : "",
    ].map(oneLine),
  );
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((widest, row) => Math.max(widest, row[at]?.length ?? 0), 0),
  );
  const styles: Style[] = ["dim", "plain", "dim", "warning", "plain"];
  const digits = `${lines.at(-1)?.line}`.length;
  return lines.map(({ line, text }, at) => ({
    indent: 0,
    overflow: "cut",
    spans: [
      ...(rows[at] ?? []).flatMap((cell, column) =>
        widths[column] ? span(`${cell.padEnd(widths[column])} `, styles[column]) : [],
      ),
      span(`${`${line}`.padStart(digits)} │ `, "dim"),
      span(sanitize(text).replaceAll("\t", "    ")),
    ],
  }));
}

export function drawStory(edit: Author, story: Story | undefined, lines: BlamedLine[], roots?: string[]): Paragraph[] {
  const { session, turn, time, model } = edit;
  const own = lines.filter((line) => line.edit === edit);
  const facts = [session.agent, model, formatDay(new Date(time))].filter(Boolean).join(" · ");
  const { earlierPrompt, proposal, prompt, brief, call } = story ?? {};
  const isAcceptedLater = proposal?.turn === prompt?.turn;
  const said = [
    row("Asked", earlierPrompt?.text, "user"),
    isAcceptedLater ? undefined : row("Proposed", proposal?.text, "plain", "end"),
    row("Prompt", prompt?.text, "user"),
    isAcceptedLater ? row("Accepted", proposal?.text, "plain") : undefined,
    row("Subagent", brief, "plain"),
  ];
  return [
    paragraph(""),
    {
      indent: 0,
      overflow: "wrap",
      spans: [
        span(`${own.length > 1 ? "Lines" : "Line"} ${rangesIn(own.map(({ line }) => line)).join(", ")}: `, "heading"),
        span(oneLine(session.shortId), "warning"),
        span(` turn ${turn}`),
        span(`  ${oneLine(facts)}`, "dim"),
      ],
    },
    ...said.filter((each) => !!each),
    ...(call ? drawEdit(call, own) : []),
    paragraph(`$ ${viewCommand(session, edit, roots).replaceAll("\n", " ")}`, "dim", 2),
  ];
}

/** A reply makes its proposal at its end. */
function row(
  label: string,
  text: string | undefined,
  style: Style,
  keeps: "start" | "end" = "start",
): Paragraph | undefined {
  const all = sanitize(text ?? "")
    .split("\n")
    .filter((line) => line.trim());
  if (all.length === 0) return undefined;
  const kept = keeps === "start" ? all.slice(0, SHOWN.lines) : all.slice(-SHOWN.lines);
  while (keeps === "end" && kept.length > 1 && kept.join("\n").length > SHOWN.characters) kept.shift();
  if (kept.length < all.length) kept.splice(keeps === "start" ? kept.length : 0, 0, "…");
  const spans = [span(truncate(kept.join("\n"), SHOWN.characters + 2), style)];
  return { indent: 2, marker: span(label.padEnd(LABEL_WIDTH), "dim"), spans, overflow: "wrap" };
}

/** The call, and the part of its change that has these lines. */
function drawEdit(call: ToolCallBlock, lines: BlamedLine[]): Paragraph[] {
  const wanted = new Set(lines.map(({ text }) => compact(text)).filter(Boolean));
  const marked = (mark: string, text = "") => (text ? text.split("\n").map((line) => mark + line) : []);
  const patch = (changesOf(call, call as Outcome) ?? []).flatMap(
    ({ diff, content, after, replacements }) =>
      diff?.split("\n") ??
      replacements?.flatMap((each) => [...marked("-", each.old), ...marked("+", each.new)]) ??
      marked("+", content ?? after),
  );
  const found = patch.flatMap((line, at) => (line.startsWith("+") && wanted.has(compact(line.slice(1))) ? at : []));
  const longest = found.reduce(
    (best, at) => (`${patch[at]}`.length > `${patch[best]}`.length ? at : best),
    found[0] ?? -1,
  );
  let start = longest >= 0 ? longest : patch.findIndex((line) => line.startsWith("+"));
  while (found.includes(start - 1)) start--;
  const removed = patch.slice(Math.max(0, start - SHOWN.removedLines), Math.max(0, start));
  const shown = [
    ...removed.slice(removed.findLastIndex((line) => !line.startsWith("-")) + 1),
    ...(start < 0 ? [] : patch.slice(start, start + Math.min(SHOWN.lines, lines.length))).filter((line) =>
      /^[+-]/.test(line),
    ),
  ];
  return [
    { ...(row("Edit", oneLine(labelOf(call)), "strong") as Paragraph), overflow: "cut" },
    ...shown.map(
      (line): Paragraph => ({
        ...paragraph(
          sanitize(line).replaceAll("\t", "    "),
          line.startsWith("+") ? "added" : "removed",
          2 + LABEL_WIDTH,
        ),
        overflow: "cut",
      }),
    ),
  ];
}
