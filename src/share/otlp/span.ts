import { createHash } from "node:crypto";

export type Attributes = Record<string, string | number | undefined>;

/** As the conventions count them: `input` includes both kinds of cached tokens. Missing where the log does not say. */
export type Counts = Partial<Record<(typeof COUNTS)[number], number>>;
export const COUNTS = ["input", "output", "cacheRead", "cacheWrite"] as const;

export interface Span {
  /** In hexadecimal: 16 bytes for a trace, 8 for a span. */
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  kind: "internal" | "client";
  /** In milliseconds. */
  start: number;
  end: number;
  attributes: Attributes;
  failed?: boolean;
  /** A call that has no result yet. */
  isOpen?: boolean;
  /** Only on a response, which has no children, so that a store can add up all the spans of a trace. */
  usage?: SpanUsage;
}

export interface SpanUsage {
  /** The same in every log that repeats the response. */
  response: string;
  counts: Counts;
  /** A running total of several requests. */
  isSum: boolean;
  /** The id that the span has without its tokens, which some logs give later. Missing if it has nothing else. */
  bareId?: string;
}

/** The tokens of a whole log, whichever of its turns are sent. */
export interface LogTotal {
  /** Lasts as the log grows. */
  id: string;
  counts: Counts;
}

/** Count by count. One that neither has stays unknown. */
export function combined(a: Counts, b: Counts, combine: (a: number, b: number) => number): Counts {
  const known = COUNTS.filter((name) => (a[name] ?? b[name]) !== undefined);
  return Object.fromEntries(known.map((name) => [name, combine(a[name] ?? 0, b[name] ?? 0)]));
}

export const added = (a: Counts, b: Counts) => combined(a, b, (x, y) => x + y);

export function hashedId(text: string, bytes = 8): string {
  return createHash("sha256")
    .update(text)
    .digest("hex")
    .slice(0, 2 * bytes);
}
