import { expect, test } from "vitest";
import { bestMatch, counterOf, patternOfHit, undrawnMatch } from "./find.js";

const CALL = {
  kind: "tool_call",
  id: "toolu_1",
  name: "brew",
  status: "error",
  input: { pots: [{ id: "Deep" }] },
  actions: [{ kind: "shell", command: "hidden" }],
  result: "<wrapping>f(a.b)</wrapping>",
  output: "f(a.b)\n  \x1b[31mdeep\x1b[0m red",
};
const REPLY = {
  kind: "text",
  text: "Call `brew()` **tw**ice &amp; [wait](https://tea.test/steep)\nin __init__.py\n\n| a | b |\n|-|-|\n| one | two |",
};

test.for([
  ["DEEP", CALL, 2],
  ["(a.b", CALL, 1],
  ["f.a", CALL, 0],
  ["b) deep red", CALL, 1],
  ["pots", CALL, 1],
  ["toolu", CALL, 0],
  ["shell", CALL, 0],
  ["wrapping", CALL, 0],
  ["call brew() twice & wait in __init__.py", REPLY, 1],
  ["twice", REPLY, 1],
  ["one two", REPLY, 1],
  ["onetwo", REPLY, 0],
  ["`brew", REPLY, 0],
  ["steep", REPLY, 0],
])("%s is counted as often as it is drawn", ([text, block, count]) => {
  expect(counterOf(text)(block)).toBe(count);
});

test("a hit's text is found whatever markup it crossed, and where its words stand together", () => {
  expect("Call brew() twice".match(patternOfHit("Call `brew"))).toEqual(["Call brew"]);
  expect(bestMatch(`green ${"x ".repeat(100)} green tea`, patternOfHit("green\ntea"))).toBe(1);
  expect(bestMatch("instead of tea", patternOfHit("tea"))).toBe(1);
});

test("a hit in what is not drawn is given with the text around it", () => {
  expect(undrawnMatch(REPLY, patternOfHit("steep"))).toContain("https://tea.test/steep");
  expect(undrawnMatch(REPLY, patternOfHit("wait"))).toBeUndefined();
});
