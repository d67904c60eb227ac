import { analyserOf } from "../../../history/examine.js";
import { withoutPennies } from "../../../insights/cost-wording.js";
import type { Report } from "../../../insights/report.js";
import type { Item, Line, Section } from "../../../insights/section.js";
import { describeReport, verdictOn } from "../../../insights/wording.js";
import { loadPrices } from "../../../pricing/overrides.js";
import { type Paragraph, paragraph, paragraphsToText, span } from "../../../render/paragraph.js";
import { jsonLine } from "../../../text/json.js";
import { oneLine } from "../../../text/sanitize.js";
import { note, Output } from "../output.js";
import { nameOf, sessionSource } from "../session-source.js";
import { cutToWidth } from "../table.js";
import { withProgress } from "../with-progress.js";
import type { ExplainOptions } from "./flags.js";

/** The most that a section shows without `--all`. */
const SHORT = { items: 3, details: 3 };
const SHORT_ITEMS: Record<string, number> = { findings: 8, time: 2 };
/** These are shown whole where there is room: the summary is short, and the causes add up. */
const WHOLE = new Set(["summary", "causes"]);
const SMALL = { dollars: 0.1, tokens: 20_000, milliseconds: 60_000 };
const PIPED = { columns: 160, rows: 60 };
/** For the hint, the line of a clean session or the note that names the session, and the shell's next prompt. */
const SPARE_ROWS = 3;

export async function explain(session: string | undefined, options: ExplainOptions): Promise<void> {
  const source = await sessionSource(session, options.root);
  const prices = loadPrices();
  const analyser = await withProgress(analyserOf, source);
  const report = analyser.report(prices);
  const output = new Output();

  if (options.json) {
    output.write(jsonLine(report));
  } else if (analyser.turnCount === 0) {
    note(`${nameOf(source)} has no messages`);
  } else {
    const { columns, rows } = output.isTerminal && process.stdout.columns ? process.stdout : PIPED;
    const sections = describeReport(report);
    const shown = options.all ? sections : fitted(whatMatters(withoutPennies(sections), report), rows - SPARE_ROWS);
    const parts = shown.map((section) => draw(section, options.all ? undefined : columns));
    const verdict = verdictOn(report);
    if (verdict) parts.splice(1, 0, [paragraph(verdict, report.checks.length > 0 ? "success" : "plain")]);
    else if (!options.all)
      parts.push([paragraph("--all shows every finding, with the id for toolreel view --at.", "dim")]);
    // Headings with nothing under them stand together.
    const gap = (at: number) => (at > 0 && parts.slice(at - 1, at + 1).some(({ length }) => length > 1) ? "\n" : "");
    output.write(parts.map((part, at) => gap(at) + paragraphsToText(part, output.color)).join(""));
  }
  output.flush();
}

/** A small cost gets only its heading and no context, and time gets its lines only if a call was slow. */
function whatMatters(sections: Section[], { cost, time }: Report): Section[] {
  const isCheap = cost.sharesOf === "cost" ? cost.totalUsd < SMALL.dollars : cost.totalTokens < SMALL.tokens;
  const isQuick = (time.slowest[0]?.durationMs ?? 0) < SMALL.milliseconds;
  return sections.flatMap((section) => {
    if (section.key === "context" && isCheap) return [];
    return (section.key === "causes" && isCheap) || (section.key === "time" && isQuick)
      ? { ...section, items: [] }
      : section;
  });
}

/** Takes findings from the least important sections until the rest fits. The first breakage and the summary stay. */
function fitted(sections: Section[], rows: number): Section[] {
  const kept = sections.map((section) => ({
    section,
    count: WHOLE.has(section.key) ? section.items.length : (SHORT_ITEMS[section.key] ?? SHORT.items),
  }));
  const shown = () => kept.map(({ section, count }) => shortened(section, count));
  const shrink = (least: number, ...keys: string[]) => {
    for (const each of kept.toReversed())
      while (keys.includes(each.section.key) && each.count > least && heightOf(shown()) > rows)
        each.count = WHOLE.has(each.section.key) ? least : each.count - 1;
  };
  shrink(0, "time", "context", "waste", "cacheMisses");
  shrink(1, "breakages");
  shrink(1, "causes");
  shrink(SHORT.items, "findings");
  return shown();
}

/** With each section's heading, and the blank line after its findings. */
const heightOf = (sections: Section[]) =>
  sections.reduce(
    (rows, { items }) => rows + Math.min(items.length, 1) + 1 + items.flatMap((item) => [item, ...item.details]).length,
    0,
  );

function shortened(section: Section, count: number): Section {
  const { key, items, summary } = section;
  const detailsAt = (at: number) => (key === "summary" ? 0 : at === 0 ? SHORT.details : 1);
  const kept = items
    .slice(0, count)
    .map(
      (item, at): Item => ({ ...item, details: item.details.filter(({ rank }, nth) => (rank ?? nth) < detailsAt(at)) }),
    );
  const isRanking = key === "time" || key === "context" || WHOLE.has(key);
  const more = isRanking || kept.length === 0 || kept.length === items.length ? "" : ` (${kept.length} shown)`;
  return { ...section, summary: summary + more, items: kept };
}

/** Without `columns` nothing is cut, and each line names its block. */
function draw({ title, summary, items }: Section, columns: number | undefined): Paragraph[] {
  const turnOf = ({ place }: Line) => (place ? `turn ${place.turn}` : "");
  const margin = items.reduce((widest, item) => Math.max(widest, turnOf(item).length), 0) + 2;
  const row = (line: Line, lead: string): Paragraph => {
    const id = columns === undefined && line.place && oneLine(line.place.blockId);
    const notes = [line.source, id && !line.source && turnOf(line), id].filter(Boolean).join(", ");
    const tail = notes && `  [${notes}]`;
    const text = columns ? cutToWidth(line.text, Math.max(20, columns - 2 - lead.length - tail.length)) : line.text;
    return { indent: 2, spans: [span(lead, "dim"), span(text, line.style), span(tail, "dim")] };
  };
  return [
    {
      indent: 0,
      spans: [
        span(title, "heading"),
        span(cutToWidth(`  ${summary}`, Math.max(20, (columns ?? Infinity) - title.length))),
      ],
    },
    ...items.flatMap((item) => [
      row(item, turnOf(item).padEnd(margin)),
      ...item.details.map((detail) => row(detail, " ".repeat(margin + 2))),
    ]),
  ];
}
