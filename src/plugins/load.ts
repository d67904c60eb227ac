import { Console } from "node:console";
import { createHash } from "node:crypto";
import { agents, registerAgent } from "../agents/registry.js";
import type { AgentAdapter } from "../agents/shared/adapter.js";
import type { ToolPresenter } from "../render/presenters/presenter.js";
import { registered, registerPresenter } from "../render/presenters/table.js";
import { asFields } from "../transcript/values.js";
import { adapter } from "./adapter.js";
import { causeOf, listOf, object, optional, tableOf } from "./checks.js";
import type { NamedModule } from "./config.js";
import { importModule } from "./import-module.js";
import { locate, sourcesOf } from "./locate.js";
import { presenterWith } from "./presenter.js";
import { addAgents, collectAgents } from "./register.js";

export interface LoadedPlugin {
  name: string;
  file: string;
}

/** Takes what is wrong with the plugin of this name, as a sentence. It may be called many times. */
export type OnFault = (name: string, message: string) => void;

const plugin = object({ agents: optional(listOf(adapter), []), presenters: optional(tableOf(presenterWith()), {}) });

/** Loads each module that can be loaded, once, in order. What plugins log goes to `log`, and never among our results. */
export async function loadPlugins(
  modules: (NamedModule | LoadedPlugin)[],
  onFault: OnFault,
  log: NodeJS.WritableStream,
): Promise<LoadedPlugin[]> {
  Object.assign(console, new Console(log));
  const loaded: LoadedPlugin[] = [];
  const tried = new Set<string>();
  const fingerprint = createHash("sha256");
  for (const module of modules) {
    const { name } = module;
    try {
      const file = "file" in module ? module.file : locate(module);
      if (tried.has(file)) continue;
      tried.add(file);
      const sources = [...sourcesOf(file).values()];
      await loadPlugin(file, sources, (fault) => onFault(name, `the plugin ${name} has a fault: ${fault}`));
      loaded.push({ name, file });
      fingerprint.update(JSON.stringify(sources));
    } catch (error) {
      onFault(name, `the plugin ${name} is left out: ${causeOf(error)}${lineOf(error)}`);
    }
  }
  if (loaded.length > 0) reviseAgents(fingerprint.digest("hex"));
  return loaded;
}

async function loadPlugin(file: string, sources: string[], report: (fault: string) => void): Promise<void> {
  // A module may register what it has in place of exporting it. That is taken back, and checked with the rest.
  const registeredAgents = collectAgents();
  const before = new Map(registered);
  let registeredPresenters: object = {};
  const module = await importModule(file, sources).finally(() => {
    registeredPresenters = Object.fromEntries([...registered].filter(([name, each]) => before.get(name) !== each));
    registered.clear();
    for (const entry of before) registerPresenter(...entry);
  });

  const exported = exportOf(module);
  const parts = [{ agents: registeredAgents, presenters: registeredPresenters }, exported].map(
    (part) =>
      plugin(part, { path: "", report }) as { agents: AgentAdapter[]; presenters: Record<string, ToolPresenter> },
  );
  const adapters = parts.flatMap((part) => part.agents);
  const presenters = parts.flatMap((part) => Object.entries(part.presenters));
  if (adapters.length + presenters.length === 0) {
    throw new Error("it neither exports nor registers an agent or a presenter. Export { agents, presenters }");
  }
  addAgents(adapters);
  for (const entry of presenters) registerPresenter(...entry);
}

/** From the default export, which a compiler may have wrapped twice, or from named ones. An adapter may stand alone. */
function exportOf(module: unknown): object {
  const inner = (value: unknown) => asFields(value).default ?? value;
  const exported = inner(inner(module));
  if (Array.isArray(exported)) return { agents: exported };
  const fields = asFields(exported);
  return "id" in fields || "formats" in fields ? { agents: [fields] } : fields;
}

/**
 * The index keeps what it read of an agent's logs until the agent's version changes. A plugin can label any agent's
 * calls, and claim a log that was another's, so its text counts towards every version.
 */
function reviseAgents(fingerprint: string): void {
  for (const agent of agents()) {
    const version = createHash("sha256").update(`${agent.version} ${fingerprint}`).digest().readUIntBE(0, 6);
    registerAgent({ ...agent, version });
  }
}

/** Node puts the place of a syntax error only at the top of the stack. */
function lineOf(error: unknown): string {
  const place = error instanceof SyntaxError && /^(?:file:\/\/)?(.+:\d+)\n/.exec(error.stack ?? "")?.[1];
  return place ? ` (${place})` : "";
}
