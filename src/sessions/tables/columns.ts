// The tables that `sql` asks and `push` writes. Users keep them, so a change to a column or to an `id` is a new version.

export const TABLES_VERSION = 1;

export type ColumnType = "VARCHAR" | "BIGINT" | "DOUBLE" | "BOOLEAN" | "TIMESTAMP";

/** `content` leaves the machine only on request. */
type Column = readonly [type: ColumnType, meaning: string, privacy?: "content"];

const IN_EVERY_TABLE = {
  session_id: ["VARCHAR", "The session, as `show` takes it. A subagent's rows have its session's."],
  session_key: ["BIGINT", "The `id` of its session. Join on this: a few agents give two machines one `session_id`."],
  agent: ["VARCHAR", "The agent's id, as `--agent` takes it."],
  project: ["VARCHAR", "The repository, or else the folder."],
  project_name: ["VARCHAR", "The last part of `project`, which is the same in most clones."],
  machine: ["VARCHAR", "The machine that had the log."],
  time: ["TIMESTAMP", "When it happened, in UTC. For a session, its start."],
  id: ["BIGINT", "The same on every machine that has this row."],
} as const satisfies Record<string, Column>;

/** What decides between two copies of a row. The files have these, and the views leave them out. */
const FOR_CHOOSING = {
  fullness: ["DOUBLE", "Higher for a copy that was taken later in the row's life."],
  session_start: ["TIMESTAMP", "A fork's copy gives way to that of the session which began first."],
  pushed_at: ["TIMESTAMP", "When this machine first pushed the row."],
} as const satisfies Record<string, Column>;

const OWN = {
  sessions: {
    end_time: ["TIMESTAMP", "Its last response or call. Without times in the log, both are the file's."],
    title: ["VARCHAR", "The agent's title for it, or else its first prompt.", "content"],
    branch: ["VARCHAR", "The git branch that it ended on."],
    outcome: ["VARCHAR", "`failing`, `committed`, `error`, `interrupted`, `edited` or `answered`, as in `list`."],
    counts_tokens: ["BOOLEAN", "False where the model replied and the log has no count of tokens."],
    records_failures: ["BOOLEAN", "False where the log says of no call whether it failed."],
    is_understood: ["BOOLEAN", "False where `doctor` has doubts about the log, so its figures may be too low."],
  },
  responses: {
    model: ["VARCHAR", "The model that answered."],
    input_tokens: ["BIGINT", "Without those that were read from the cache or written to it."],
    output_tokens: ["BIGINT", "With reasoning."],
    cache_write_tokens: ["BIGINT", "Written to the prompt cache."],
    cache_read_tokens: ["BIGINT", "Read from the prompt cache."],
    cost_usd: ["DOUBLE", "At list prices."],
    unpriced: ["VARCHAR", "What `cost_usd` leaves out, one item a line. NULL where the cost is whole."],
    is_sum: ["BOOLEAN", "The log counts only several requests together, and this row is their sum."],
    branch: ["VARCHAR", "The git branch at that time."],
    slash_command: ["VARCHAR", "The slash command or skill that it worked for."],
    subagent: ["VARCHAR", "The kind of subagent that gave it. NULL in the main conversation."],
    cache_miss: ["VARCHAR", "Why the prompt cache missed, if it did."],
  },
  calls: {
    tool: ["VARCHAR", "The tool's name, as the agent logs it."],
    action: ["VARCHAR", "What it does, in words that all agents share: `shell`, `read`, `write`, `search` and others."],
    mcp_server: ["VARCHAR", "The MCP server that has the tool."],
    status: ["VARCHAR", "`ok`, `error`, `denied` or `cancelled`. NULL where the log does not tell."],
    has_result: ["BOOLEAN", "The log has its result."],
    exit_code: ["BIGINT", "A command's exit code."],
    duration_ms: [
      "BIGINT",
      "From the call to its result, with any wait for approval. Null if both have the same time.",
    ],
    output_bytes: ["BIGINT", "The size of its result."],
    carried_tokens: ["BIGINT", "An estimate: its result's tokens, times the later requests that had it."],
    carried_cost_usd: ["DOUBLE", "An estimate of what those cost. It is a part of the responses' cost."],
    carried_unpriced: ["VARCHAR", "What `carried_cost_usd` leaves out, one item a line."],
    made_commit: ["VARCHAR", "The hash of the last commit that it made."],
    block_id: ["VARCHAR", "The agent's own id for the call."],
    command: ["VARCHAR", "A shell command, up to 2,000 characters.", "content"],
    target: ["VARCHAR", "The file, address, skill or subagent that it names.", "content"],
    failure: ["VARCHAR", "What went wrong, without what differs from run to run.", "content"],
  },
  changes: {
    call_id: ["BIGINT", "The `id` of the call that made it."],
    path: ["VARCHAR", "The file: from the project if it is inside, and else whole."],
    action: ["VARCHAR", "`create`, `update` or `delete`."],
    moved_to: ["VARCHAR", "Its new path, if it moved."],
    added_lines: ["BIGINT", "Lines added."],
    removed_lines: ["BIGINT", "Lines removed."],
  },
  checks: {
    call_id: ["BIGINT", "The `id` of the call that started it."],
    kind: ["VARCHAR", "`build`, `test` or `lint`."],
    outcome: ["VARCHAR", "`passed` or `failed`. NULL where the log does not tell."],
    source: ["VARCHAR", "`recorded` where an exit code says so, and `inferred` where only the output does."],
    duration_ms: ["BIGINT", "That of its call."],
    command: ["VARCHAR", "Without its wrappers and pipes.", "content"],
    failure_lines: ["VARCHAR", "The lines that name what failed.", "content"],
  },
  texts: {
    kind: ["VARCHAR", "`prompt`, `brief` (a subagent's task), `reply`, or a call's `input` or `output`."],
    block_id: ["VARCHAR", "For an input or an output, the `block_id` of its call."],
    tool: ["VARCHAR", "For an input or an output, the tool."],
    text: ["VARCHAR", "The whole text. An input is JSON.", "content"],
  },
} as const satisfies Record<string, Record<string, Column>>;

