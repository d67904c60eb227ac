import { type Command, Option } from "commander";
import { TOOL_LEVELS } from "../../../render/options.js";
import { DEFAULT_MAX_TURNS, OPENAI_APIS, PROTOCOLS, PROVIDERS } from "../../../runtime/loop/settings.js";
import { parseCount, parseDollars } from "../arguments.js";
import { addPolicyFlags } from "../policy-flags.js";
import { SANDBOX_HELP } from "../tools/command.js";
import type { RunFlags } from "./flags.js";

export function defineRun(program: Command): void {
  const command = program
    .command("run")
    .summary("let a model work on a task, under your rules")
    .description(
      "Let a model work on a task with the tools, under your rules. The run is logged for the other commands.",
    )
    .argument("[task...]", "what to do, or - to read it from standard input (default: take prompts in turn)")
    .addOption(new Option("--provider <api>", "the kind of API (default: anthropic)").choices(PROVIDERS))
    .addOption(
      new Option("--api <name>", "with openai (default: responses at OpenAI, chat elsewhere)").choices(OPENAI_APIS),
    )
    .option("--model <name>", "the model; required with --provider openai")
    .option("--base-url <url>", "the API's address, such as http://localhost:11434/v1")
    .addOption(
      new Option("--protocol <form>", "function calling, or tags in text (default: native)").choices(PROTOCOLS),
    )
    .option("--max-turns <n>", `stop after this many replies to one prompt (default: ${DEFAULT_MAX_TURNS})`, parseCount)
    .option("--max-cost <dollars>", "stop once the run has cost this much, at list prices", parseDollars)
    .option("--max-tokens <n>", "the longest reply", parseCount)
    .option("--context-window <n>", "the model's context in tokens, where the price table lacks it", parseCount)
    .addOption(new Option("-c, --continue", "go on with this project's newest run").conflicts("resume"))
    .option("-r, --resume <session>", "go on with this run: an id or its prefix, a path, or latest");
  addPolicyFlags(command)
    .option("--sandbox", SANDBOX_HELP)
    .addOption(new Option("--tools <level>", "how much of each call to show").choices(TOOL_LEVELS).default("compact"))
    .option("--thinking", "show the text of the model's thinking")
    .option("--json", "print JSON Lines, one block a line")
    .addHelpText(
      "after",
      `
Examples:
  toolreel run                     take prompts in turn, with ANTHROPIC_API_KEY
  toolreel run "fix the tests" --mode acceptEdits --allow 'Bash(npm test)' --max-cost 1
  toolreel run --provider openai --base-url http://localhost:11434/v1 --model qwen3 --protocol tags
  toolreel run --continue "now add a test for that"`,
    )
    .action(async (words: string[], flags: RunFlags) =>
      (await import("./run.js")).run(words.join(" "), flags, command),
    );
}
