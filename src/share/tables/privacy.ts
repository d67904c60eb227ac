// What of a session's rows may leave the machine.
import type { Session } from "../../sessions/session.js";
import { cellsOf, storedColumns, TABLE_NAMES, type Tables } from "../../sessions/tables/columns.js";
import { lastPart } from "../../sessions/tables/rows.js";
import { entryOf } from "../../text/groups.js";
import type { Block } from "../../transcript/blocks.js";
import type { Exported } from "../exported.js";
import { BLOCK_STRUCTURE } from "../redact/block-structure.js";
import { foldersOf, HOME_OF_PATH } from "../redact/home.js";
import { type RedactionOptions, Redactor } from "../redact/redactor.js";
import { learnSession } from "../redact/session.js";

/** An agent's own folder for a project. In a path, unlike in a text, the next separator shows where its name ends. */
const DASHED_HOME = /(?<=[/\\])[a-z]?-+(?:Users|home)-[^/\\]+/gi;
const PATHS = new Set(["project", "path", "moved_to", "target"]);
/** Our own words, the name that the user chose, and what is cleaned in another way. */
const UNTOUCHED = new Set(["agent", "project_name", "machine", "kind", "text"]);

const TEXT_COLUMNS = new Map(
  TABLE_NAMES.map((table) => [
    table,
    storedColumns(table).filter(({ name, type }) => type === "VARCHAR" && !UNTOUCHED.has(name)),
  ]),
);

/** Takes the secrets and anyone's home folder out of one session's rows. */
export class Privacy {
  /** Redacted, for `texts`. */
  readonly blocks: Block[];
  private readonly redactor: Redactor;
  private readonly paths = new Map<string, string>();
  private readonly words = new Map<string, string>();

  /** Without the `whole` session to learn its secrets from, it takes out all content too. */
  constructor(
    { cwd, project }: Session,
    options: RedactionOptions,
    private readonly whole?: Exported,
  ) {
    this.redactor = new Redactor({ ...options, hidesEveryHome: true }, [
      cwd,
      project,
      ...(whole ? foldersOf(whole) : []),
    ]);
    if (whole) learnSession(this.redactor, whole);
    this.blocks = whole?.blocks.map((block) => this.redactor.clean(block, BLOCK_STRUCTURE)) ?? [];
  }

  apply(tables: Tables): void {
    // A failure's wording is reworked, so a secret in it may no longer be known by its letters.
    const hadSecret = (block: Block) => block.kind === "tool_call" && block.result?.includes("[redacted:");
    const withSecrets = new Set(this.blocks.filter(hadSecret).map(({ id }) => id));
    for (const call of tables.calls) if (withSecrets.has(call.block_id ?? "")) call.failure = null;

    for (const change of tables.changes) {
      change.path &&= this.wholeIfInHome(change.path, change.project);
      change.moved_to &&= this.wholeIfInHome(change.moved_to, change.project);
    }

    for (const [table, columns] of TEXT_COLUMNS) {
      for (const row of tables[table]) {
        const cells = cellsOf(row);
        for (const { name, isContent } of columns) {
          const text = cells[name];
          if (typeof text === "string") cells[name] = isContent && !this.whole ? null : this.clean(name, text);
        }
        row.project_name = row.project && lastPart(row.project);
      }
    }
  }

  /** From a project above the home, such as `/`, a path would begin with the user's name. */
  private wholeIfInHome(path: string, project: string | null | undefined): string {
    if (!project || /^(?:[/\\~]|[a-z]+:)/i.test(path) || this.clean("project", project).startsWith("~")) return path;
    const whole = `${project.replace(/[/\\]$/, "")}/${path}`;
    return this.clean("path", whole).startsWith("~") ? whole : path;
  }

  private clean(column: string, text: string): string {
    // A random id can look like a key.
    if (column === "block_id" && /^[\w.:-]*$/.test(text)) return text;
    const isPath = PATHS.has(column);
    return entryOf(isPath ? this.paths : this.words, text, () =>
      isPath
        ? this.redactor.clean(text.replace(HOME_OF_PATH, "~").replace(DASHED_HOME, "~"))
        : this.redactor.clean(text),
    );
  }
}
