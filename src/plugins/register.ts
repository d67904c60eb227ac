import { registerAgent as addAgent, agentNamed, agentOf } from "../agents/registry.js";
import type { AgentAdapter } from "../agents/shared/adapter.js";
import { adapter } from "./adapter.js";
import type { PluginAgent } from "./plugin.js";

let collected: unknown[] | undefined;

/** From here on, `registerAgent` only fills the list, so that a plugin that then fails leaves nothing behind. */
export function collectAgents(): unknown[] {
  collected = [];
  return collected;
}

/** Adds an agent, whose logs are then read like any other's. Throws if its shape is wrong or its id is taken. */
export function registerAgent(agent: PluginAgent): void {
  if (collected) {
    collected.push(agent);
    return;
  }
  const faults = new Set<string>();
  const report = (fault: string) => faults.has(fault) || (faults.add(fault) && process.emitWarning(fault));
  addAgents([adapter(agent, { path: `agent ${agent?.id}`, report }) as AgentAdapter]);
}

/** All of them, or none if one has a name that is taken. */
export function addAgents(adapters: AgentAdapter[]): void {
  const words = adapters.flatMap(({ id, aliases = [] }) => [...new Set([id, ...aliases])]);
  const taken = words.find((word, at) => agentOf(word) || agentNamed(word) || words.indexOf(word) < at);
  if (taken) throw new Error(`there is already an agent named ${taken}`);
  adapters.forEach(addAgent);
}
