import type { Command } from "commander";
import { addPolicyFlags, type PolicyFlags } from "../policy-flags.js";

export interface RuntimeFlags extends PolicyFlags {
  sandbox?: boolean;
  verbose?: boolean;
}

function addRuntimeFlags(command: Command): Command {
  return addPolicyFlags(command)
    .option("--sandbox", "run Bash without network, and with no writes outside the working folders")
    .option("-v, --verbose", "print the calls on standard error, as show does");
}

export function defineExec(program: Command): void {
  addRuntimeFlags(program.command("exec"))
    .summary("run tool calls from standard input under your rules")
    .description(
      "Read tool_use blocks as JSON Lines, run them under your rules, and write one tool_result block a line, in order.\n" +
        "A call that needs approval is denied, with the rule that would allow it. Failed calls do not change the exit code.",
    )
    .option("--json", "has no effect: the output is always JSON Lines")
    .option("--list", "print the tools' names, descriptions and input schemas, and run nothing")
    .addHelpText(
      "after",
      `
Examples:
  echo '{"type":"tool_use","id":"1","name":"Read","input":{"file_path":"README.md"}}' | toolreel exec
  toolreel exec --mode acceptEdits --allow 'Bash(npm test)' < calls.jsonl
  toolreel exec --list`,
    )
    .action(async (flags) => (await import("./exec.js")).exec(flags));
}

export function defineMcp(program: Command): void {
  addRuntimeFlags(program.command("mcp"))
    .summary("serve the tools to an MCP client")
    .description("Serve the tools over standard input and output to an MCP client, under your rules.")
    .addHelpText(
      "after",
      `
Examples:
  toolreel mcp --mode plan
  toolreel mcp --sandbox --allow Bash --cwd ~/project
  claude mcp add toolreel -- toolreel mcp --mode acceptEdits`,
    )
    .action(async (flags) => (await import("./mcp.js")).mcp(flags, program.version() ?? ""));
}
