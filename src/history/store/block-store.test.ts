import { appendFileSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { assistant, call, result, sidechain, user } from "../../../test/support/claude.js";
import { jsonl, logFile } from "../../../test/support/files.js";
import { spread } from "../../../test/support/fuzz.js";
import { CORPUS, needCorpus } from "../../../test/support/needs.js";
import { OUTCOMES, REPLY, SAMPLES } from "../../../test/support/samples.js";
import { viewerOn } from "../../../test/support/viewer.js";
import { readLog } from "../../agents/reading/read-log.js";
import { readTranscript } from "../../agents/reading/read-transcript.js";
import { BlockStore } from "./block-store.js";
import { Spool } from "./spool.js";
import { StoredSession } from "./stored-session.js";

async function stored(source) {
  const store = new BlockStore({ logPath: typeof source === "string" ? source : undefined, memoryBytes: 1024 });
  onTestFinished(() => store.close());
  await readLog(source, { emit: store.push, origins: true, inBackground: true });
  store.end();
  return store;
}

const blocksOf = (store) => Array.from({ length: store.count }, (_, index) => store.block(index));

const SOURCES = {
  "a file": (records) => logFile(records),
  "a file without its last newline": (records) => logFile(jsonl(records).trimEnd()),
  gzip: (records) => logFile(gzipSync(jsonl(records))),
  "UTF-16": (records) => logFile(Buffer.from(`\ufeff${jsonl(records)}`, "utf16le")),
  "a stream": (records) => Buffer.from(jsonl(records)),
};

test.for(Object.keys(SAMPLES).flatMap((format) => Object.keys(SOURCES).map((kind) => [format, kind])))(
  "%s from %s gives back every block and its record",
  async ([format, kind]) => {
    const source = SOURCES[kind](SAMPLES[format]);
    const store = await stored(source);
    const { blocks } = await readTranscript(source);
    expect(blocksOf(store)).toEqual(blocks);
    const raw = (isWanted) => store.rawRecords(blocks.findIndex(isWanted)).join("\n");
    if (store.session.agent === "recording")
      return expect(blocks.flatMap(({ index }) => store.rawRecords(index))).toEqual([]);
    // These blocks are put together from many records, and Gemini's stream logs a reply in pieces.
    if (/panel$|^Aider/.test(format)) return;
    if (!OUTCOMES[format]) expect(raw((block) => block.status === "error")).toContain("no such file");
    if (!/Gemini.*stream/.test(format)) expect(raw((block) => block.text === REPLY)).toContain(REPLY);
  },
);

test("a subagent's block has the record from its own file, and its call the two from the log", async () => {
  const records = [call("c", "Agent", { prompt: "Look" }), result("c", "Done", { toolUseResult: { agentId: "x" } })];
  const inner = sidechain([user("Look"), assistant("Looked")], { agentId: "x" });
  const store = await stored(logFile(records, { "session/subagents/agent-x.jsonl": inner }));
  expect(store.rawRecords(0).map((text) => JSON.parse(text))).toEqual(records);
  expect(store.rawRecords(store.count - 1)).toEqual([JSON.stringify(inner[1])]);
});

test("a rewritten log yields no other block's record", async () => {
  const path = logFile([user("one", { uuid: "a" })]);
  const store = await stored(path);
  writeFileSync(path, jsonl([user("two", { uuid: "b" })]));
  expect([store.rawRecords(0), store.block(0).text]).toEqual([[], "one"]);
});

test("the spool gives back any texts, and leaves no file", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "grapheme", maxLength: 30 })), (texts) => {
      const spool = new Spool(64);
      expect(texts.map((text) => spool.append(text)).map((extent) => spool.read(extent))).toEqual(texts);
      spool.close();
    }),
  );
  expect(readdirSync(join(homedir(), ".cache/toolreel"))).toEqual([]);
});

test("an old log is read to its end, and comes alive when it is resumed", async () => {
  const path = logFile([call("a")]);
  utimesSync(path, 1, 1);
  const session = new StoredSession(path, { onChange() {}, warn() {} });
  const reading = session.read();
  const state = () => [session.phase, session.store.summary(0)?.status];
  await expect.poll(state, { timeout: 30_000 }).toEqual(["finished", "unanswered"]);
  appendFileSync(path, jsonl([result("a")]));
  await expect.poll(state, { timeout: 30_000 }).toEqual(["live", "ok"]);
  session.close();
  await reading;
});

test("a block that a live log's reader holds back is found, and gives way once it is sent", async () => {
  const queue = (operation) => ({ type: "queue-operation", operation, timestamp: "2026-03-01", content: "Oolong" });
  const path = logFile([user("Tea?"), queue("enqueue")]);
  const session = new StoredSession(path, { onChange() {}, warn() {} });
  const reading = session.read();
  const { store } = session;
  await expect.poll(() => session.phase, { timeout: 30_000 }).toBe("live");
  expect(await session.find("unknown")).toBeUndefined();
  expect(await Promise.all([1, 2].map(() => session.find("queued-2026-03-01")))).toEqual([1, 1]);
  expect(store.block(1).text).toContain("Oolong");

  const shown = () => [store.count, store.streaming.map(({ index }) => index)];
  appendFileSync(path, jsonl([call("a")]));
  await expect.poll(shown, { timeout: 30_000 }).toEqual([2, [2]]);
  appendFileSync(path, jsonl([queue("dequeue"), user("Oolong")]));
  await expect.poll(shown, { timeout: 30_000 }).toEqual([3, []]);
  session.close();
  await reading;
});

test("every real log is stored whole, and every block of it can be drawn", async (context) => {
  needCorpus(context);
  const logs = ["claude-code", "codex", "gemini"].flatMap((agent) =>
    readdirSync(join(CORPUS, agent), { recursive: true })
      .filter((name) => name.endsWith(".jsonl"))
      .map((name) => join(CORPUS, agent, name)),
  );
  expect(logs.length).toBeGreaterThan(50);
  for (const path of spread(logs)) {
    const transcript = await readTranscript(path).catch(() => undefined);
    if (!transcript?.blocks.length) continue;
    const viewer = await viewerOn(path);
    viewer.store.end();
    expect(blocksOf(viewer.store), path).toEqual(transcript.blocks);
    expect(viewer.store.responses.count, path).toBe(transcript.usage.length);
    const layout = viewer.type("V").layout();
    const drawn = new Set();
    for (let place = layout.first(); place; place = layout.neighbour(place, 1)) {
      if (layout.rows(place).length > 0) drawn.add(place.item.block.index);
    }
    expect(drawn.size, path).toBe(transcript.blocks.length);
    viewer.store.close();
  }
});
