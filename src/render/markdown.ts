// This build is one file, which loads in a third of the time.
import MarkdownIt, { type Token } from "markdown-it/browser";
import { sanitize } from "../text/sanitize.js";
import type { WidthOf } from "./fit.js";
import { type Paragraph, paragraph, type Span, type Style, span } from "./paragraph.js";

// Without `text_join`, an escape stays a token of its own.
const parser = new MarkdownIt().disable("text_join");

/** In an agent's prose these are parts of paths, as in `__init__.py` and `C:\me\.config`, far more often than markup. */
const LITERAL_MARKUP = new Set(["__", "\\."]);

const INLINE_STYLES: Record<string, Style> = { strong: "strong", em: "emphasis", s: "struck", a: "link" };
const TASK = /^\[([ xX])\] /;
const COLUMN_GAP = " │ ";

/** Markdown as paragraphs, for a space this many columns wide. HTML in it stays text. */
export function drawMarkdown(text: string, base: Style, columns: number, widthOf: WidthOf): Paragraph[] {
  const drawn: Paragraph[] = [];
  /** How far each open list item or quotation moves its content. */
  const insets: number[] = [];
  const inset = () => insets.reduce((sum, each) => sum + each, 0);
  let marker: Span | undefined;
  let quotes = 0;
  let style = base;
  let table: Span[][][] | undefined;
  let endLine = 0;

  const add = (spans: Span[], more?: Partial<Paragraph>) => {
    const hanging = marker ?? (quotes > 0 ? span("│ ", "dim") : undefined);
    drawn.push({ indent: inset() - (hanging?.text.length ?? 0), marker: hanging, spans, overflow: "wrap", ...more });
    marker = undefined;
  };
  const lines = text.split("\n");

  for (const token of parser.parse(text, {})) {
    // Blank lines are kept where the writer put them.
    const [startLine = 0] = token.map ?? [];
    if (startLine > endLine && !table && !lines[startLine - 1]?.replaceAll(">", "").trim()) drawn.push(paragraph(""));
    endLine = Math.max(endLine, startLine);

    switch (token.type) {
      case "list_item_open":
        if (marker) add([]);
        marker = span(token.info ? `${token.info}${token.markup} ` : "• ", "dim");
        insets.push(marker.text.length);
        break;
      case "list_item_close":
        if (marker) add([]);
        insets.pop();
        break;
      case "blockquote_open":
        quotes++;
        insets.push(2);
        break;
      case "blockquote_close":
        quotes--;
        insets.pop();
        break;
      case "heading_open":
      case "th_open":
        style = token.tag === "th" ? "strong" : "heading";
        break;
      case "heading_close":
      case "th_close":
        style = base;
        break;
      case "fence":
      case "code_block":
        add([span(token.content.replace(/\n$/, ""), "code")], {
          overflow: undefined,
          syntax: /\w\S*/.exec(token.info)?.[0],
        });
        break;
      case "hr":
        add([span("─".repeat(Math.max(3, Math.min(40, columns - inset()))), "dim")]);
        break;
      case "table_open":
        table = [];
        break;
      case "tr_open":
        table?.push([]);
        break;
      case "table_close":
        for (const row of drawTable(table ?? [], columns - inset(), widthOf)) add(row);
        table = undefined;
        break;
      case "inline": {
        const spans = drawInline(token.children ?? [], style);
        if (table) table.at(-1)?.push(spans);
        else add(marker ? withCheckbox(spans) : spans);
      }
    }
  }
  // Such as a text of nothing but link definitions.
  return drawn.length > 0 ? drawn : [{ ...paragraph(text, base), overflow: "wrap" }];
}

function drawInline(tokens: Token[], base: Style): Span[] {
  const spans: Span[] = [];
  const styles = [base];
  let address = "";
  for (const token of tokens) {
    if (LITERAL_MARKUP.has(token.markup)) {
      spans.push(span(token.markup, styles.at(-1)));
      continue;
    }
    if (token.nesting > 0) styles.push(INLINE_STYLES[token.tag] ?? base);
    if (token.nesting < 0) styles.pop();
    if (token.type === "link_open") address = token.markup === "autolink" ? "" : String(token.attrGet("href"));
    if (token.type === "link_close" && address && address !== spans.at(-1)?.text)
      spans.push(span(` (${address})`, "dim"));
    if (token.type.endsWith("break")) spans.push(span("\n"));
    else if (token.type === "image") spans.push(span(`[Image: ${token.content}] (${token.attrGet("src")})`, "dim"));
    else if (token.content) spans.push(span(token.content, token.type === "code_inline" ? "code" : styles.at(-1)));
  }
  // An entity can stand for a control character.
  return spans.map(({ text, style }) => span(sanitize(text), style));
}

function withCheckbox(spans: Span[]): Span[] {
  const [first, ...rest] = spans;
  const box = (_: string, mark: string) => (mark === " " ? "☐ " : "☒ ");
  return first ? [span(first.text.replace(TASK, box), first.style), ...rest] : spans;
}

/** Aligned columns where they fit, and else each row as a list of its cells under their headings. */
function drawTable([head = [], ...body]: Span[][][], columns: number, widthOf: WidthOf): Span[][] {
  const measure = (cell: Span[] = []) => widthOf(cell.map(({ text }) => text).join(""));
  const widths = head.map((cell, at) => body.reduce((most, row) => Math.max(most, measure(row[at])), measure(cell)));
  const rule = widths.map((width) => "─".repeat(width)).join("─┼─");
  if (rule.length > columns && body.length > 0) {
    const listed = (row: Span[][]) => row.map((cell, at) => [...(head[at] ?? []), span(": ", "dim"), ...cell]);
    return body.flatMap((row) => [[], ...listed(row)]).slice(1);
  }
  const aligned = (row: Span[][]) =>
    row.flatMap((cell, at) => {
      const padding = " ".repeat((widths[at] ?? 0) - measure(cell));
      return at < row.length - 1 ? [...cell, span(padding + COLUMN_GAP, "dim")] : cell;
    });
  return [aligned(head), [span(rule, "dim")], ...body.map(aligned)];
}