export type TableName = keyof typeof OWN;
/** In the order in which they are pushed. */
export const TABLE_NAMES = Object.keys(OWN) as TableName[];

export const SUBJECTS: Record<TableName, string> = {
  sessions: "a session, with its subagents",
  responses: "a model's response",
  calls: "a tool call",
  changes: "a file that a call changed",
  checks: "a run of a build, of tests or of a linter",
  texts: "a prompt, a reply, or a call's input or output",
};

export interface NamedColumn {
  name: string;
  type: ColumnType;
  meaning: string;
  isContent: boolean;
}

export const named = (columns: Record<string, Column>): NamedColumn[] =>
  Object.entries(columns).map(([name, [type, meaning, privacy]]) => ({ name, type, meaning, isContent: !!privacy }));

export const COMMON_COLUMNS = named(IN_EVERY_TABLE);
export const ownColumns = (table: TableName) => named(OWN[table]);
/** As they are in a file. */
export const storedColumns = (table: TableName) => named({ ...IN_EVERY_TABLE, ...OWN[table], ...FOR_CHOOSING });

type ValueOf<Type> = Type extends "VARCHAR" ? string : Type extends "BOOLEAN" ? boolean : number;
type Values<Columns extends Record<string, Column>> = {
  -readonly [Name in keyof Columns]?: ValueOf<Columns[Name][0]> | null;
};

/** Times are milliseconds since 1970. */
export type CommonRow = Values<typeof IN_EVERY_TABLE & typeof FOR_CHOOSING> & {
  id: number;
  session_id: string;
  session_key: number;
  session_start: number;
};
export type Row<Table extends TableName> = CommonRow & Values<(typeof OWN)[Table]>;
export type Tables = { [Table in TableName]: Row<Table>[] };

export type Cell = string | number | boolean | null | undefined;
/** For code that goes by a list of columns. */
export const cellsOf = (row: CommonRow) => row as unknown as Record<string, Cell>;

export const emptyTables = (): Tables => ({
  sessions: [],
  responses: [],
  calls: [],
  changes: [],
  checks: [],
  texts: [],
});
