import { type Command, Option } from "commander";
import { TOOL_LEVELS } from "../../../render/options.js";
import { parseTurns, SESSION_HELP } from "../arguments.js";
import { addRedactionFlags } from "../redaction-flags.js";
import { addFilterFlags } from "../sessions/flags.js";
import type { ExportFlags } from "./flags.js";

export function defineExport(program: Command): void {
  const command: Command = program
    .command("export")
    .summary("write a session to a file or a collector, without its secrets")
    .description("Write a session to a file, or send sessions as OpenTelemetry traces. Secrets are redacted.")
    .argument("[session]", SESSION_HELP)
    .option("-o, --out <file>", "the file to write, or - for standard output")
    .option("--format <name>", "html, markdown, jsonl, har or atif (default: by the file's extension)")
    .option("--turns <range>", "keep only these turns, such as 4, 3-7, 3- or 1,5-6", parseTurns)
    .option("--no-thinking", "remove the model's thinking")
    .addOption(new Option("--tools <level>", "how much of each call to keep").choices(TOOL_LEVELS).default("full"))
    .option("--images", "keep images, which are not scanned for secrets");
  addRedactionFlags(command)
    .option("--json", "print the report as JSON")
    .addOption(
      new Option(
        "--otlp [url]",
        "send traces here, of every session unless one is named (default: OTEL_EXPORTER_OTLP_ENDPOINT)",
      ).conflicts(["out", "format", "images"]),
    )
    .option("--content", "with --otlp: include prompts, replies, inputs and results")
    .option("--resend", "with --otlp: also send the spans that this machine has sent there before")
    .option("--resend-unconfirmed", "with --otlp: also send those of them that the collector never answered");
  addFilterFlags(command)
    .addHelpText(
      "after",
      `
Examples:
  toolreel export latest -o session.md                      a page for GitHub
  toolreel export 5c0375b4 -o bug.jsonl --turns 3-4         two turns, which show reads back
  toolreel export -o s.md --tools compact --redact 'acme\\w*'
  toolreel export run.jsonl -o run.har                      a recording's traffic
  toolreel export latest -o trajectory.json                 in ATIF, for Harbor's tools
  toolreel export --otlp http://localhost:4318 --since 7d   the week's sessions as traces, each span once`,
    )
    .action(async (session: string | undefined, flags: ExportFlags) => {
      const context = { version: program.version() ?? "", refuse: (message: string) => command.error(message) };
      await (await import("./export.js")).exportSessions(session, flags, context);
    });
}
