import { agentOf, agents } from "../../agents/registry.js";

/** Raise it when the tables change, or what all readers make of a log. An index of another version is rebuilt. */
export const VERSION = 11;

/** How much is known of a log. Each depth costs more to read, and includes those before it. */
export const DEPTH = {
  /** Responses' tokens, and calls with only their time, their tool and whether they failed. */
  counts: 1,
  /** All of responses and calls, and the other tables of facts. */
  facts: 2,
  text: 3,
} as const;
export type Depth = (typeof DEPTH)[keyof typeof DEPTH];

/** What a log was read by. One that no reader knew is read again when any adapter changes. */
export function readersVersion(agent: string | undefined): string {
  const known = agentOf(agent);
  return (known ? [known] : agents()).map(({ id, version }) => `${id} ${version}`).join();
}

/**
 * The tables that a log's rows go into, with their columns. Each also has `log`, and `position` from 0.
 * `key` is the same in every log that repeats the row. `counts_for` is NULL in all of those but one, and there it is
 * the log whose session the row counts for. In each other session that has it, one row `is_copied`.
 * Times are milliseconds since 1970, and NULL is unknown.
 */
export const FACTS = {
  responses: {
    key: "INTEGER",
    time: "INTEGER",
    model: "TEXT",
    input_tokens: "INTEGER",
    output_tokens: "INTEGER",
    cache_write_tokens: "INTEGER",
    cache_write_hour_tokens: "INTEGER",
    cache_read_tokens: "INTEGER",
    /** JSON, and NULL for an ordinary response. */
    modifiers: "TEXT",
    /** The columns from here on need `DEPTH.facts`. */
    branch: "TEXT",
    /** Its conversation in the log, its place in that, and its `Load`. NULL for a request outside any. */
    thread: "INTEGER",
    step: "INTEGER",
    kept_tokens: "INTEGER",
    missed_tokens: "INTEGER",
    /** Its `Trigger`, as far as this log tells. A subagent's own log is tied to a call by the key of its brief. */
    slash_command: "TEXT",
    subagent: "TEXT",
    brief_key: "INTEGER",
    /** Its first block. */
    block_id: "TEXT",
    /** For a cache miss: its cause, the pause if the cache did not outlast it, and the command or tool just before. */
    miss_cause: "TEXT",
    idle_ms: "INTEGER",
    miss_after: "TEXT",
  },
  calls: {
    key: "INTEGER",
    time: "INTEGER",
    tool: "TEXT",
    status: "TEXT",
    call_id: "TEXT",
    duration_ms: "INTEGER",
    output_bytes: "INTEGER",
    command: "TEXT",
    exit_code: "INTEGER",
    /** Its `ok` only means that the log has no failure. */
    is_exit_unknown: "INTEGER",
    /** The responses of `thread` from `first_step` up to, but without, `end_step` carried its result. */
    thread: "INTEGER",
    result_tokens: "INTEGER",
    first_step: "INTEGER",
    end_step: "INTEGER",
    /** The type of its first action, and the file, address, skill or subagent that this names, or the file that it prints. */
    action: "TEXT",
    target: "TEXT",
    /** What went wrong, without what differs from run to run. A pipe can hide a failure, so its status may be `ok`. */
    failure: "TEXT",
    /** As in `Setup`, at its time. */
    asks_about: "TEXT",
    /** Of the last commit that it made, where the log has them. */
    made_commit: "TEXT",
    commit_subject: "TEXT",
    mcp_server: "TEXT",
    /** For a call that can start a subagent: that one's `Trigger`, and as JSON the keys of the texts in the input. */
    subagent: "TEXT",
    slash_command: "TEXT",
    brief_keys: "TEXT",
  },
  /** `key` is the call's. */
  changes: {
    key: "INTEGER",
    time: "INTEGER",
    path: "TEXT",
    action: "TEXT",
    moved_to: "TEXT",
    added_lines: "INTEGER",
    removed_lines: "INTEGER",
  },
  /** A run of a build, of tests or of a linter. Its time and duration are those of the call that started it. */
  checks: {
    key: "INTEGER",
    time: "INTEGER",
    call_key: "INTEGER",
    call_id: "TEXT",
    duration_ms: "INTEGER",
    kind: "TEXT",
    command: "TEXT",
    cwd: "TEXT",
    outcome: "TEXT",
    source: "TEXT",
    /** The lines that name what failed, with newlines between them. */
    lines: "TEXT",
    /** The position of its run before, if that ended the other way and nothing in the log changed a file since. */
    flipped_from: "INTEGER",
  },
  /** The MCP servers and skills that some steps of a conversation were told of: as JSON, the tokens of each by its name. */
  offers: {
    key: "INTEGER",
    time: "INTEGER",
    block_id: "TEXT",
    servers: "TEXT",
    skills: "TEXT",
    thread: "INTEGER",
    first_step: "INTEGER",
    end_step: "INTEGER",
  },
  /** One for each log with facts: where it stands at its end. */
  standings: {
    key: "INTEGER",
    /** As JSON, those that it was on, the latest last. */
    branches: "TEXT",
    /** The `kind` of its `Ending`. */
    ending: "TEXT",
    /** The checks whose last result is a failure. */
    failing_checks: "INTEGER",
    last_edit: "INTEGER",
    last_commit: "INTEGER",
  },
  /** Each prompt or command of the user. */
  turns: { key: "INTEGER", time: "INTEGER" },
  /** What a call wrote to a file, as `writtenBy` gives it. `key` is the call's, and `turn` is counted in this log. */
  edits: {
    key: "INTEGER",
    time: "INTEGER",
    file_name: "TEXT",
    path: "TEXT",
    block_id: "TEXT",
    turn: "INTEGER",
    model: "TEXT",
    is_rewrite: "INTEGER",
    text: "TEXT",
  },
  /** `key` is that of a line which the edit at this position wrote. */
  samples: { key: "INTEGER", edit: "INTEGER" },
} as const;

