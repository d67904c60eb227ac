import { createAgentTool } from "../../../src/runtime/loop/subagent.js";
import { PolicyError } from "../../../src/runtime/permissions/errors.js";
import { readProject } from "../../../src/runtime/permissions/project.js";
import { grantsOf, saveTrust } from "../../../src/runtime/permissions/trust.js";
import { builtinTools, createRuntime, loadPolicy } from "../../../src/runtime/tools/index.js";
import { scratchFor } from "./scratch.js";
import { markSafe, stepsOf, toolUse } from "./table.js";

/** Makes a case's calls in one runtime, with nobody to answer questions. Returns the outcome of each row. */
export async function toolreelOutcomes(each) {
  const scratch = scratchFor(each);
  const { app, env, addDirs, settings } = scratch;
  const outcomes = each.rows.map(() => "stops");
  const agent = createAgentTool(async () => ({ stopReason: "end_turn", text: "Done." }));
  let runtime: Awaited<ReturnType<typeof createRuntime>>;
  try {
    if (each.isTrusted) saveTrust(app, grantsOf(readProject(app, env).settings), env);
    const { policy, hooks } = loadPolicy({ cwd: app, mode: each.mode, addDirs, settings, env });
    runtime = await createRuntime({ policy, hooks, env, tools: [...builtinTools, agent] });
  } catch (error) {
    if (error instanceof PolicyError) return outcomes;
    throw error;
  }
  try {
    for (const [at, { call, row }] of stepsOf(each).entries()) {
      const outcome = scratch.settle(call, await runtime.call({ id: `step_${at}`, ...toolUse(call, app) }));
      if (row !== undefined) outcomes[row] = outcome;
    }
  } finally {
    await runtime.close();
  }
  return markSafe(each, outcomes);
}
