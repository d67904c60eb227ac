// What every adapter must keep. It runs on all that the registry has, and on the example plugin.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import example from "../../examples/plugin/index.js";
import { folderWith, inProject, jsonl } from "../../test/support/files.js";
import { runs, spread } from "../../test/support/fuzz.js";
import { expectPromisesKept } from "../../test/support/hints.js";
import { needProgram } from "../../test/support/needs.js";
import { previewText, unknownTypesIn } from "../../test/support/read.js";
import {
  OUTCOMES,
  PLUGIN_SAMPLES,
  REPLY,
  SAMPLES,
  STORE_SAMPLES,
  TEXT_SAMPLES,
  WITHOUT_ID,
} from "../../test/support/samples.js";
import { LogError, readTranscript, renderTranscript } from "../index.js";
import { adapter } from "../plugins/adapter.js";
import { callLabel } from "../render/presenters/table.js";
import { RecordSplitter } from "../sources/bytes/splitter.js";
import { jsonLine } from "../text/json.js";
import { ELLIPSIS } from "../text/truncate.js";
import { addressIn } from "./reading/address.js";
import { emptyReport, readLog } from "./reading/read-log.js";
import { agents, formats, registerAgent, unregisterAgent } from "./registry.js";

// As a plugin is loaded. What it emits for junk records is a fault that would be reported, and no failure here.
const plugged = example.agents.map((agent) => adapter(agent, { path: agent.id, report() {} }));
plugged.forEach(registerAgent);
afterAll(() => {
  for (const { id } of plugged) unregisterAgent(id);
});

const pretty = (records, indent) => records.map((record) => JSON.stringify(record, null, indent)).join("\n");
const utf16 = (text) => Buffer.from(text, "utf16le");

const LAYOUTS = {
  "one record a line": (records) => jsonl(records),
  "no final newline": (records) => jsonl(records).trimEnd(),
  "a byte-order mark": (records) => `\ufeff${jsonl(records)}`,
  "a byte-order mark on each line": (records) => jsonl(records).replace(/^\{/gm, "\ufeff{"),
  CRLF: (records) => jsonl(records).replaceAll("\n", "\r\n"),
  "CR alone": (records) => jsonl(records).replaceAll("\n", "\r"),
  "blank lines and padding": (records) => `\n \n${jsonl(records).replaceAll("\n", " \n\n\t")}`,
  "all on one line": (records) => jsonl(records).replaceAll("\n", ""),
  "pretty-printed": (records) => pretty(records, 2),
  "pretty-printed without indentation": (records) => pretty(records, 1).replace(/^ +/gm, ""),
  "an array": (records) => JSON.stringify(records),
  "an array with a record a line": (records) => `[\n${jsonl(records).trimEnd().replaceAll("\n", ",\n")}\n]\n`,
  "a pretty-printed array with CRLF": (records) => JSON.stringify(records, null, "\t").replaceAll("\n", "\r\n"),
  "UTF-16 from PowerShell": (records) => utf16(`\ufeff${jsonl(records).replaceAll("\n", "\r\n")}`),
  "UTF-16 without a mark": (records) => utf16(jsonl(records)),
  "big-endian UTF-16": (records) => utf16(`\ufeff${jsonl(records)}`).swap16(),
  gzip: (records) => gzipSync(jsonl(records)),
  "gzip in several members": (records) => Buffer.concat(records.map((record) => gzipSync(jsonl([record])))),
  "gzipped UTF-16": (records) => gzipSync(utf16(`\ufeff${jsonl(records)}`)),
};

/** Cuts bytes into chunks of these sizes, and reuses one buffer for them, as reading a file does. */
function* chunked(bytes, sizes) {
  const buffer = Buffer.alloc(Math.max(...sizes));
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const length = bytes.copy(buffer, 0, at, at + sizes[turn % sizes.length]);
    at += length;
    yield buffer.subarray(0, length);
  }
}

