import { type Command, Option } from "commander";
import { collect, parseDollars, parseSeconds, rootOption } from "../arguments.js";
import type { FrontEnds } from "../front-ends.js";
import { addPattern } from "../redaction-flags.js";
import type { WatchFlags } from "./flags.js";

export function defineWatch(program: Command, frontEnds: FrontEnds): void {
  program
    .command("watch")
    .summary("see which agent needs you")
    .description(
      "Show the sessions that are going on, those that need you first. Piped, it prints a line of JSON for each change.",
    )
    .argument("[session]", "only this one: a path, an id or its prefix, or latest (default: all that are active)")
    .option("--once", "print the present states, and exit")
    .addOption(new Option("--short", "with --once: one line, for tmux or a status line").conflicts("json"))
    .option("--json", "print a line of JSON for each change, on a terminal too")
    .addOption(rootOption())
    .addOption(
      new Option("--notify <target>", "tell this target when a session needs you (repeatable)")
        .argParser(collect)
        .conflicts("once"),
    )
    .option("--budget <dollars>", "also tell when a session has cost more than this", parseDollars)
    .option("--long-turn <seconds>", "tell of a turn's end only if it took this long", parseSeconds, 60)
    .addOption(new Option("--relay <target>", "keep the session's transcript in Slack or Telegram").conflicts("once"))
    .option("--redact <pattern>", "in what is sent, also redact this regular expression (repeatable)", addPattern)
    .option("--setup <agent>", "print the settings with which an agent tells when it waits")
    .option("--hook [agent]", "for those settings: take one event from standard input")
    .addHelpText(
      "after",
      `
Targets:
  desktop, bell       on this machine
  command:LINE        gets JSON as input, and TOOLREEL_TITLE and TOOLREEL_MESSAGE
  https://…           a webhook, which gets JSON
  ntfy:TOPIC          or ntfy:https://SERVER/TOPIC
  slack:CHANNEL       with SLACK_BOT_TOKEN; or slack:URL, an incoming webhook
  telegram:CHAT       with TELEGRAM_BOT_TOKEN

Examples:
  toolreel watch                              the board; Enter opens, Ctrl-R resumes
  toolreel watch --once --short               "1 waiting, 2 working"
  toolreel watch --notify desktop --budget 5  and tell me when one needs me
  toolreel watch latest --relay slack:C0123   a live transcript in a thread
  toolreel watch --setup codex                let Codex tell when it waits`,
    )
    .action(async (session: string | undefined, flags: WatchFlags, command: Command) => {
      if (flags.hook) return (await import("./hook.js")).takeHook(flags.hook === true ? undefined : flags.hook);
      if (flags.setup !== undefined) return (await import("./hook.js")).printSetup(flags.setup, command);
      if (session === "-") command.error("watch cannot read standard input. Give the log's path.");
      if (flags.short && !flags.once) command.error("--short needs --once");
      if (flags.relay !== undefined && session === undefined)
        command.error("--relay needs a session, such as: toolreel watch latest --relay TARGET");
      if (flags.budget && !flags.notify) command.error("--budget needs --notify, to say where to tell of it");
      await (await import("./watch.js")).watch(session, flags, frontEnds, command);
    });
}
