import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ALL, sessionsIn } from "../../../test/support/corpus.js";
import { spread } from "../../../test/support/fuzz.js";
import { needCorpus } from "../../../test/support/needs.js";
import { readTranscript, type Transcript } from "../../agents/reading/read-transcript.js";
import { LogError } from "../../sources/errors.js";
import { inputOf } from "../../transcript/usage.js";
import { SentRecord } from "./sent-record.js";
import { totalOf, traceIdOf, traceOf } from "./trace.js";
import { Unsent } from "./unsent.js";

const STEPS = 12;
const sum = (numbers) => numbers.reduce((total, number) => total + (number ?? 0), 0);
const tokensIn = (spans) => ["input", "output"].map((name) => sum(spans.map(({ usage }) => usage?.counts[name])));
const spansOf = (transcript) => traceOf(transcript, traceIdOf(transcript), false);

/** One run of the command, whose every span arrives. */
function send(record, spans, total = { id: "f".repeat(16), counts: { input: 99, output: 99 } }) {
  const parcels = new Unsent(record, "none").among(spans, total);
  record.confirm(record.begin(parcels.flatMap(({ marks }) => marks)));
  return parcels.map(({ span }) => span);
}

const response = (traceId, minute, counts, usage) => ({
  traceId,
  spanId: traceId.repeat(16),
  name: "chat",
  start: minute * 60_000,
  end: minute * 60_000,
  attributes: {},
  usage: { response: "the-same-id", counts, isSum: false, ...usage },
});

test.for([
  ["a copy of a response counts once", 0, 10, false, [10, 5]],
  ["a fuller copy adds what it has more", 1, 12, false, [12, 5]],
  ["a later response that a gateway gave the same id counts too", 60, 12, false, [22, 10]],
  ["a running total is the same however late it grows", 60, 12, true, [12, 5]],
])("%s", ([, minute, input, isSum, tokens]) => {
  const record = new SentRecord();
  const first = response("a", 0, { input: 10, output: 5 }, { isSum });
  const second = response("b", minute, { input, output: 5 }, { isSum });
  expect(tokensIn([first, second, first, second].flatMap((span) => send(record, [span])))).toEqual(tokens);
});

test("tokens that a log gives after their response go in the span that was sent for it", () => {
  const record = new SentRecord();
  const counted = response("a", 0, { input: 10, output: 5 }, { bareId: "b".repeat(16) });
  send(record, [{ ...counted, spanId: counted.usage.bareId, usage: undefined }]);
  expect(send(record, [counted])).toEqual([{ ...counted, spanId: counted.usage.bareId }]);
  expect(send(record, [counted])).toEqual([]);
});

test("a sum that takes the place of earlier counts adds only the rest", () => {
  const record = new SentRecord();
  const total = (counts) => ({ id: "f".repeat(16), counts });
  const [early, final] = [
    { input: 10, output: 1 },
    { input: 25, output: 9 },
  ];
  send(record, [response("a", 0, early)], total(early));
  const whole = [response("b", 1, final, { response: "the run", isSum: true })];
  expect(tokensIn(send(record, whole, total(final)))).toEqual([15, 8]);
  expect(send(record, whole, total(final))).toEqual([]);
});

test("real logs that are sent as they grow give their tokens once, to stores that add and that replace", async (context) => {
  needCorpus(context);
  let checked = 0;
  for (const path of spread(sessionsIn(...ALL).filter((each) => each.endsWith(".jsonl")))) {
    const lines = readFileSync(path, "utf8").split(/(?<=\n)/);
    const record = new SentRecord();
    const arrived = [];
    let whole: Transcript | undefined;
    for (let step = 1; step <= STEPS; step++) {
      const start = Buffer.from(lines.slice(0, Math.ceil((lines.length * step) / STEPS)).join(""));
      whole = await readTranscript([start]).catch((error) => expect(error).toBeInstanceOf(LogError) && undefined);
      if (whole) arrived.push(...send(record, spansOf(whole), totalOf(whole)));
    }
    if (!whole || arrived.length === 0) continue;
    checked++;
    const tokens = [sum(whole.usage.map(inputOf)), sum(whole.usage.map(({ outputTokens }) => outputTokens))];
    const kept = new Map(arrived.map((span) => [span.spanId, span]));
    expect.soft([tokensIn(arrived), tokensIn([...kept.values()])], path).toEqual([tokens, tokens]);
    // A log's first lines may not yet name its session, and then make a trace of their own.
    const ofTrace = [...kept.values()].filter(({ traceId }) => traceId === traceIdOf(whole));
    const firsts = ofTrace.filter(({ attributes }) => !attributes["toolreel.continues"]);
    expect.soft(firsts.length, path).toBe(spansOf(whole).length);
    const parentsWithTokens = arrived.filter(({ parentSpanId }) => kept.get(parentSpanId)?.usage);
    expect.soft([parentsWithTokens, send(record, spansOf(whole), totalOf(whole))], path).toEqual([[], []]);
    for (const { spanId, name, isOpen, failed } of spansOf(whole).filter(({ kind }) => kind === "internal")) {
      expect.soft([kept.get(spanId)?.isOpen, kept.get(spanId)?.failed], `${path} ${name}`).toEqual([isOpen, failed]);
    }
  }
  expect(checked).toBeGreaterThan(10);
});