const PER_SAMPLE = runs(40);
const chunkSizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1, maxLength: 8 });
const readText = (text) => readTranscript([Buffer.from(text)]);

/** Each field and each member of a list, with what holds it. */
function* placesIn(value) {
  if (typeof value !== "object" || value === null) return;
  for (const key of Object.keys(value)) {
    yield [value, key];
    yield* placesIn(value[key]);
  }
}

/** The fields whose value says what a record, a message or a part is, or how a call ended. */
const DISCRIMINATOR = /^(type|subtype|kind|role|source|status|stopReason|event|say|ask|action|observation)$/;

/** Copies of a log, each with one such value misspelt, or with one part of a message replaced by a part of a new type. */
function* withOneNovelty(records) {
  const copy = JSON.parse(JSON.stringify(records));
  function* changed(holder, key, value, word) {
    const before = holder[key];
    holder[key] = value;
    yield { word, text: jsonl(copy), change: `${key}: ${JSON.stringify(before).slice(0, 60)} as ${word}` };
    holder[key] = before;
  }
  for (const [holder, key] of placesIn(copy)) {
    const value = holder[key];
    if (DISCRIMINATOR.test(key) && typeof value === "string" && /^[\w.-]+$/.test(value)) {
      const word = (value === value.toUpperCase() ? "X" : "x") + value;
      yield* changed(holder, key, word, word);
    }
    if ((key !== "content" && key !== "parts") || !Array.isArray(value)) continue;
    for (const [at, part] of value.entries()) {
      const field = ["type", "kind"].find((name) => part?.[name]);
      if (field) yield* changed(value, at, { [field]: "novelty", novel: "x" }, "novelty");
    }
  }
}

/** All that a user reads of a log, and whether the reader owns up to anything that it did not understand. */
async function readingOf(text) {
  const report = emptyReport();
  try {
    await readLog(Buffer.from(text), { report, emit() {} });
  } catch (error) {
    if (error instanceof LogError) return { isReported: true };
    throw error;
  }
  if (report.unknownTypes.size > 0) return { isReported: true };
  const { blocks, usage } = await readText(text);
  const counts = usage.map(({ inputTokens, outputTokens }) => [inputTokens, outputTokens]);
  const shown = renderTranscript(blocks, { tools: "full", thinking: true });
  return { isReported: false, seen: shown + JSON.stringify([blocks.map(({ status }) => status), counts]) };
}

/** Whatever is read must draw, without one control character. */
async function expectSurvival(bytes) {
  try {
    const { blocks } = await readTranscript([bytes]);
    const outputs = ["summary", "compact", "full"].map((tools) => renderTranscript(blocks, { tools, thinking: true }));
    expect([...outputs, jsonLine(blocks)].join("").replace(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
    expect(blocks.map(({ index }) => index)).toEqual([...blocks.keys()]);
    await previewText([bytes]);
  } catch (error) {
    if (!(error instanceof LogError)) throw error;
  }
}

const awkward = fc.constantFrom(
  "\x1b]0;title\x07\x1b[2J\x9b1m\r\b",
  "\ud800 half",
  "__proto__",
  "constructor",
  "a",
  "",
  { toString: 1, valueOf: 2 },
  [{ toString: 1 }],
  [null],
  -1e308,
);

const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), awkward);

const USUAL_OUTCOMES = [
  ["ok", 'one\n"two" {'],
  ["error", "no such file"],
];

async function expectSharedModel(source) {
  const report = emptyReport();
  await readLog(source, { report, emit() {} });
  const { blocks, warnings, session } = await readTranscript(source);
  const calls = blocks.filter(({ kind }) => kind === "tool_call").slice(0, 2);
  const outcomes = calls.map(({ status, output, result }) => [status, output ?? result]);
  expect(outcomes).toEqual(OUTCOMES[report.format] ?? USUAL_OUTCOMES);
  expect(blocks).toContainEqual(expect.objectContaining({ kind: "text", text: REPLY }));
  expect(new Set(blocks.map(({ id }) => id)).size).toBe(blocks.length);
  if (!WITHOUT_ID[report.format]) expect(session.id).toEqual(expect.any(String));
  expect(warnings).toEqual([]);
}

