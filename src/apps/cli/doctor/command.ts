import type { Command } from "commander";
import { addFilterFlags } from "../sessions/flags.js";

export function defineDoctor(program: Command): void {
  addFilterFlags(program.command("doctor"))
    .summary("check how well the logs are understood")
    .description(
      "Say where logs were looked for, what in them was not understood, and how our totals compare with the agents' own. " +
        "It prints shapes and counts but no content, so it can go into a bug report.",
    )
    .argument("[session]", "only this one: a path, - for standard input, an id or its prefix, a commit, or latest")
    .option("--json", "print the report as JSON")
    .addHelpText(
      "after",
      `
Examples:
  toolreel doctor
  toolreel doctor latest
  toolreel doctor --since 7d --json > report.json`,
    )
    .action(async (session, flags) => (await import("./doctor.js")).doctor(session, flags, program.version() ?? ""));
}
