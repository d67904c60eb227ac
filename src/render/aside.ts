import { marked, type Paragraph, type Style, span } from "./paragraph.js";

/** A line that is neither the user's nor the model's. */
export function aside(text: string, style: Style = "dim"): Paragraph {
  return marked(span(style === "error" ? "✗ " : "✱ ", style), text, style, "wrap");
}
