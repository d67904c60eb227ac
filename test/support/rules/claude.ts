import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { CLAUDE } from "../../clients/install.js";
import { write } from "../files.js";
import { modelServer } from "../model/server.js";
import { scratchFor } from "./scratch.js";
import { stepsOf, toolUse } from "./table.js";

const NOBODY = 65534;
/** Claude Code has no option for the managed folder, so it gets a read-only view of /etc that only it can see. */
const WITH_ETC = ["unshare", "-rm", "sh", "-c", 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"'];

export const isManaged = ({ files }) => Object.keys(files).some((key) => key.startsWith("managed"));
export const canManage = (emptyFolder) =>
  spawnSync(WITH_ETC[0], [...WITH_ETC.slice(1), emptyFolder, "true"]).status === 0;

/** Gives a case's calls to the real client, one a turn. With `-p`, nobody answers its questions. */
export async function claudeOutcomes(each) {
  const scratch = scratchFor(each);
  const { root, home, app } = scratch;
  if (each.isTrusted) {
    write(join(home, ".claude.json"), JSON.stringify({ projects: { [app]: { hasTrustDialogAccepted: true } } }));
  }
  // That mode is not for root, so there the client runs as an ordinary user.
  const user = each.mode === "bypassPermissions" && process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  // The client's own temporary files come and go meanwhile, which chown reports and survives.
  const handOver = () => user && spawnSync("chown", ["-hR", `${NOBODY}:${NOBODY}`, root]);

  const steps = stepsOf(each);
  const outcomes = each.rows.map(() => "stops");
  let sent = 0;
  const settle = (result) => {
    const { call = "", row } = steps[sent - 1] ?? {};
    const outcome = scratch.settle(call, result);
    if (row !== undefined) outcomes[row] = outcome;
  };
  const { url, requests, rejections } = await modelServer(({ messages, tools }) => {
    const result = messages.flatMap(({ content }) => content).find((block) => block.tool_use_id === `step_${sent}`);
    // A subagent's request, or one of the client's own.
    if (!tools?.length || (sent > 0 && !result)) return { text: "Done." };
    settle(result);
    handOver();
    const step = steps[sent++];
    return step ? { calls: [{ id: `step_${sent}`, ...toolUse(step.call, app) }] } : { text: "Done." };
  });

  handOver();
  const [program, ...args] = [
    ...(isManaged(each) ? [...WITH_ETC, join(root, "etc")] : []),
    ...[CLAUDE, "-p", "Go", "--permission-mode", each.mode, "--tools", "Bash,Read,Write,Edit,Grep,Glob,Agent"],
    ...scratch.addDirs.flatMap((folder) => ["--add-dir", folder]),
    ...scratch.settings.flatMap((file) => ["--settings", file]),
  ];
  const env = {
    ...scratch.env,
    ANTHROPIC_API_KEY: "test-key",
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ENABLE_TOOL_SEARCH: "false",
    SHELL: "/bin/bash",
  };
  const child = spawn(program, args, { cwd: app, env, stdio: "ignore", ...user });
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child, "close");
  settle(undefined);
  expect(rejections).toEqual([]);
  expect(requests.length, "the client never reached the server").toBeGreaterThan(0);
  return outcomes;
}
