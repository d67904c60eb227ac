import { expect, test } from "vitest";
import { someOf } from "./wording.js";

test.for([
  [["a", "b", "c", "d"], "a, b, c and d"],
  [["a", "b", "c", "d", "e"], "a, b, c and 2 more"],
  [["`python -c 'import a, b'`"], "`python -c 'import a, b'`"],
  [["`a`", "`b, c`"], "`a` and `b, c`"],
])("%j is listed as %s", ([names, text]) => {
  expect(someOf(names)).toBe(text);
});
