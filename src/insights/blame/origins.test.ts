import { expect, test } from "vitest";
import { OriginFinder } from "./origins.js";

test.for(["/shop/a.js", "a.js"])("traces the lines of %s when the session's folder is found only later", (path) => {
  let folder: string | undefined;
  const finder = new OriginFinder(() => folder);
  const texts = ["let tea;\n", "let cups;\n"];
  for (const [index, text] of texts.entries())
    finder.updated({ turn: index + 1, index, changes: [{ path, action: "create", content: text }] });
  folder = "/shop";
  const hunks = ["@@ -0,0 +1,2 @@\n+let tea;\n+let cups;\n"];
  const file = { path: "a.js", turn: 2, hunks, edits: [{ turn: 1 }, { turn: 2 }], outsideEdits: [] };
  expect(finder.of([file]).lines).toEqual([
    { path: "a.js", row: 1, count: 1, turn: 1 },
    { path: "a.js", row: 2, count: 1, turn: 2 },
  ]);
});