function recordsIn(text) {
  const records = [];
  new RecordSplitter((record) => records.push(record)).push(Buffer.from(text));
  return records;
}

/** Gives each field that is asked for one of these values, so that it need not be known which fields a tool has. */
function fieldsFrom(values) {
  const given = new Map();
  const get = (_, name) => {
    if (!given.has(name)) given.set(name, values[given.size % values.length]);
    return given.get(name);
  };
  return new Proxy({}, { get });
}

function useEveryPart(name, tool, input, text) {
  const call = { name, input, actions: tool.actions?.(input).filter(Boolean) };
  const outcome = { status: "ok", result: text };
  tool.ended?.(call, outcome, { tasks: new Map(), withContents: true });
  tool.changes?.(call, outcome);
  tool.reads?.(call, outcome);
  tool.result?.(outcome);
  tool.label?.(input);
  for (const view of tool.views ?? []) view.render(input);
}

/** SQLite's readers may leave an empty write-ahead log, and its index, which holds no data. */
const bytesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile() && statSync(path).size > 0 && !path.endsWith("-shm"))
    .map((path) => [path, readFileSync(path, "latin1")]);

const samplesOf = (format, samples) =>
  Object.entries(samples).filter(([name]) => name.replace(/ \(.*\)$/, "") === format.name);

test("no two agents share a word, and no two formats a name", () => {
  const words = agents().flatMap(({ id, aliases = [] }) => [id, ...aliases]);
  const folders = readdirSync(inProject("src/agents")).filter((name) =>
    existsSync(inProject(`src/agents/${name}/index.ts`)),
  );
  // The registry would let one adapter replace another.
  expect(
    agents()
      .map(({ id }) => id)
      .sort(),
  ).toEqual([...folders, ...plugged.map(({ id }) => id)].sort());
  for (const names of [words, formats().map(({ name }) => name)]) expect([...new Set(names)]).toEqual(names);
});

for (const agent of agents().filter(({ keepsCopies }) => !keepsCopies)) {
  describe(agent.name, () => {
    describeAdapter(agent);
    for (const format of agent.formats) {
      const [logs, texts] = [{ ...SAMPLES, ...PLUGIN_SAMPLES }, TEXT_SAMPLES].map((samples) =>
        samplesOf(format, samples),
      );
      test(`${format.name} has a sample in test/support/samples.ts`, () => expect([...logs, ...texts]).not.toEqual([]));
      describe.each(texts)("%s", (_name, text) => describeSample(agent, format, text, [text]));
      describe.each(logs)("%s", (_name, records) => {
        const damageable = ["one record a line", "pretty-printed", "an array"].map((name) => LAYOUTS[name](records));
        describeSample(agent, format, jsonl(records), damageable);
        describeRecords(agent, records);
      });
    }
    if (agent.stores) describeStores(agent);
  });
}

/** Their trajectories lie wherever an evaluation put them. */
const WITHOUT_FOLDERS = ["atif", "swe-agent"];

function describeAdapter({ id, roots, resume, tools }) {
  test("its id is a plain word", () => expect(id).toMatch(/^[a-z][a-z\d-]*$/));

  test("its roots are absolute, and under the home that it is given", () => {
    const home = resolve("/made-up/home");
    const found = roots({ HOME: home, USERPROFILE: home });
    expect(found.length === 0).toBe(WITHOUT_FOLDERS.includes(id));
    expect(found.filter((root) => !root.startsWith(home + sep))).toEqual([]);
  });

  if (resume) {
    test("a session is resumed by a program and words, of which its id is one", () => {
      const words = resume("an id; with $odd signs");
      expect(words.slice(1)).toContain("an id; with $odd signs");
      for (const word of words) expect(word).toMatch(/^\S/);
    });
  }

  test("no input or result makes one of its tools throw", () =>
    fc.assert(
      fc.property(fc.array(junk, { minLength: 1, maxLength: 4 }), fc.string(), (values, text) => {
        for (const [name, tool] of Object.entries(tools)) useEveryPart(name, tool, fieldsFrom(values), text);
      }),
    ));
}

