import { execFile } from "node:child_process";
import { existsSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { CLAUDE_FOLDER } from "../../../agents/claude-code/folders.js";
import { makeTemporaryFolder } from "../../../storage/temporary-folder.js";
import { shellQuote } from "../../../text/shell-quote.js";
import { type Policy, workingFolders } from "../../permissions/policy.js";
import { SetupError } from "../errors.js";
import { ripgrepPath } from "../search/ripgrep.js";

/** Inside a working folder, what would run or change the rules outside the sandbox later. */
const PROTECTED = [CLAUDE_FOLDER, ".git/hooks", ".git/config", ".husky", ".mcp.json"];

/**
 * On Linux, a device stands in for each protected file that does not exist, and `git add -A` fails on those. So Git
 * gets a list of files to ignore: the user's own, and these.
 */
const LIST_PLACEHOLDERS = `{
  cat "$(git config --path core.excludesFile || echo "\${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore")"
  echo
  for path in .[!.]* .[!.]*/*; do if [ -c "$path" ]; then echo "**/$path"; fi; done
} 2>/dev/null >"$TMPDIR/.git-excludes"`;
const IGNORE_PLACEHOLDERS = `export GIT_CONFIG_PARAMETERS="'core.excludesFile=$TMPDIR/.git-excludes'\${GIT_CONFIG_PARAMETERS:+ $GIT_CONFIG_PARAMETERS}"; `;

/** The package keeps one configuration per process. */
let isInUse = false;

/** Confines commands: no network, and writes only in the working folders and a temporary folder of their own. */
export class Sandbox {
  private isClosed = false;

  private constructor(
    private readonly manager: typeof SandboxManager,
    private readonly temporary: string,
  ) {}

  /** Tries a command in it, since having the programs does not mean that the kernel lets them work. */
  static async start(policy: Policy, env: NodeJS.ProcessEnv): Promise<Sandbox> {
    if (isInUse) throw new SetupError("a process can have only one sandboxed runtime at a time");
    isInUse = true;
    let sandbox: Sandbox | undefined;
    try {
      const { SandboxManager: manager } = await import("@anthropic-ai/sandbox-runtime");
      sandbox = new Sandbox(manager, realpathSync(makeTemporaryFolder("sandbox")));
      await sandbox.configure(policy);
      await promisify(execFile)("bash", ["-c", await sandbox.wrap(LIST_PLACEHOLDERS)], { cwd: policy.cwd, env });
      sandbox.commandEnded();
      return sandbox;
    } catch (error) {
      await sandbox?.close();
      isInUse = false;
      const cause = (error as { stderr?: string }).stderr?.trim() || (error as Error).message;
      const needs = sandbox ? "\nOn Linux it needs bubblewrap, socat and user namespaces." : "";
      throw new SetupError(`the sandbox is not available: ${cause}${needs}`);
    }
  }

  wrap(script: string): Promise<string> {
    return this.manager.wrapWithSandbox(
      `export TMPDIR=${shellQuote(this.temporary)}; ${script === LIST_PLACEHOLDERS ? "" : IGNORE_PLACEHOLDERS}${script}`,
      "bash",
    );
  }

  /** Removes the empty files that stood in for protected paths which do not exist. */
  commandEnded(): void {
    this.manager.cleanupAfterCommand();
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    await this.manager.reset();
    rmSync(this.temporary, { recursive: true, force: true });
    isInUse = false;
  }

  private async configure(policy: Policy): Promise<void> {
    if (process.platform !== "linux" && process.platform !== "darwin") throw new Error("it needs Linux or macOS");
    const folders = workingFolders(policy);
    // The package would leave these writable for Claude Code's sake.
    const extras = ["/tmp/claude", join(policy.home, ".npm/_logs"), join(policy.home, CLAUDE_FOLDER, "debug")];
    const guarded = folders.flatMap((folder) => PROTECTED.map((name) => join(folder, name)));
    await this.manager.initialize({
      network: { allowedDomains: [], deniedDomains: [] },
      filesystem: {
        denyRead: [],
        allowWrite: [...folders, this.temporary],
        denyWrite: [...guarded, ...extras].filter((path) => existsSync(path)),
      },
      ripgrep: { command: await ripgrepPath() },
    });
  }
}
