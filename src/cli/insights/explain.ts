import { Analyser } from "../../insights/analyser.js";
import { CLEAN, describeReport, type Item, isClean, type Line, type Section } from "../../insights/wording.js";
import { loadPrices } from "../../pricing/overrides.js";
import { type Paragraph, paragraph, paragraphsToText, span } from "../../render/paragraph.js";
import { jsonLine } from "../../text/json.js";
import { oneLine } from "../../text/sanitize.js";
import { Assembler } from "../../transcript/assembler.js";
import { note, Output } from "../output.js";
import { sessionSource } from "../session-source.js";
import { cutToWidth } from "../table.js";
import type { ExplainOptions } from "./command.js";
import { feed, nameOf } from "./feed.js";

/** What fits one screen. */
const SHORT = { items: 3, details: 3, slowCalls: 2 };
const PIPED_COLUMNS = 160;

export async function explain(session: string | undefined, options: ExplainOptions): Promise<void> {
  const source = await sessionSource(session, options.root);
  const prices = loadPrices();
  const analyser: Analyser = new Analyser(() => assembler.session.cwd);
  const assembler = new Assembler(analyser);
  await feed(source, assembler, { only: "outcomes" });
  const report = analyser.report(prices);
  const output = new Output();

  if (options.json) {
    output.write(jsonLine(report));
  } else if (analyser.turnCount === 0) {
    note(`${nameOf(source)} has no messages`);
  } else {
    const columns = (output.isTerminal && process.stdout.columns) || PIPED_COLUMNS;
    const sections = describeReport(report);
    const shown = options.all ? sections : sections.map(shortened);
    const parts = shown.map((section) => draw(section, options.all ? undefined : columns));
    if (isClean(report)) parts.unshift([paragraph(CLEAN, "success")]);
    if (!options.all && !isClean(report))
      parts.push([paragraph("--all shows every finding, with the id for toolreel view --at.", "dim")]);
    output.write(parts.map((part) => paragraphsToText(part, output.color)).join("\n"));
  }
  output.flush();
}

function shortened(section: Section): Section {
  const { key, items } = section;
  const kept = items
    .slice(0, key === "time" ? SHORT.slowCalls : SHORT.items)
    .map((item, at): Item => ({ ...item, details: item.details.slice(0, at === 0 ? SHORT.details : 1) }));
  const isRanking = key === "time" || key === "context";
  const more: Item = { text: `and ${items.length - kept.length} more`, style: "dim", details: [] };
  return { ...section, items: isRanking || kept.length === items.length ? kept : [...kept, more] };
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
    { indent: 0, spans: [span(title, "heading"), span(`  ${summary}`)] },
    ...items.flatMap((item) => [
      row(item, turnOf(item).padEnd(margin)),
      ...item.details.map((detail) => row(detail, " ".repeat(margin + 2))),
    ]),
  ];
}
