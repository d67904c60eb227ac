import { type Command, InvalidArgumentError } from "commander";
import { agentNamed, agents } from "../../../agents/registry.js";
import type { AgentAdapter } from "../../../agents/shared/adapter.js";
import { rootOption } from "../arguments.js";
import { addRedactionFlags } from "../redaction-flags.js";
import { BRIEF_KB, type ResumeFlags } from "./flags.js";

const receivers = () =>
  agents()
    .flatMap(({ id, start }) => (start ? id : []))
    .join(", ");

export function defineResume(program: Command): void {
  const command = program
    .command("resume")
    .summary("go on with a session, in its own agent or in another")
    .description(
      "Start a session's own agent on it, in its folder. With --in, start another agent on a redacted brief of it.",
    )
    .argument("[session]", "a path, an id or its prefix, a commit, or latest (default: this project's newest)")
    .option("--in <agent>", `start a new session from a brief, in one of: ${receivers()}`, parseReceiver)
    .option("--brief", "print the brief, to give to any agent, and start nothing")
    .option("--size <kb>", `the most that the brief may take (default: ${BRIEF_KB.usual})`, parseSize)
    .option("--cwd <dir>", "start the agent here, not in the session's folder")
    .option("--print", "print the command, or with --in the brief, and start nothing")
    .option("--json", "as --print, with both as JSON");
  addRedactionFlags(command)
    .addOption(rootOption())
    .addHelpText(
      "after",
      `
Examples:
  toolreel resume                        this project's newest session, in its agent
  toolreel resume 5c0375b4 --print       only the command for that
  toolreel resume --in codex             out of quota: go on in another agent
  toolreel resume --in gemini --print    what that agent would be told
  toolreel resume --brief --size 20      a longer brief, to paste anywhere`,
    )
    .action(async (session: string | undefined, flags: ResumeFlags) => {
      const usesBrief = flags.in !== undefined || flags.brief;
      if (!usesBrief && (flags.size !== undefined || flags.redact === false || Array.isArray(flags.redact)))
        command.error("--size, --redact and --no-redact are for a brief, so give --in or --brief");
      if (session === "-" && !(usesBrief && (flags.brief || flags.print || flags.json)))
        command.error("the agent needs standard input for itself. For a brief of a piped log, give --brief");
      if (usesBrief) await (await import("./other-agent.js")).goOnFromBrief(session, flags);
      else await (await import("./own-agent.js")).resume(session, flags);
    });
}

function parseReceiver(word: string): AgentAdapter {
  const agent = agentNamed(word);
  if (agent?.start) return agent;
  const known = agent ? `${agent.name} cannot be started on a prompt; --brief prints one to paste into it. ` : "";
  throw new InvalidArgumentError(`${known}Choose from ${receivers()}.`);
}

function parseSize(text: string): number {
  const kilobytes = Number(/^(\d+(?:\.\d+)?) ?(?:kb?)?$/i.exec(text)?.[1]);
  if (kilobytes >= BRIEF_KB.least && kilobytes <= BRIEF_KB.most) return Math.floor(kilobytes * 1024);
  throw new InvalidArgumentError(`Give kilobytes, from ${BRIEF_KB.least} to ${BRIEF_KB.most}.`);
}
