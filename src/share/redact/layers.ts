// Text within text: a JSON string, a quoted script, an address's query. Rules read it with its escapes taken off.
import type { Finding } from "./finding.js";
import { matchAt, matchesIn } from "./lines.js";

/** A stretch of a text, and how to take its escapes off. */
export interface Layer {
  start: number;
  end: number;
  escapes: RegExp;
  decode(sequence: string): string;
}

export interface Quoted {
  quote: string;
  /** Of what is between the quotes. */
  start: number;
  end: number;
}

const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
const ENTITIES: Record<string, string> = { quot: '"', apos: "'", lt: "<", gt: ">", amp: "&" };
const character = (hex: string) => String.fromCharCode(Number.parseInt(hex, 16));

export const BACKSLASHES = {
  escapes: /\\(?:u[\da-fA-F]{4}|[nrt"'\\/$`])/g,
  decode: (sequence: string) =>
    sequence.length > 2 ? character(sequence.slice(2)) : (CONTROLS[sequence.charAt(1)] ?? sequence.charAt(1)),
};
const PERCENTS = { escapes: /%[0-7][\da-f]/gi, decode: (sequence: string) => character(sequence.slice(1)) };
const MARKUP = {
  escapes: /&(?:quot|apos|lt|gt|amp|#3[49]|#x2[27]);/g,
  decode: (sequence: string) => ENTITIES[sequence.slice(1, -1)] ?? (/34|22/.test(sequence) ? '"' : "'"),
};

const HAS_ESCAPE = /\\[nt"u]/;
const PERCENT_SIGN = /%3[AD]/gi;
const ADDRESS_PART = /[\w.~%+*!-]/;
const ESCAPED_QUOTE_TO_END = /&(?:quot|apos|#3[49]|#x2[27]);[^\n<"]*/g;
const QUOTE_OR_BREAK = /["'`\n]/g;

/** The quoted stretches of each line. An apostrophe opens none, and a double quote that is not closed runs to the line's end. */
export function* quotedIn(text: string, quotes: string): Generator<Quoted> {
  let unclosed = "";
  for (let at = 0, match = matchAt(QUOTE_OR_BREAK, text, 0); match; match = matchAt(QUOTE_OR_BREAK, text, at)) {
    const { 0: quote, index } = match;
    at = index + 1;
    if (quote === "\n") unclosed = "";
    if (!quotes.includes(quote) || unclosed.includes(quote) || text[index - 1] === "\\") continue;
    if (quote === "'" && /(?<![-\s])\w$/.test(text.slice(Math.max(0, index - 2), index))) continue;
    let end = at;
    for (; end < text.length && text[end] !== quote && text[end] !== "\n"; end++) {
      if (quote === '"' && text[end] === "\\" && text[end + 1] !== "\n") end++;
      // How a shell puts a quote within single quotes.
      else if (quote === "'" && text.startsWith("'\\''", end + 1)) end += 4;
    }
    const isClosed = text[end] === quote;
    if (!isClosed) unclosed += quote;
    if (!isClosed && quote !== '"') continue;
    yield { quote, start: at, end: Math.min(end, text.length) };
    at = end + 1;
    if (!isClosed) unclosed = "";
  }
}

export function* escapedIn(text: string): Generator<Layer> {
  for (const { start, end } of HAS_ESCAPE.test(text) ? quotedIn(text, '"') : []) {
    if (HAS_ESCAPE.test(text.slice(start, end))) yield { start, end, ...BACKSLASHES };
  }
  for (let end = 0, sign = matchAt(PERCENT_SIGN, text, 0); sign; sign = matchAt(PERCENT_SIGN, text, end)) {
    let start = sign.index;
    while (ADDRESS_PART.test(text.charAt(start - 1))) start--;
    for (end = sign.index; ADDRESS_PART.test(text.charAt(end)); ) end++;
    yield { start, end, ...PERCENTS };
  }
  for (const { 0: rest, index } of matchesIn(text, ESCAPED_QUOTE_TO_END)) {
    const name = /[\w.-]*[ =:]*$/.exec(text.slice(Math.max(0, index - 40), index))?.[0] ?? "";
    yield { start: index - name.length, end: index + rest.length, ...MARKUP };
  }
}

/** What `find` finds in the layer, at its places in the text. */
export function findInLayer(text: string, layer: Layer, find: (inner: string) => Finding[]): Finding[] {
  const raw = text.slice(layer.start, layer.end);
  const inner = raw.replace(layer.escapes, layer.decode);
  const findings = find(inner);
  if (findings.length === 0) return findings;

  // Where each character of the inner text starts and ends in the raw one.
  const [starts, ends] = [new Uint32Array(inner.length), new Uint32Array(inner.length)];
  let [from, to] = [0, 0];
  const place = (start: number, end: number) => {
    starts[to] = start;
    ends[to++] = end;
  };
  for (const { 0: sequence, index } of matchesIn(raw, layer.escapes)) {
    for (; from < index; from++) place(from, from + 1);
    from += sequence.length;
    const decoded = layer.decode(sequence);
    // A longer result is a word of a list, which stands in the raw text as it is, perhaps within quotes.
    const first = index + sequence.indexOf(decoded);
    if (decoded.length === 1) place(index, from);
    else for (let at = first; at < first + decoded.length; at++) place(at, at + 1);
  }
  for (; from < raw.length; from++) place(from, from + 1);
  return findings.map((finding) => ({
    ...finding,
    secret: finding.secret ?? inner.slice(finding.start, finding.end),
    start: layer.start + (starts[finding.start] ?? 0),
    end: layer.start + (ends[finding.end - 1] ?? raw.length),
  }));
}
