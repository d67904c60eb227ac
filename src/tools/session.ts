import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import { decide } from "../permissions/decide.js";
import type { Policy } from "../permissions/policy.js";
import { resolvePath } from "../permissions/resolve-path.js";
import { cacheFolder } from "../storage/cache-folder.js";
import { ProcessGroups } from "./process/groups.js";
import type { Sandbox } from "./process/sandbox.js";
import { Shell } from "./process/shell.js";
import { SavedOutputs } from "./saved-outputs.js";

/** What the calls of one runtime share. */
export class Session {
  readonly id = randomUUID();
  /** The version of each file when it was last read or written, by real path. */
  readonly seenVersions = new Map<string, string>();
  readBeforeWrite = true;
  readonly groups = new ProcessGroups();
  readonly outputs: SavedOutputs;
  readonly shell: Shell;

  constructor(
    /** Grows by the user's `always` answers. */
    public policy: Policy,
    readonly env: NodeJS.ProcessEnv,
    readonly transcriptPath: string | undefined,
    sandbox: Sandbox | undefined,
  ) {
    this.outputs = new SavedOutputs(join(cacheFolder(env), "outputs"));
    this.shell = new Shell({ cwd: policy.cwd, env, sandbox, groups: this.groups, outputs: this.outputs });
  }

  readonly resolve = (path: string): string =>
    /^~($|\/)/.test(path) ? join(this.policy.home, path.slice(1)) : resolve(this.policy.cwd, path);

  /** Whether a file's content may be shown to the model without asking anyone. */
  mayRead(path: string): boolean {
    const request = {
      names: ["Read"],
      effects: [{ type: "read", path } as const],
      readOnly: true,
      cwd: this.policy.cwd,
    };
    return decide(request, this.policy, resolvePath).decision === "allow";
  }
}