function describeSample(agent, format, text, damageable) {
  const bytes = Buffer.from(text);

  test("is read by its format, which announces its agent", async () => {
    const [report, announced] = [emptyReport(), new Set()];
    await readLog(bytes, { report, emit: ({ info }) => info?.agent && announced.add(info.agent) });
    expect([report.format, ...announced]).toEqual([format.name, agent.id]);
  });

  test("has no record that another format would take first", () => {
    const place = formats().indexOf(format);
    const rivals = formats().filter((other, at) => at < place || (at > place && !other.isLastResort));
    const claims = rivals.filter((other) => recordsIn(text).some((record) => other.recognises(record)));
    expect(claims.map(({ name }) => name)).toEqual([]);
  });

  test("gives each call its agent and a label", async () => {
    const calls = (await readText(text)).blocks.filter(({ kind }) => kind === "tool_call");
    expect(calls).not.toEqual([]);
    for (const call of calls) {
      expect(call.agent, call.name).toBe(agent.isSecondHand ? undefined : agent.id);
      expect(callLabel(call), call.name).not.toBe(ELLIPSIS);
    }
  });

  test.for([true, false])("gives what each hint promises (alone: %s)", (alone) => expectPromisesKept(bytes, { alone }));

  test("survives damaged bytes, and reads them the same in any chunking", () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...damageable),
        fc.array(fc.tuple(fc.nat(), fc.nat(40), fc.constantFrom("", "\n", '"', "{", "}", "[", "\\", "\x1b", "\xff")), {
          maxLength: 4,
        }),
        chunkSizes,
        async (laidOut, splices, sizes) => {
          let bytes = Buffer.from(laidOut);
          for (const [where, removed, added] of splices) {
            const at = where % bytes.length;
            bytes = Buffer.concat([bytes.subarray(0, at), Buffer.from(added, "latin1"), bytes.subarray(at + removed)]);
          }
          await expectSurvival(bytes);
          const outcomeOf = (source) => readTranscript(source).catch((error) => error.message);
          expect(await outcomeOf(chunked(bytes, sizes))).toEqual(await outcomeOf([bytes]));
        },
      ),
      PER_SAMPLE,
    ));
}

