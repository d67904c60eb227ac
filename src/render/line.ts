import { sanitize } from "../text/sanitize.js";

/** What a piece of text is. Each front end decides how that looks. */
export type Style =
  "plain" | "user" | "strong" | "dim" | "success" | "warning" | "error" | "added" | "removed" | "hunk";

export interface Span {
  text: string;
  style: Style;
}

export interface Line {
  /** Columns before the first span. */
  indent: number;
  /** A symbol and a space, such as `● `. Text that wraps lines up after it. */
  marker?: Span;
  spans: Span[];
  /** What to do on a screen too narrow for it. Without this, it runs on. */
  overflow?: "wrap" | "cut";
}

export function span(text: string, style: Style = "plain"): Span {
  return { text, style };
}

export function line(text: string, style: Style = "plain"): Line {
  return { indent: 0, marker: undefined, spans: [{ text, style }], overflow: undefined };
}

/** Lines of text behind a marker, those after the first lined up with it. */
export function marked(marker: Span, texts: string[], style: Style, overflow?: Line["overflow"]): Line[] {
  return texts.map((text, position) => ({
    indent: position === 0 ? 0 : marker.text.length,
    marker: position === 0 ? marker : undefined,
    spans: [{ text, style }],
    overflow,
  }));
}

/** Moves lines to the right, in place. */
export function indent(lines: Line[], columns: number): Line[] {
  for (const each of lines) each.indent += columns;
  return lines;
}

/** The terminal's own sixteen colours, which suit its background whether light or dark. */
const SGR: Record<Style, string> = {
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
};

/** Lines as terminal text. All text is made safe here, whichever renderer or presenter it came from. */
export function linesToText(lines: readonly Line[], color = false): string {
  const paint = ({ text, style }: Span) =>
    color && text && SGR[style] ? `\x1b[${SGR[style]}m${sanitize(text)}\x1b[0m` : sanitize(text);
  let all = "";
  for (const { indent: columns, marker, spans } of lines) {
    let text = marker ? paint(marker) : "";
    for (const each of spans) text += paint(each);
    all += text ? `${" ".repeat(columns)}${text}\n` : "\n";
  }
  return all;
}
