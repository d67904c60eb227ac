import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonl } from "../../../test/support/files.js";
import { RecordSplitter } from "./splitter.js";

function splitting() {
  const found = [];
  const splitter = new RecordSplitter((record, size, offset) => found.push({ record, size, offset }));
  return { found, splitter };
}

test("any lines in any chunks give their records, each with the place of its bytes", () => {
  const records = fc.array(fc.record({ text: fc.string({ unit: "grapheme" }) }));
  fc.assert(
    fc.property(records, fc.integer({ min: 1, max: 50 }), (records, step) => {
      const bytes = Buffer.from(jsonl(records));
      const { found, splitter } = splitting();
      for (let at = 0; at < bytes.length; at += step) splitter.push(bytes.subarray(at, at + step));
      splitter.end();
      expect(found.map(({ record }) => record)).toEqual(records);
      expect(found.map(({ offset, size }) => JSON.parse(bytes.subarray(offset, offset + size)))).toEqual(records);
    }),
  );
});

test("a pause takes a line that lacks only its newline, once, and half a line waits", () => {
  const { found, splitter } = splitting();
  const counts = ['{"a":1}', '\n{"b":', "2}\n"].map((text) => {
    splitter.push(Buffer.from(text));
    splitter.pause();
    return found.length;
  });
  expect([counts, splitter.damage.takeSummary()]).toEqual([[1, 1, 2], undefined]);
});

test("a pause takes a pretty-printed document that lacks only its last newline", () => {
  const records = [{ a: { b: [1] } }, { c: 2 }];
  const text = records.map((record) => JSON.stringify(record, null, 2)).join("\n");
  const { found, splitter } = splitting();
  for (const character of text) {
    splitter.push(Buffer.from(character));
    splitter.pause();
  }
  expect(found.map(({ record }) => record)).toEqual(records);
  splitter.end();
  expect([found.length, splitter.damage.takeSummary()]).toEqual([2, undefined]);
});
