import type { Command } from "commander";
import { parsePort, rootOption } from "../arguments.js";
import type { FrontEnds } from "../front-ends.js";
import type { ServeFlags } from "./flags.js";

export function defineServe(program: Command, frontEnds: FrontEnds): void {
  program
    .command("serve")
    .summary("browse, search and follow sessions in a browser")
    .description("Serve your sessions to a browser on this machine, at an address with a random token in it.")
    .argument("[session]", "open at this one: a path, an id or its prefix, a commit, or latest (default: the list)")
    .option("--at <block>", "open at this block of the session, as view does")
    .option("--port <n>", "listen on this port, or 0 for any (default: 7335 if it is free)", parsePort)
    .option("--open", "open the address in the default browser")
    .addOption(rootOption())
    .option("--json", "print the address and the token as JSON")
    .addHelpText(
      "after",
      `
Examples:
  toolreel serve --open                all sessions, in your browser
  toolreel serve latest                start at the newest session
  toolreel serve 5c0375b4 --at toolu_01Xy --open
                                       at a call that blame, review or search named
  toolreel serve --root ~/logs         the logs in a folder
  toolreel serve --port 0 --json       for a script that uses the API`,
    )
    .action(async (session: string | undefined, flags: ServeFlags, command: Command) => {
      if (session === "-")
        command.error("serve cannot read standard input. Save the log to a file, and give its path.");
      if (flags.at && !session)
        command.error("--at needs the session that has the block: toolreel serve ID --at BLOCK");
      const { serve } = await import("./serve.js");
      await serve(session, flags, frontEnds);
    });
}
