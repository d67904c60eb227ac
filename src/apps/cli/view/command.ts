import { type Command, Option } from "commander";
import { rootOption, SESSION_HELP } from "../arguments.js";
import type { FrontEnds } from "../front-ends.js";
import type { ViewOptions } from "./flags.js";

export function defineView(program: Command, frontEnds: FrontEnds): void {
  program
    .command("view")
    .summary("browse a session on the whole screen")
    .description("Browse a finished or a live session on the whole screen. Press ? for the keys, and q to quit.")
    .argument("[session]", SESSION_HELP)
    .addOption(new Option("-f, --follow", "start at the end, and keep to it as the log grows").conflicts("at"))
    .option("--at <block>", "open at the block with this id, as show --json gives it")
    .addOption(new Option("--pick", "choose from the recent sessions, as bare toolreel does").conflicts("at"))
    .addOption(rootOption())
    .addHelpText(
      "after",
      `
Examples:
  toolreel view                           the newest session of this project
  toolreel view latest --follow           watch an agent from a second pane
  toolreel view 5c0375b4 --at toolu_01Xy  open at one call
  toolreel view --pick --root ~/logs      choose among the logs in a folder`,
    )
    .action(async (session: string | undefined, options: ViewOptions, command: Command) => {
      if (options.pick && session !== undefined) command.error("give either a session or --pick");
      const { view } = await import("./view.js");
      await view(session, options, frontEnds);
    });
}
