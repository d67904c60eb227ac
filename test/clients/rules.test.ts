import { expect, test } from "vitest";
import { folderWith } from "../support/files.js";
import { canManage, claudeOutcomes, isManaged } from "../support/rules/claude.js";
import { cases, record } from "../support/rules/table.js";
import { toolreelOutcomes } from "../support/rules/toolreel.js";

// UPDATE_RULES=1 writes what both did into the tables. A row that is looser still fails.
test.for(cases)("$name", async (each, context) => {
  if (isManaged(each) && !canManage(folderWith())) context.skip("managed settings need a private mount namespace");
  const [claude, toolreel] = await Promise.all([claudeOutcomes(each), toolreelOutcomes(each)]);
  const looser = each.rows.filter((_, at) => claude[at] === "stops" && toolreel[at] === "runs");
  if (process.env.UPDATE_RULES) record(each, claude, toolreel);
  expect(
    looser.map(({ call }) => call),
    "toolreel ran what Claude Code did not",
  ).toEqual([]);
  if (process.env.UPDATE_RULES) return;
  // A client that refused everything would pass the check above.
  expect(each.rows.map(({ call }, at) => `${claude[at]} ${toolreel[at]} ${call}`)).toEqual(
    each.rows.map((row) => `${row.claude} ${row.toolreel} ${row.call}`),
  );
});
