import { type Command, Option } from "commander";
import { rootOption } from "../arguments.js";
import { addPattern } from "../redaction-flags.js";
import { addFilterFlags } from "../sessions/flags.js";
import type { SqlFlags } from "./flags.js";

export function defineSql(program: Command): void {
  const command: Command = program
    .command("sql")
    .summary("ask anything about sessions in SQL")
    .description(
      "Run a query on the tables sessions, responses, calls, changes, checks and texts, with DuckDB. Without a query, list the tables and ten useful questions.",
    )
    .argument("[query]", "the SQL, or - for standard input")
    .addOption(
      new Option("--from <dest>", "ask what a team has pushed to this folder or s3://bucket/prefix").conflicts("root"),
    )
    .addOption(rootOption())
    .option("--json", "print JSON Lines, one row a line")
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .addOption(
      new Option("--schema <engine>", "print the statements that make the same tables in this engine")
        .choices(["trino"])
        .conflicts("csv"),
    )
    .addHelpText(
      "after",
      `
Examples:
  toolreel sql
  toolreel sql "SELECT model, sum(cost_usd) FROM responses GROUP BY ALL"
  toolreel sql --from s3://team/agents --csv - < question.sql
  toolreel sql --from s3://team/agents --schema trino`,
    )
    .action(async (query: string | undefined, flags: SqlFlags) => {
      if (flags.schema && (flags.from === undefined || query !== undefined))
        command.error("--schema takes --from DEST, and no query");
      if (query?.trim() === "") command.error("the query is empty");
      if (flags.schema) await (await import("./schema.js")).printSchema(flags.from ?? "", flags);
      else if (query === undefined) (await import("./overview.js")).printOverview(flags);
      else await (await import("./sql.js")).sql(query, flags);
    });
  // A query that starts with a comment would be taken for a flag.
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => parseOptions(args.map((each) => (/^--[^=\s]*\s/.test(each) ? ` ${each}` : each)));
}

export function definePush(program: Command): void {
  addFilterFlags(program.command("push"))
    .summary("add this machine's sessions to a team's tables")
    .description(
      "Write the tables of sql as Parquet, to a folder or a bucket. Run it as often as you like, on any number of machines: each response counts once. No prompt, reply, output or command is sent without --content.",
    )
    .argument("<dest>", "a folder, or s3://bucket/prefix with the standard AWS variables")
    .option(
      "--machine <name>",
      "what the rows call this machine (default: TOOLREEL_MACHINE, ci in CI, or the host's name)",
    )
    .option("--content", "also send titles, prompts, replies, commands and outputs, redacted")
    .option("--redact <pattern>", "also redact what matches this regular expression (repeatable)", addPattern)
    .option("--dry-run", "say what would go, and send nothing")
    .option("--again", "compare every session with the destination, not only those that have changed")
    .option("-q, --quiet", "print only what goes wrong")
    .option("--json", "print the outcome as JSON")
    .addHelpText(
      "after",
      `
Examples:
  toolreel push /shared/agents --dry-run
  toolreel push s3://team/agents --quiet
  toolreel push s3://team/agents --project . --content
  toolreel stats --from s3://team/agents --by machine`,
    )
    .action(async (destination, flags) => (await import("./push.js")).push(destination, flags));
}
