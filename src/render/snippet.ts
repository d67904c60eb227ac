import { type Span, span } from "./paragraph.js";

/** A line of text with the start and end of each match in it. */
export function snippetSpans({ text, highlights }: { text: string; highlights: [number, number][] }): Span[] {
  const parts = highlights.flatMap(([start, end], position) => [
    span(text.slice(highlights[position - 1]?.[1] ?? 0, start)),
    span(text.slice(start, end), "match"),
  ]);
  return [...parts, span(text.slice(highlights.at(-1)?.[1] ?? 0))];
}
