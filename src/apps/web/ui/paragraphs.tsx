import type { ComponentChildren } from "preact";
import { grammarOf } from "../../../render/highlight.js";
import type { Paragraph } from "../../../render/paragraph.js";
import { plural } from "../../../text/format.js";
import { textOf } from "../../view-model/drawn.js";
import { useKept } from "../place/memory.js";
import { Code, Spans } from "./code.js";
import { keepInView } from "./keep-in-view.js";
import { Markdown } from "./markdown.js";

const LINES = 200;
const CHARACTERS_PER_LINE = 150;
/** Each request for more shows this many times as much. */
const GROWTH = 5;
const LINES_AFTER_MATCH = 20;

interface ParagraphsProps {
  paragraphs: Paragraph[];
  class?: string;
  /** Tells it from the others of its row, for remembering how much it shows. */
  name?: string;
  /** It shows at least enough to have every match of this. */
  finds?: RegExp;
  /** About how many to show at first. */
  lines?: number;
  /** The file that the lines of a diff are from, to colour them by. */
  changedFile?: string;
  /** What stands at the end of the paragraph at this position. */
  aside?(at: number): ComponentChildren;
  /** The paragraph at this position was clicked or tapped. */
  onPick?(at: number): void;
  picked?: number;
}

/** What the terminal's renderers and presenters draw, as elements. Long content comes a part at a time. */
export function Paragraphs({
  paragraphs,
  lines = LINES,
  changedFile,
  aside,
  finds,
  onPick,
  ...props
}: ParagraphsProps) {
  const [factor, setFactor] = useKept(`${props.name ?? ""} lines`, 1);
  if (paragraphs.length === 0) return null;
  const limit = Math.max(lines * factor, finds ? linesToLastMatch(paragraphs, finds) : 0);
  const { shown, isCut } = firstLines(paragraphs, limit);
  const least = shown.reduce((least, { indent }) => Math.min(least, indent), Number.POSITIVE_INFINITY);
  return (
    <div class={`lines ${props.class ?? ""}`}>
      {shown.map((paragraph, at) => (
        <Line
          paragraph={{ ...paragraph, indent: paragraph.indent - least }}
          changedFile={changedFile}
          isPicked={at === props.picked}
          onPick={onPick && (() => onPick(at))}
        >
          {aside?.(at)}
        </Line>
      ))}
      {isCut && (
        <button type="button" class="more" onClick={() => setFactor(Math.max(limit * GROWTH, LINES) / lines)}>
          {moreLabel(paragraphs)}
        </button>
      )}
    </div>
  );
}

/** A long line counts for as many as `firstLines` allows it. Markdown's matches are known only once it is drawn. */
function linesToLastMatch(paragraphs: Paragraph[], pattern: RegExp): number {
  if (paragraphs.some(({ syntax }) => syntax === "markdown")) return Number.POSITIVE_INFINITY;
  const text = paragraphs.map((each) => (each.marker?.text ?? "") + textOf(each)).join("\n");
  let end = 0;
  for (const { index, 0: found } of text.matchAll(pattern)) end = index + found.length;
  return end && text.slice(0, end).split("\n").length + Math.ceil(end / CHARACTERS_PER_LINE) + LINES_AFTER_MATCH;
}

function moreLabel(paragraphs: Paragraph[]): string {
  const lines = paragraphs.reduce((sum, each) => sum + textOf(each).split("\n").length, 0);
  return lines > 1 ? `Show more (${plural(lines, "line")} in all)` : "Show more";
}

interface LineProps extends Pick<ParagraphsProps, "changedFile"> {
  paragraph: Paragraph;
  isPicked: boolean;
  onPick: (() => void) | undefined;
  children?: ComponentChildren;
}

function Line({ paragraph, changedFile, isPicked, onPick, children }: LineProps) {
  const { indent, marker, spans, syntax, overflow } = paragraph;
  const text = textOf(paragraph);
  const sign = grammarOf(changedFile) && signOf(paragraph);
  const pick = ({ currentTarget }: { currentTarget: Element }) => {
    keepInView(currentTarget);
    onPick?.();
  };
  return (
    // biome-ignore lint/a11y: a keyboard has the link in `aside` for the same
    <div
      class={`line is-${spans[0]?.style} ${overflow ?? ""} ${isPicked ? "picked" : ""}`}
      onClick={onPick && pick}
      style={indent ? { paddingLeft: `${indent + 1}ch` } : undefined}
    >
      {marker && <span class={`marker ${marker.style}`}>{marker.text}</span>}
      {sign && <span class={`marker sign ${spans[0]?.style}`}>{sign}</span>}
      {syntax === "markdown" ? (
        <Markdown text={text} />
      ) : (
        <span class="content">
          {sign ? (
            <Code text={text.slice(1)} syntax={changedFile} />
          ) : syntax ? (
            <Code text={text} syntax={syntax} />
          ) : (
            <Spans spans={spans} />
          )}
        </span>
      )}
      {children}
    </div>
  );
}

/** The first character of a line of a diff. It stands apart, so that a wrapped line does not run under it. */
function signOf(paragraph: Paragraph): string | undefined {
  const { spans, syntax, marker } = paragraph;
  if (syntax || marker || !/^(added|removed|plain)$/.test(spans[0]?.style ?? "plain")) return undefined;
  return /^[-+ ]/.exec(textOf(paragraph))?.[0];
}

function firstLines(paragraphs: Paragraph[], lines: number): { shown: Paragraph[]; isCut: boolean } {
  const shown: Paragraph[] = [];
  let left = lines;
  for (const paragraph of paragraphs) {
    if (left <= 0) return { shown, isCut: true };
    const text = textOf(paragraph);
    const kept = text
      .slice(0, Math.max(left, LINES) * CHARACTERS_PER_LINE)
      .split("\n")
      .slice(0, left);
    const start = kept.join("\n");
    if (start.length < text.length) {
      shown.push({ ...paragraph, spans: [{ text: start, style: paragraph.spans[0]?.style ?? "plain" }] });
      return { shown, isCut: true };
    }
    shown.push(paragraph);
    left -= kept.length;
  }
  return { shown, isCut: false };
}
