import { LONGEST_RESPONSE_MS } from "../../transcript/usage.js";
import type { Mark, SentRecord } from "./sent-record.js";
import { added, COUNTS, type Counts, combined, hashedId, type LogTotal, type Span, type SpanUsage } from "./span.js";

/** A span to send, and what to remember of it. */
export interface Parcel {
  span: Span;
  marks: Mark[];
}

/** Which of the spans that were sent before go again. */
export type Resend = "none" | "unconfirmed" | "all";

/**
 * Picks what a place lacks. A store may replace a span that comes again, or add up the tokens of all that ever came,
 * or both. So a token is sent once, and a span that had tokens is never sent again.
 */
export class Unsent {
  skipped = 0;
  /** Of those, the ones that may never have arrived. */
  unconfirmed = 0;
  /** Spans that were sent before, and have since grown or ended. */
  updated = 0;
  /** What this run has picked. The record has it only once it is on its way. */
  private readonly picked = new Map<string, Mark>();
  private recorded = new Map<string, Mark>();

  constructor(
    private readonly record: SentRecord,
    private readonly resend: Resend,
  ) {}

  among(spans: Span[], log: LogTotal): Parcel[] {
    const ids = [log.id, ...spans.flatMap(idsOf)];
    if (this.resend !== "all") this.recorded = this.record.find(ids, this.resend === "none");
    const sumsLast = [...spans.filter(({ usage }) => !usage?.isSum), ...spans.filter(({ usage }) => usage?.isSum)];
    return sumsLast.flatMap((span) => {
      const news = span.usage ? this.ofResponse(span, span.usage) : this.ofSpan(span);
      const parcel = news && this.within(log, news);
      for (const mark of parcel?.marks ?? []) this.picked.set(mark.id, mark);
      return parcel ?? [];
    });
  }

  /** A log may end with a sum that takes the place of earlier counts. That sum gets only what is left of the total. */
  private within(log: LogTotal, { span, marks }: Parcel): Parcel {
    if (!span.usage) return { span, marks };
    const spent = this.known(log.id)?.counts ?? {};
    const { counts: own, isSum } = span.usage;
    const counts = isSum ? beyond(own, beyond(added(spent, own), log.counts)) : own;
    const tally = { id: log.id, start: 0, end: 0, counts: added(spent, counts) };
    return { span: { ...span, usage: { ...span.usage, counts } }, marks: [...marks, tally] };
  }

  private known(id: string | undefined): Mark | undefined {
    return id === undefined ? undefined : (this.picked.get(id) ?? this.recorded.get(id));
  }

  private skip(mark: Mark): undefined {
    // A second copy of a log that this run has read already.
    if (this.picked.has(mark.id)) return;
    this.skipped++;
    if (mark.isUnconfirmed) this.unconfirmed++;
  }

  /** It only ever grows, so that a part of a session, or an older copy of it, takes nothing back. */
  private ofSpan(span: Span): Parcel | undefined {
    const sent = this.known(span.spanId);
    if (!sent) return { span, marks: [markOf(span)] };
    const hasGrown = span.start < sent.start || span.end > sent.end;
    const hasNews = sent.isOpen ? hasGrown || !span.isOpen : hasGrown && !span.isOpen;
    if (!hasNews || sent.counts) return this.skip(sent);
    this.updated++;
    const grown = { ...span, start: Math.min(span.start, sent.start), end: Math.max(span.end, sent.end) };
    return { span: grown, marks: [markOf(grown)] };
  }

  private ofResponse(span: Span, usage: SpanUsage): Parcel | undefined {
    const sent = this.known(span.spanId) ?? this.known(usage.bareId);
    const responseId = this.responseIdOf(span, usage);
    const counted = larger(sent?.counts, this.known(responseId)?.counts);
    const counts = counted ? increase(counted, usage.counts) : usage.counts;
    const spanId = sent?.id ?? span.spanId;
    const whole = { start: span.start, end: Math.max(span.end, sent?.end ?? 0), counts: larger(counted, usage.counts) };
    // Under the id that it would have without tokens, since a log may also move them to a sum.
    const marks = [sent?.id ?? usage.bareId ?? spanId, responseId].map((id) => ({ ...whole, id }));
    const uncounted = { ...span, usage: counts && { ...usage, counts } };

    if (sent?.counts) {
      if (!counts && (span.end <= sent.end || !usage.bareId)) return this.skip(sent);
      // It was still being written, or it is a running total. The rest goes in a span beside it.
      this.updated++;
      const rest = {
        ...uncounted,
        spanId: hashedId(`${spanId} after ${sent.end} ${COUNTS.map((name) => counted?.[name])}`),
        start: Math.min(sent.end, span.end),
        attributes: { ...span.attributes, "toolreel.continues": "true" },
      };
      return { span: rest, marks };
    }
    if (!counts) {
      // A fork's copy has its place in the fork's trace, but its tokens are in another.
      const bareId = sent?.id ?? usage.bareId;
      return bareId === undefined ? undefined : this.ofSpan({ ...uncounted, spanId: bareId });
    }
    if (sent) this.updated++;
    return { span: { ...uncounted, spanId }, marks };
  }

  /** A gateway may give every response one id. As in the index, they are told apart by their input and time. */
  private responseIdOf(span: Span, usage: SpanUsage): string {
    const [byId, byInput] = responseIds(usage);
    const first = usage.isSum ? undefined : this.known(byId);
    const [before, now] = [first?.counts?.input, usage.counts.input];
    const isAnother = first && before && now && before !== now && Math.abs(first.end - span.end) >= LONGEST_RESPONSE_MS;
    return isAnother ? byInput : byId;
  }
}

function responseIds({ response, counts }: SpanUsage): [string, string] {
  return [hashedId(`response ${response}`), hashedId(`response ${response} of ${counts.input}`)];
}

function idsOf({ spanId, usage }: Span): string[] {
  return usage ? [spanId, usage.bareId ?? spanId, ...responseIds(usage)] : [spanId];
}

const markOf = ({ spanId, start, end, isOpen }: Span): Mark => ({ id: spanId, start, end, isOpen });

const larger = (a: Counts | undefined, b: Counts | undefined) => (a && b ? combined(a, b, Math.max) : (a ?? b));

/** By how much each of the counts exceeds its limit. */
function beyond(counts: Counts, limits: Counts): Counts {
  const known = COUNTS.filter((name) => counts[name] !== undefined);
  return Object.fromEntries(known.map((name) => [name, Math.max(0, (counts[name] ?? 0) - (limits[name] ?? 0))]));
}

/** Nothing if no count has grown. */
function increase(before: Counts, now: Counts): Counts | undefined {
  const rest = beyond(now, before);
  return Object.values(rest).some((count) => count > 0) ? rest : undefined;
}