function describeRecords(agent, records) {
  const clean = readText(jsonl(records));

  test("gives calls, outcomes and replies in the shared model", async () => {
    await expectSharedModel(Buffer.from(jsonl(records)));
    expect(await unknownTypesIn(records)).toEqual({});
  });

  test("reads the same in every layout, whole and a byte at a time", async () => {
    const layouts = Object.entries(LAYOUTS).map(([name, layOut]) => [name, Buffer.from(layOut(records))]);
    for (const [name, bytes] of layouts) expect(await readTranscript([bytes]), name).toEqual(await clean);
    for (const [name, bytes] of spread(layouts)) {
      expect(await readTranscript(chunked(bytes, [1])), name).toEqual(await clean);
    }
  });

  test("reads the same in any chunking of any layout", () =>
    fc.assert(
      fc.asyncProperty(fc.constantFrom(...Object.values(LAYOUTS)), chunkSizes, async (layOut, sizes) => {
        expect(await readTranscript(chunked(Buffer.from(layOut(records)), sizes))).toEqual(await clean);
      }),
      PER_SAMPLE,
    ));

  test("reads the same from zstd", async (context) => {
    needProgram(context, "zstd");
    const packed = execFileSync("zstd", ["-c"], { input: jsonl(records) });
    for (const size of [1, 7, 1000]) expect(await readTranscript(chunked(packed, [size]))).toEqual(await clean);
  });

  test("counts records of unknown types, wherever they stand, and reads on", async () => {
    const novel = { type: "novelty", event: "novelty", data: [1] };
    const mixed = [novel, ...records.flatMap((record) => [record, novel])];
    expect((await readText(jsonl(mixed))).blocks).toEqual((await clean).blocks);
    expect(await unknownTypesIn(mixed)).toEqual({ novelty: records.length + 1 });
  });

  // The messages in recorded traffic are what a client sent. Whatever is not the model's is shown as the user's, whole.
  test.skipIf(agent.id === "recording")("reports a role, a type or a status that it does not know", async () => {
    const { seen: whole } = await readingOf(jsonl(records));
    const silent = [];
    for (const { word, text, change } of withOneNovelty(records)) {
      const { isReported, seen } = await readingOf(text);
      // Nothing is hidden where all reads as before, or where the new word is there to be read.
      if (!isReported && seen !== whole && !seen.includes(word)) silent.push(change);
    }
    expect(silent).toEqual([]);
  });

  test("survives any value in any field", () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(fc.nat(), junk), { minLength: 1, maxLength: 6 }), (changes) => {
        const changed = JSON.parse(JSON.stringify(records));
        for (const [where, value] of changes) {
          const places = [...placesIn(changed)];
          const [holder, key] = places[where % places.length];
          holder[key] = JSON.parse(JSON.stringify(value));
        }
        return expectSurvival(Buffer.from(jsonl(changed)));
      }),
      PER_SAMPLE,
    ));
}

function describeStores({ id: agentId, stores }) {
  const samples = Object.entries(STORE_SAMPLES[agentId] ?? {});
  const storesAt = (path) => stores.filter((store) => store.name.test(basename(path)) && store.recognises(path));

  test("each of its stores has a sample in test/support/samples.ts", () => {
    const covered = new Set(samples.flatMap(([, write]) => storesAt(write(folderWith()))));
    expect(stores.filter((store) => !covered.has(store)).map(({ name }) => name)).toEqual([]);
  });

  describe.each(samples)("%s", (_name, write) => {
    function opened() {
      const folder = folderWith();
      const path = write(folder);
      const before = bytesIn(folder);
      const [store] = storesAt(path);
      const [entry] = store.list(path);
      const cursor = store.open(path, entry.id);
      return { folder, path, before, store, entry, cursor, records: [...cursor.readOn()] };
    }

    test("gives each record once, under a key of its own, and changes no byte", () => {
      const { folder, before, cursor, records } = opened();
      const keys = records.map(({ key }) => key);
      expect([...new Set(keys.filter((key) => typeof key === "string"))]).toEqual(keys);
      expect([...cursor.readOn()]).toEqual([]);
      expect(bytesIn(folder)).toEqual(before);
    });

    test("reads the same as its records do when written as JSON Lines", async () => {
      const { path, entry, records } = opened();
      const transcript = await readTranscript(addressIn(path, entry.id));
      await expectSharedModel(addressIn(path, entry.id));
      expect(await readText(jsonl(records))).toEqual(transcript);
    });

    test("keeps its revision until a write, and then gives what is new under the same keys", () => {
      const { folder, path, store, entry, cursor, records } = opened();
      expect(store.list(path)).toEqual([entry]);
      write(folder, true);
      expect(store.list(path)[0].revision).not.toBe(entry.revision);
      const byKey = (list) => Object.fromEntries(list.map((record) => [record.key, record]));
      expect(byKey([...records, ...cursor.readOn()])).toEqual(byKey([...store.open(path, entry.id).readOn()]));
    });

    test("refuses a session that it does not have", () => {
      const { path, store } = opened();
      expect(() => store.open(path, "none")).toThrow(LogError);
    });
  });
}
