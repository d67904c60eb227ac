// What of a session's rows may leave the machine.
import { cellsOf, storedColumns, TABLE_NAMES } from "../../sessions/tables/columns.js";
import { lastPart, type SessionTables } from "../../sessions/tables/rows.js";
import { entryOf } from "../../text/groups.js";
import type { Block } from "../../transcript/blocks.js";
import type { Exported } from "../exported.js";
import { BLOCK_STRUCTURE } from "../redact/block-structure.js";
import { foldersOf } from "../redact/home.js";
import { type RedactionOptions, Redactor } from "../redact/redactor.js";

/** Anyone's, at the start of a path: a session can change a file under another home than its own. */
const ANY_HOME =
  /^(?:(?:[a-z]:|\/mnt\/[a-z]|\/[a-z]|\/var|\/usr|\/System\/Volumes\/Data|[/\\]{2}wsl[^/\\]*[/\\][^/\\]+)?[/\\](?:Users|home)[/\\][^/\\]+|\/root)(?=[/\\]|$)/i;
/** Agents name their own folders by a project's path, with dashes, in which nothing tells where the user's name ends. */
const DASHED_HOME = /(?<=[/\\])[a-z]?-+(?:Users|home)-[^/\\]+/gi;
const PATHS = new Set(["project", "path", "moved_to", "target"]);
/** These come from a short list of words, or are the same in every row, and join the tables. */
const UNTOUCHED = new Set(["agent", "project_name", "machine", "kind", "text"]);

const TEXT_COLUMNS = new Map(
  TABLE_NAMES.map((table) => [
    table,
    storedColumns(table).filter(({ name, type }) => type === "VARCHAR" && !UNTOUCHED.has(name)),
  ]),
);

/**
 * Takes the secrets and the home folders out of the rows. Without the `whole` session to learn its secrets from, it
 * takes out all content too. Returns the blocks that `texts` may have.
 */
export function makePrivate({ session, tables }: SessionTables, options: RedactionOptions, whole?: Exported): Block[] {
  const redactor = new Redactor(options, [session.cwd, session.project, ...(whole ? foldersOf(whole) : [])]);
  if (whole) redactor.learn(whole);
  const blocks = whole?.blocks.map((block) => redactor.clean(block, BLOCK_STRUCTURE)) ?? [];

  // A failure's wording is reworked, so a secret in it may no longer be known by its letters.
  const hadSecret = (block: Block) => block.kind === "tool_call" && block.result?.includes("[redacted:");
  const withSecrets = new Set(blocks.filter(hadSecret).map(({ id }) => id));
  for (const call of tables.calls) if (withSecrets.has(call.block_id ?? "")) call.failure = null;

  const cleaned = new Map<string, string>();
  const clean = (text: string) => entryOf(cleaned, text, () => redactor.clean(text));
  for (const [table, columns] of TEXT_COLUMNS) {
    for (const row of tables[table]) {
      const cells = cellsOf(row);
      for (const { name, isContent } of columns) {
        const text = cells[name];
        if (typeof text !== "string" || (name === "block_id" && /^[\w.:-]*$/.test(text))) continue;
        if (isContent && !whole) cells[name] = null;
        else cells[name] = PATHS.has(name) ? clean(text.replace(ANY_HOME, "~")).replace(DASHED_HOME, "~") : clean(text);
      }
      row.project_name = row.project && lastPart(row.project);
    }
  }
  return blocks;
}
