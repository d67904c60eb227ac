import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inProject } from "./support/files.js";
import { cases } from "./support/rules/table.js";
import { toolreelOutcomes } from "./support/rules/toolreel.js";

// The tables hold what the real Claude Code did. test/clients/rules.test.ts keeps them true.
const rows = cases.flatMap(({ rows }) => rows);
const count = (claude, toolreel) => rows.filter((row) => row.claude === claude && row.toolreel === toolreel).length;

test.for(cases)("$name", async (each) => {
  const outcomes = await toolreelOutcomes(each);
  expect(each.rows.map(({ call }, at) => `${outcomes[at]} ${call}`)).toEqual(
    each.rows.map(({ toolreel, call }) => `${toolreel} ${call}`),
  );
});

test("no unmarked row is looser than Claude Code, and many run in both", () => {
  expect(count("stops", "runs")).toBe(0);
  expect(count("runs", "runs")).toBeGreaterThan(rows.length / 3);
  expect(count("stops", "stops")).toBeGreaterThan(rows.length / 3);
});

test("only the two exceptions are marked as safe", () => {
  const marked = rows.filter(({ toolreel }) => toolreel === "safe");
  const isException = ({ claude, call }) => claude === "stops" && /^Bash .*(?:\$\{?PWD|\bfor \w+ in .*\$)/.test(call);
  expect(marked.filter((row) => !isException(row))).toEqual([]);
});

test("the docs give the tables' counts", () => {
  const read = (page) => readFileSync(inProject(`docs/${page}.md`), "utf8");
  const docs = read("claude-code");
  const published = (label) => Number(new RegExp(`^\\| ${label} +\\| ([\\d,]+)`, "m").exec(docs)?.[1].replace(",", ""));
  const labels = [
    "Both run it",
    "Neither runs it",
    "Only Claude Code runs it",
    "Only toolreel runs it, as an exception",
  ];
  expect(labels.map(published)).toEqual([
    count("runs", "runs"),
    count("stops", "stops"),
    count("runs", "stops"),
    count("stops", "safe"),
  ]);
  const summary = /on ([\d,]+) calls, only toolreel ran (\d+),[^.]*\.\sOnly Claude Code ran (\d+)/.exec(
    read("permissions"),
  );
  expect(summary?.slice(1)).toEqual(
    [rows.length, count("stops", "safe"), count("runs", "stops")].map((number) => number.toLocaleString("en")),
  );
});
