import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { AmbiguousSession, resolveSession } from "../../../history/resolve.js";
import { Agent } from "../../../runtime/loop/agent.js";
import { customCommands } from "../../../runtime/loop/custom-commands.js";
import { AgentError } from "../../../runtime/loop/errors.js";
import { LogError } from "../../../sources/errors.js";
import { decodeText } from "../../../storage/encoding.js";
import { runsFolder } from "../../../storage/folders.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { hasScreen, isatty, note, Output } from "../output.js";
import { policyFromFlags } from "../policy-flags.js";
import { exitCodeOf, STOP_SIGNALS } from "../signals.js";
import { readStandardInput } from "../standard-input.js";
import type { RunFlags } from "./flags.js";
import { type Frontend, pipedFrontend } from "./frontend.js";
import { describeBill, SlashCommands } from "./slash-commands.js";
import { terminalFrontend } from "./terminal.js";

export async function run(words: string, flags: RunFlags, command: Command): Promise<void> {
  const output = new Output();
  const isInteractive = hasScreen() && !flags.json;
  const resumes = flags.continue || flags.resume !== undefined;
  const readsTask = words === "-" || (!words && !isatty(0));
  const task = (readsTask ? decodeText(await readStandardInput("task")).replaceAll("\r\n", "\n") : words).trim();
  if (!task && !isInteractive && !resumes) command.error("give a task, as an argument or on standard input");

  const { policy, hooks } = await policyFromFlags(flags);
  const resume = resumes ? await findRun(flags.resume, policy.cwd) : undefined;
  // The sandbox protects files such as `.bashrc` in this process's own folder.
  process.chdir(policy.cwd);
  const commands = new SlashCommands(customCommands(policy, process.env, note));
  const turn = new Interrupter();
  const frontend = isInteractive
    ? terminalFrontend(output, flags, { commandNames: commands.names, interrupt: () => turn.interrupt() })
    : pipedFrontend(output, flags, () => turn.interrupt());

  const { provider, api, protocol, model, baseUrl, contextWindow, maxTurns, maxCost, maxTokens, sandbox } = flags;
  const { ask, onEvent, onEarlierEvent } = frontend;
  const agent = await Agent.start({
    ...{ provider, api, protocol, model, baseUrl, contextWindow, maxTurns, maxCost, maxTokens, sandbox },
    ...{ policy, hooks, resume, ask, onEvent, onEarlierEvent },
  });
  const earlierFolder = agent.journal.earlierHeader.cwd;
  if (earlierFolder && earlierFolder !== policy.cwd)
    note(`this run was in ${earlierFolder}, and goes on in ${policy.cwd}`);

  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => {
      turn.quit(signal);
      frontend.stopReading();
    });
  }
  const session = { agent, frontend, commands, turn };
  try {
    if (task || !isInteractive) process.exitCode = await answer(task || undefined, session);
    else await takePrompts(session);
  } finally {
    const wasLogged = agent.journal.log.isOpen;
    await agent.close();
    const { bill, sessionId } = agent.journal;
    if (wasLogged && (bill.responses > 0 || bill.unpriced.length > 0)) {
      note(`${describeBill(bill)}\nGo on with: toolreel run --resume ${sessionId.slice(0, 8)}`);
    }
  }
  if (turn.quitSignal) process.exitCode = exitCodeOf(turn.quitSignal);
}

/** Cancels the turn that is under way, if any. */
class Interrupter {
  quitSignal: NodeJS.Signals | undefined;
  private controller = new AbortController();

  next(): AbortSignal {
    this.controller = new AbortController();
    return this.controller.signal;
  }

  interrupt(): void {
    this.controller.abort();
  }

  quit(signal: NodeJS.Signals): void {
    this.quitSignal = signal;
    this.interrupt();
  }
}

interface Session {
  agent: Agent;
  frontend: Frontend;
  commands: SlashCommands;
  turn: Interrupter;
}

/** Returns the exit code that this line would give by itself. */
async function answer(line: string | undefined, { agent, frontend, commands, turn }: Session): Promise<number> {
  const meaning = line === undefined ? { prompt: line } : commands.interpret(line, agent.journal.bill);
  if ("say" in meaning) {
    frontend.say(meaning.say);
    return 0;
  }
  const { stopReason } = await frontend.during(() => agent.send(meaning.prompt, turn.next()));
  if (stopReason === "interrupted") return exitCodeOf("SIGINT");
  return stopReason === "end_turn" ? 0 : 1;
}

async function takePrompts(session: Session): Promise<void> {
  const { agent, frontend, turn } = session;
  frontend.say(`${agent.settings.model} in ${agent.journal.cwd}. /help lists the commands, and Ctrl-D ends.`);
  while (!turn.quitSignal) {
    const line = (await frontend.readPrompt())?.trim();
    if (line === undefined || line === "/exit") return;
    try {
      if (line) await answer(line, session);
    } catch (error) {
      // The user may well be able to mend it, and try again.
      if (!(error instanceof ExplainedError)) throw error;
      note(error.message);
    }
  }
}

async function findRun(query: string | undefined, cwd: string): Promise<string> {
  if (query && /[/\\]|\.jsonl$/.test(query)) return resolve(query);
  const folder = runsFolder();
  try {
    if (existsSync(folder)) return await resolveSession(query, cwd, [folder]);
  } catch (error) {
    if (!(error instanceof LogError) || error instanceof AmbiguousSession) throw error;
  }
  const which = query === undefined ? `of the project in ${cwd}` : `"${query}"`;
  throw new AgentError(`there is no run ${which} in ${folder}. Start one with: toolreel run "task"`);
}
