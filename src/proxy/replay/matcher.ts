import { isDeepStrictEqual } from "node:util";
import type { ModelCall } from "../../agents/recording/dialect.js";
import { modelCallOf } from "../../agents/recording/dialects/index.js";
import { type HttpRequest, pathOf } from "../../agents/recording/exchange.js";
import type { Exchange, RecordedTraffic } from "../../agents/recording/read-exchanges.js";
import { groupBy } from "../../text/groups.js";
import { truncate } from "../../text/truncate.js";
import { unifiedDiff } from "../../text/unified-diff.js";
import { asFields } from "../../transcript/values.js";
import { essenceReader } from "./essence.js";

const MAX_DIFF_LINES = 60;

interface Asked {
  /** Requests of one kind could have each other's responses. */
  kind: string;
  essence: string[];
  call?: ModelCall;
  json?: unknown;
}

interface Entry extends Asked {
  exchange: Exchange;
  number: number;
  isUsed: boolean;
}

export interface Miss {
  problem: string;
  isModelCall: boolean;
}

/** Finds the recorded exchange that a request repeats. */
export class Matcher {
  private readonly entries: Entry[];
  /** By the last text of their conversations, so that a request is compared with few. */
  private readonly byEnd: Map<string | undefined, Entry[]>;
  private readonly essenceNow: ReturnType<typeof essenceReader>;

  constructor({ info, exchanges }: RecordedTraffic, cwd: string) {
    const essenceThen = essenceReader(info.cwd);
    this.essenceNow = essenceReader(info.cwd && cwd);
    this.entries = exchanges.map((exchange, position) => ({
      ...askedBy(exchange.request, essenceThen),
      exchange,
      number: position + 1,
      isUsed: false,
    }));
    this.byEnd = groupBy(this.entries, ({ essence }) => essence.at(-1));
  }

  /** Equal requests get their responses in the recorded order, so a retry is replayed too. The last one repeats. */
  match(request: HttpRequest): { exchange: Exchange } | Miss {
    const asked = askedBy(request, this.essenceNow);
    const isOfKind = ({ kind }: Entry) => kind === asked.kind;
    const equal = (this.byEnd.get(asked.essence.at(-1)) ?? [])
      .filter(isOfKind)
      .filter(
        ({ essence }) =>
          essence.length === asked.essence.length && sharedStart(essence, asked.essence) === essence.length,
      );
    const best = equal.reduce((most, entry) => Math.max(most, likeness(entry, asked)), 0);
    const closest = equal.filter((entry) => likeness(entry, asked) === best);
    const entry = closest.find(({ isUsed }) => !isUsed) ?? closest.at(-1);
    if (!entry)
      return { problem: describeMiss(asked, this.entries.filter(isOfKind)), isModelCall: asked.call !== undefined };
    entry.isUsed = true;
    return { exchange: entry.exchange };
  }
}

function askedBy(request: HttpRequest, essenceOf: ReturnType<typeof essenceReader>): Asked {
  const { method, url, json } = request;
  const asked = modelCallOf(request);
  // The recorded path may have had a gateway's prefix before it.
  if (!asked) return { kind: `${method} …/${pathOf(url).split("/").at(-1)}`, essence: [], json };
  const isStreamed = asFields(json).stream === true || /:stream/.test(url);
  const kind = `${isStreamed ? "streamed" : "unstreamed"} ${asked.dialect.name}`;
  return { kind, essence: essenceOf(asked.call, asked.dialect), call: asked.call };
}

/** Tells apart requests with the same conversation, such as a prompt and the request for its title. */
function likeness({ call: a, json }: Asked, { call: b, json: other }: Asked): number {
  if (!a || !b) return Number(isDeepStrictEqual(json, other));
  const hasTools = ({ tools }: ModelCall) => tools.length > 0;
  return (
    4 * Number(hasTools(a) === hasTools(b)) +
    2 * Number(a.model === b.model) +
    Number(isDeepStrictEqual(a.system, b.system))
  );
}

function sharedStart(a: string[], b: string[]): number {
  const first = a.findIndex((text, position) => text !== b[position]);
  return first < 0 ? a.length : first;
}

function describeMiss({ kind, essence }: Asked, candidates: Entry[]): string {
  const distance = (entry: Entry) => [
    -sharedStart(entry.essence, essence),
    Math.abs(entry.essence.length - essence.length),
    Number(entry.isUsed),
  ];
  const byDistance = (a: Entry, b: Entry) =>
    distance(a)
      .map((value, at) => value - (distance(b)[at] ?? 0))
      .find(Boolean) ?? 0;
  const nearest = candidates.reduce<Entry | undefined>(
    (best, each) => (best && byDistance(best, each) <= 0 ? best : each),
    undefined,
  );
  if (!nearest) return `the recording has no ${kind} request.`;
  const [recorded = "", sent = ""] = [nearest.essence, essence].map((texts) =>
    texts.map((text) => `${text}\n`).join(""),
  );
  const lines = unifiedDiff(recorded, sent).trimEnd().split("\n");
  const shown = [
    ...lines.slice(0, MAX_DIFF_LINES).map((line) => truncate(line, 500)),
    ...(lines.length > MAX_DIFF_LINES ? ["…"] : []),
  ];
  return `no recorded request matches this one. The nearest is number ${nearest.number}:\n--- recorded\n+++ sent\n${shown.join("\n")}`;
}
