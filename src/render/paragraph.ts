import { sanitize } from "../text/sanitize.js";

/** What a piece of text is. Each front end decides how that looks. */
export type Style =
  | "plain"
  | "user"
  | "strong"
  | "dim"
  | "success"
  | "warning"
  | "error"
  | "added"
  | "removed"
  | "hunk"
  | "match"
  | "heading"
  | "emphasis"
  | "struck"
  | "code"
  | "link"
  | "keyword"
  | "string"
  | "literal"
  | "name";

/** A piece of text in one style. */
export interface Span {
  text: string;
  style: Style;
}

/** Text that starts on a new line. Its further lines, after a newline or a wrap, line up with its first. */
export interface Paragraph {
  /** Columns before the marker. */
  indent: number;
  /** A symbol and a space, such as `● `, that hangs to the left of the text. */
  marker?: Span;
  spans: Span[];
  /** What to do with a line that is too long for the screen. Without this, it runs on. */
  overflow?: "wrap" | "cut";
  /** What the text is written in, for front ends that colour it: `markdown`, a language or a file's name. */
  syntax?: string;
}

export function span(text: string, style: Style = "plain"): Span {
  return { text, style };
}

export function paragraph(text: string, style: Style = "plain", indent = 0): Paragraph {
  return { indent, marker: undefined, spans: [{ text, style }], overflow: undefined };
}

export function marked(
  marker: Span,
  text: string,
  style: Style,
  overflow?: Paragraph["overflow"],
  indent = 0,
): Paragraph {
  return { indent, marker, spans: [{ text, style }], overflow };
}

/** Moves paragraphs to the right, in place. */
export function indent(paragraphs: Paragraph[], columns: number): Paragraph[] {
  for (const each of paragraphs) each.indent += columns;
  return paragraphs;
}

/** The terminal's own sixteen colours, which suit its background whether light or dark. */
export const SGR: Record<Style, string> = {
  plain: "",
  user: "1;36",
  strong: "1",
  dim: "2",
  success: "32",
  warning: "33",
  error: "31",
  added: "32",
  removed: "31",
  hunk: "36",
  match: "1;4;33",
  heading: "1;35",
  emphasis: "3",
  struck: "9",
  code: "36",
  link: "4",
  keyword: "35",
  string: "32",
  literal: "36",
  name: "34",
};

/** Line by line, so that `head` and `grep` cannot leave a colour switched on. */
function paint({ text, style }: Span): string {
  return SGR[style] ? sanitize(text).replace(/[^\n]+/g, `\x1b[${SGR[style]}m$&\x1b[0m`) : sanitize(text);
}

const BEFORE_TEXT = /\n(?=[^\n])/g;

/** Paragraphs as terminal text. All text is made safe here, whichever renderer or presenter it came from. */
export function paragraphsToText(paragraphs: readonly Paragraph[], color = false): string {
  let all = "";
  paragraphs.forEach(({ indent: columns, marker, spans }) => {
    let text = "";
    for (let at = 0; at < spans.length; at++) text += color ? paint(spans[at] as Span) : spans[at]?.text;
    if (text.includes("\n")) text = text.replace(BEFORE_TEXT, `\n${spaces(columns + (marker?.text.length ?? 0))}`);
    if (marker) text = (color ? paint(marker) : marker.text) + text;
    all += text ? `${spaces(columns)}${text}\n` : "\n";
  });
  return color ? all : sanitize(all);
}

const SPACES: string[] = [];

function spaces(count: number): string {
  SPACES[count] ??= " ".repeat(count);
  return SPACES[count];
}
