import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { agentNamed, agents, toolOf } from "../../../agents/registry.js";
import type { Hooks } from "../../../agents/shared/live.js";
import { callText } from "../../../insights/pulse.js";
import { saveHookSign } from "../../../sessions/hook-signs.js";
import { shellQuote } from "../../../text/shell-quote.js";
import { asFields, asText, type Fields } from "../../../transcript/values.js";
import { note, print } from "../output.js";

/** The agent waits for us. */
const INPUT_MS = 1000;

async function agentsWithHooks(): Promise<[id: string, hooks: Hooks][]> {
  const all = await Promise.all(agents().map(async ({ id, live }) => [id, (await live?.())?.hooks] as const));
  return all.flatMap(([id, hooks]) => (hooks ? [[id, hooks]] : []));
}

/** Whatever happens, it prints nothing and succeeds: an agent takes output for an order, and some exit codes for a veto. */
export async function takeHook(agentName: string | undefined): Promise<void> {
  setTimeout(() => process.exit(0), INPUT_MS).unref();
  try {
    const payload = asFields(JSON.parse(await text(process.stdin)));
    const [sessionId, event = ""] = [asText(payload.session_id), asText(payload.hook_event_name)];
    const named = agentNamed(agentName ?? "")?.id;
    const fits = ([id, { events }]: [string, Hooks]) => id === (named ?? id) && Object.hasOwn(events, event);
    const said = (await agentsWithHooks()).find(fits)?.[1].events[event]?.(payload);
    if (!sessionId || !said) return;
    const [log, cwd] = [asText(payload.transcript_path), asText(payload.cwd)];
    const call = said.state === "waiting" ? callIn(payload, named) : undefined;
    saveHookSign({ ...said, sessionId, since: Date.now(), call, log, cwd, agent: named });
  } catch {
    // The board then goes by the log.
  }
}

function callIn({ tool_name: tool, tool_input: input }: Fields, agent: string | undefined): string | undefined {
  const name = asText(tool);
  // A hook may call a tool by another name than the log does, which then tells.
  const spec = name && toolOf(name, agent);
  if (!spec) return undefined;
  return callText({
    name,
    input,
    agent,
    actions: spec.actions?.(asFields(input)).filter((each) => each !== undefined),
  });
}

export async function printSetup(name: string, command: Command): Promise<void> {
  const known = await agentsWithHooks();
  const [id, hooks] = known.find(([id]) => id === agentNamed(name)?.id) ?? [];
  if (!hooks)
    command.error(
      `--setup knows the hooks of ${known.map(([id]) => id).join(", ")}. Other agents' states follow from their logs.`,
    );
  // By its path, as a hook's PATH need not be the user's.
  const line = [process.execPath, process.argv[1] ?? "toolreel", "watch", "--hook", `${id}`].map(shellQuote).join(" ");
  const handlers = [{ hooks: [{ type: "command", command: line, timeout: hooks.timeout }] }];
  const settings = { hooks: Object.fromEntries(Object.keys(hooks.events).map((event) => [event, handlers])) };
  print(`${JSON.stringify(settings, null, 2)}\n`);
  note([`Merge this into ${hooks.file}.`, hooks.advice].filter(Boolean).join(" "));
}