export type FactTable = keyof typeof FACTS;
export const FACT_TABLES = Object.keys(FACTS) as FactTable[];

type ValueOf<Type> = Type extends "TEXT" ? string : number;
export type FactRow<Table extends FactTable> = {
  -readonly [Column in keyof (typeof FACTS)[Table]]?: ValueOf<(typeof FACTS)[Table][Column]>;
} & { key: number };

const factTable = (table: FactTable) => `
  CREATE TABLE ${table} (
    log INTEGER, position INTEGER, counts_for INTEGER, is_copied INTEGER,
    ${Object.entries(FACTS[table]).map((column) => column.join(" "))},
    PRIMARY KEY (log, position)
  ) WITHOUT ROWID;`;

const BILL = `responses INTEGER, input_tokens INTEGER, output_tokens INTEGER, cache_write_tokens INTEGER,
    cache_read_tokens INTEGER, cost_usd REAL`;

export const SCHEMA = `
  -- One file, or one session of a store. Without a depth, its reading never ended.
  -- Outside the roots that were asked for last it is not found, and has no session.
  CREATE TABLE logs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE NOT NULL, revision TEXT, readers TEXT, depth INTEGER,
    summary TEXT, problem TEXT, is_found INTEGER, session INTEGER, size INTEGER, copy_of TEXT, is_earlier_copy INTEGER
  );
  CREATE INDEX logs_of_session ON logs (session, is_found);
  ${FACT_TABLES.map(factTable).join("")}
  CREATE INDEX calls_that_commit ON calls (made_commit, commit_subject, time, counts_for)
    WHERE coalesce(made_commit, commit_subject) IS NOT NULL;
  CREATE INDEX edits_of_file ON edits (file_name, path);
  CREATE INDEX samples_of_line ON samples (key, edit);

  -- Worked out from the tables above, and kept. Without a count of calls, its totals are yet to be worked out.
  CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, session_id TEXT, short_id TEXT, agent TEXT, title TEXT,
    project TEXT, cwd TEXT, cwd_hash TEXT, branch TEXT, start_commit TEXT, models TEXT, path TEXT, size INTEGER,
    modified INTEGER, created INTEGER, start INTEGER, end INTEGER, is_orphan INTEGER, in_archive_only INTEGER,
    doubts TEXT, lacks_tokens INTEGER, lacks_outcomes INTEGER,
    signature INTEGER, calls INTEGER, failures INTEGER, ${BILL}, unpriced_models TEXT, copied TEXT
  );
  CREATE INDEX latest_sessions ON sessions (end);
  -- By the quarter of an hour, which every time zone's days are made of.
  CREATE TABLE totals (session INTEGER, quarter INTEGER, model TEXT, ${BILL}, unpriced TEXT);
  CREATE INDEX totals_of_session ON totals (session);

  CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, log INTEGER, hash TEXT, first_document INTEGER, count INTEGER, packed BLOB
  );
  CREATE INDEX pages_of_log ON pages (log, hash, first_document, count);
  CREATE TABLE documents (
    id INTEGER PRIMARY KEY, log INTEGER, page INTEGER, slot INTEGER, key INTEGER, call INTEGER,
    kind TEXT, tool TEXT, is_failure INTEGER, time INTEGER
  );
  CREATE VIRTUAL TABLE words USING fts5(text, content='', contentless_delete=1, tokenize='unicode61 remove_diacritics 2');
  INSERT INTO words (words, rank) VALUES ('hashsize', 16777216), ('automerge', 16), ('crisismerge', 32);

  CREATE TABLE notes (name TEXT PRIMARY KEY, value);
  PRAGMA user_version = ${VERSION};
`;
