import type { Command } from "commander";
import { collect } from "../arguments.js";

export interface ExportFlags {
  output: string;
  root?: string[];
}

export function defineExport(program: Command): void {
  const command: Command = program
    .command("export")
    .summary("write a recording as a HAR file")
    .description("Write a recording as HAR 1.2, without the credentials in its headers and addresses.")
    .argument("<session>", "a path, - for standard input, an id or its prefix, or latest")
    .requiredOption("-o, --output <file>", "the .har file to write, or - for standard output")
    .option("--root <dir>", "look for sessions here, not in the agents' folders (repeatable)", collect)
    .addHelpText("after", "\nExamples:\n  toolreel export run.jsonl -o run.har")
    .action(async (session: string, flags: ExportFlags) => {
      if (!/\.har$|^-$/i.test(flags.output)) command.error("the output's name must end in .har");
      await (await import("./export.js")).exportSession(session, flags, program.version() ?? "");
    });
}
