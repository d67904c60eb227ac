import type { LanguageFn } from "highlight.js";
import highlighter from "highlight.js/lib/core";
import { useMemo } from "preact/hooks";
import { grammarOf, highlightedLines } from "../../../render/highlight.js";
import { type Span, span } from "../../../render/paragraph.js";
import { sanitize } from "../../../text/sanitize.js";

/** The build puts them before this script, and an export keeps only those that its session needs. */
declare const grammars: Record<string, LanguageFn | undefined>;

/** Colouring more, or such long lines, would hold the page up. */
const MAX_COLOURED = 40_000;
const LONG_LINE = /^[^\n]{1000}/m;
/** As agents number the lines of a file that they read. */
const GUTTER = /^ *\d+(?:→|\t|$)/;

export function Spans({ spans }: { spans: Span[] }) {
  return (
    <>
      {spans.map(({ text, style }) =>
        style === "plain" ? sanitize(text) : <span class={style}>{sanitize(text)}</span>,
      )}
    </>
  );
}

/** `syntax` is a language's or a file's name. */
export function Code({ text, syntax }: { text: string; syntax: string | undefined }) {
  const spans = useMemo(() => coloured(text, grammarOf(syntax)), [text, syntax]);
  return <Spans spans={spans} />;
}

function coloured(text: string, language: string | undefined): Span[] {
  const grammar = grammars[language ?? ""];
  if (!language || !grammar || text.length > MAX_COLOURED || LONG_LINE.test(text)) return [span(text)];
  if (!highlighter.getLanguage(language)) highlighter.registerLanguage(language, grammar);
  const lines = text.split("\n");
  const gutters = GUTTER.test(lines[0] ?? "") ? lines.map((line) => GUTTER.exec(line)?.[0] ?? "") : [];
  const code = lines.map((line, at) => line.slice(gutters[at]?.length)).join("\n");
  return highlightedLines(highlighter.highlight(code, { language, ignoreIllegals: true }).value).flatMap(
    (spans, at) => [...(at > 0 ? [span("\n")] : []), ...(gutters[at] ? [span(gutters[at], "dim")] : []), ...spans],
  );
}
