import { join } from "node:path";
import { cacheFolder } from "../../storage/folders.js";
import { decide } from "../permissions/decide.js";
import { absolutePath } from "../permissions/paths.js";
import type { Policy } from "../permissions/policy.js";
import { resolvePath } from "../permissions/resolve-path.js";
import { ProcessGroups } from "./process/groups.js";
import type { Sandbox } from "./process/sandbox.js";
import { Shell } from "./process/shell.js";
import { SavedOutputs } from "./saved-outputs.js";

/** What a session shares with those of its subagents. */
interface Shared {
  id: string;
  policy: Policy;
  env: NodeJS.ProcessEnv;
  transcriptPath: string | undefined;
  sandbox: Sandbox | undefined;
  readBeforeWrite: boolean;
  stopReason?: string;
}

/** What the calls of one runtime share. */
export class Session {
  /** The version of each file when it was last read or written, by real path. */
  readonly seenVersions = new Map<string, string>();
  /** The version of each file when it was last written. */
  readonly writtenVersions = new Map<string, string>();
  readonly groups = new ProcessGroups();
  readonly outputs: SavedOutputs;
  readonly shell: Shell;

  constructor(private readonly shared: Shared) {
    const { policy, env, sandbox } = shared;
    this.outputs = new SavedOutputs(join(cacheFolder(env), "outputs"));
    // The policy has judged `~` as its own home, so the settings cannot move that for a command.
    const { HOME: _, ...variables } = policy.variables;
    this.shell = new Shell({
      cwd: policy.cwd,
      env: { ...env, ...variables },
      sandbox,
      groups: this.groups,
      outputs: this.outputs,
    });
  }

  get id(): string {
    return this.shared.id;
  }

  /** Grows by the user's `always` answers. */
  get policy(): Policy {
    return this.shared.policy;
  }

  set policy(policy: Policy) {
    this.shared.policy = policy;
  }

  /** Set when a hook ends the run, also in a subagent. No call starts after that. */
  get stopReason(): string | undefined {
    return this.shared.stopReason;
  }

  set stopReason(reason: string | undefined) {
    this.shared.stopReason = reason;
  }

  get readBeforeWrite(): boolean {
    return this.shared.readBeforeWrite;
  }

  get env(): NodeJS.ProcessEnv {
    return this.shared.env;
  }

  get transcriptPath(): string | undefined {
    return this.shared.transcriptPath;
  }

  /** Under the same rules, but with its own shell, and with no file read yet. */
  forSubagent(): Session {
    return new Session(this.shared);
  }

  readonly resolve = (path: string): string => absolutePath(path, this.policy.cwd, this.policy.home);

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
