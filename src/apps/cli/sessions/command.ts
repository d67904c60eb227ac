import { type Command, Option } from "commander";
import { collect, parseCount } from "../arguments.js";
import { type ArchiveFlags, addFilterFlags, GROUPINGS, type SearchFlags, type StatsFlags } from "./flags.js";

export function defineList(program: Command): void {
  addFilterFlags(program.command("list"))
    .summary("list the sessions of all agents")
    .description("List sessions, the latest first, with their branch, outcome, calls and cost at list prices.")
    .option("--branch <name>", "only sessions that were on this git branch")
    .addOption(
      new Option("-n, --limit <n>", "how many (default: 30 on a terminal, else all)")
        .argParser(parseCount)
        .conflicts("all"),
    )
    .option("--all", "all of them")
    .option("--json", "print JSON Lines, one session a line")
    .addHelpText(
      "after",
      `
Examples:
  toolreel list --project . --since 7d
  toolreel list --agent codex --all
  toolreel list --branch fix-login
  toolreel list --root ~/logs-from-laptop --json`,
    )
    .action(async (flags) => (await import("./list.js")).list(flags));
}

export function defineSearch(program: Command): void {
  const command: Command = addFilterFlags(program.command("search"))
    .summary("search the text of all sessions")
    .description(
      "Search prompts, replies, and tools' inputs and results. It looks for all the words in one block, in any order. Where none has them, it takes most of them, and near spellings.",
    )
    .argument("[words...]", 'words or their starts, and "phrases"; put -- before one that starts with a dash')
    .option("--tool <name>", "only calls of this tool (repeatable)", collect)
    .addOption(new Option("--prompts", "only what you typed").conflicts(["tool", "errors"]))
    .option("--errors", "only failures")
    .option("--file <path>", "only sessions that changed this file")
    .option("--regex", "scan for a regular expression, which is slower")
    .option("--exact", "find nothing, rather than most of the words or near spellings")
    .addOption(
      new Option("--loose", "with --json too: take those where nothing has all the words").conflicts([
        "exact",
        "regex",
      ]),
    )
    .addOption(
      new Option("-n, --limit <n>", "the most hits (default: 30, or 200 with --json)")
        .argParser(parseCount)
        .conflicts("all"),
    )
    .option("--all", "every hit")
    .option("--json", "print JSON Lines, one hit a line")
    .addHelpText(
      "after",
      `
Examples:
  toolreel search flaky migration
  toolreel search --prompts where did I fix the dark mode toggle
  toolreel search '"connection refused"' --tool Bash --errors --since 7d
  toolreel search --file src/auth.ts
  toolreel search --regex 'TS\\d{4}'`,
    )
    .action(async (words: string[], flags: SearchFlags) => {
      if (!words.join("").trim() && !flags.tool && !flags.errors && !flags.file && !flags.prompts)
        command.error("give some words, or --file, --tool, --errors or --prompts");
      await (await import("./search.js")).searchCommand(words.join(" "), flags);
    });
}

export function defineStats(program: Command): void {
  const command: Command = addFilterFlags(program.command("stats"))
    .summary("count tokens, cost and tool use")
    .description(
      "Count tokens and cost, or the use of tools and MCP servers. A command is a slash command or a skill. Costs are list prices, not what a subscription bills.",
    )
    .argument("[session]", "only this one: a path, - for standard input, an id or its prefix, a commit, or latest")
    .addOption(
      new Option("--by <what>", "what makes a row (default: day, or model for one session)").choices(GROUPINGS),
    )
    .addOption(
      new Option("--from <dest>", "count what a team has pushed to this folder or s3://bucket/prefix").conflicts([
        "root",
        "updatePrices",
      ]),
    )
    .option("--json", "print {totals, rows}")
    .addOption(new Option("--csv", "print the rows as CSV").conflicts("json"))
    .option("--update-prices", "first download the latest published price table")
    .addHelpText(
      "after",
      `
Examples:
  toolreel stats --since 30d
  toolreel stats --by project --since 2026-03 --until 2026-03 --csv
  toolreel stats --by branch --project .
  toolreel stats --by command --since 7d
  toolreel stats latest --by tool
  toolreel stats --from s3://team/agents --by machine
  toolreel stats --update-prices`,
    )
    .action(async (session: string | undefined, flags: StatsFlags) => {
      if (flags.from === undefined) return (await import("./stats.js")).stats(session, flags);
      if (session !== undefined) command.error("--from counts all sessions. For each one's own, add --by session");
      return (await import("./team-stats.js")).statsOfTeam(flags.from, flags);
    });
}

export function defineAdvise(program: Command): void {
  addFilterFlags(program.command("advise"))
    .summary("find the few changes that would help most")
    .description(
      "Find what wastes money or time in session after session, each with a fix to paste. By default it reads this project's last 30 days. No model is called, and no file is changed.",
    )
    .addOption(new Option("--all-projects", "not only this project's sessions").conflicts("project"))
    .option("--all", "also the advice that would save little")
    .option("--json", "print JSON Lines, one piece of advice a line")
    .addHelpText(
      "after",
      `
Examples:
  toolreel advise
  toolreel advise --since 7d --agent codex
  toolreel advise --all-projects --since 90d --all --json`,
    )
    .action(async (flags) => (await import("./advise.js")).advise(flags));
}

export function defineArchive(program: Command): void {
  const command: Command = addFilterFlags(program.command("archive"))
    .summary("keep sessions that the agents would delete")
    .description(
      "Copy sessions, with all their files, into toolreel's data folder. The other commands read those whose originals are gone.",
    )
    .usage("[options] | --extract SESSION DIR")
    .argument("[dir]", "with --extract, the folder to write to")
    .option("--extract <session>", "write an archived session's files as they were")
    .option("-q, --quiet", "print only what goes wrong")
    .option("--json", "print the outcome as JSON")
    .addHelpText(
      "after",
      `
Examples:
  toolreel archive
  toolreel archive --project . --since 7d
  toolreel archive --extract 5c0375b4 ~/restored`,
    )
    .action(async (folder: string | undefined, flags: ArchiveFlags) => {
      if ((folder ?? flags.extract) !== undefined && !(folder && flags.extract))
        command.error("to extract, give both: --extract SESSION DIR");
      if (folder && flags.extract) await (await import("./extract.js")).extract(flags.extract, folder, flags);
      else await (await import("./archive.js")).archive(flags);
    });
}
