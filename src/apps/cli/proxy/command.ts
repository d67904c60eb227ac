import { type Command, Option } from "commander";
import { API_NAMES } from "../../../proxy/apis.js";
import { TOOL_LEVELS } from "../../../render/options.js";
import { parsePort } from "../arguments.js";
import type { FrontEnds } from "../front-ends.js";
import type { ProxyFlags } from "./flags.js";

export function defineProxy(program: Command, frontEnds: FrontEnds): void {
  const command: Command = program
    .command("proxy")
    .summary("record or replay an agent's API traffic")
    .description(
      "Pass an agent's API traffic on unchanged and record it, or answer it from a recording.\n" +
        "With a command after --, run that through the proxy. Without, listen until Ctrl-C.",
    )
    .usage("[options] [-- command...]")
    .argument("[command...]", "claude, codex, gemini, toolreel or any other program, with its arguments")
    .option("--target <url>", "where requests go (default: the base URL that is set, or the provider's own)")
    .addOption(new Option("--provider <api>", "whose API it is, where no command tells").choices(API_NAMES))
    .option("--port <n>", "the port on 127.0.0.1 (default: any that is free)", parsePort)
    .option("-o, --out <file>", "record to this file, or add to it (default: a new one in our data folder)")
    .addOption(
      new Option("--replay <file>", "answer from this recording or HAR file, and contact nobody").conflicts("target"),
    )
    .option("--plain", "print the traffic as show does, in place of the viewer")
    .addOption(new Option("--tools <level>", "how much --plain shows").choices(TOOL_LEVELS).default("compact"))
    .option("--json", "print the traffic as JSON Lines, one block a line")
    .addHelpText(
      "after",
      `
Examples:
  toolreel proxy -- claude                          record a session of Claude Code
  toolreel proxy --port 4000                        watch whatever is pointed at that port
  toolreel proxy --target http://localhost:11434 --plain
  toolreel proxy --out run.jsonl -- codex exec "fix the tests"
  toolreel proxy --replay run.jsonl -- codex exec "fix the tests"`,
    )
    .action(async (words: string[], flags: ProxyFlags) => {
      if (words.length > 0 && (flags.plain || flags.json)) {
        command.error(
          "--plain and --json cannot share the output with a command. In another terminal: toolreel show latest --follow",
        );
      }
      await (await import("./proxy.js")).proxy(words, flags, frontEnds);
    });
}
