import type { RunningProxy } from "../../../proxy/proxy.js";
import { sanitize } from "../../../text/sanitize.js";
import type { FrontEnds } from "../front-ends.js";
import { hasScreen, note, OutputClosed, print, writeToStderr } from "../output.js";
import { STOP_SIGNALS } from "../signals.js";
import type { ProxyFlags } from "./flags.js";

const MAX_HELD_WARNINGS = 50;

/** Notes on standard error, which can wait while something else has the screen. */
export class Warnings {
  private held: Set<string> | undefined;
  private onHeld: ((message: string) => void) | undefined;

  readonly add = (message: string): void => {
    if (!this.held) note(message);
    else if (this.held.size < MAX_HELD_WARNINGS) this.held.add(message);
    this.onHeld?.(message);
  };

  hold(onHeld?: (message: string) => void): void {
    this.held = new Set();
    this.onHeld = onHeld;
  }

  release(): void {
    this.held?.forEach((message) => void note(message));
    this.held = this.onHeld = undefined;
  }
}

export function watcherFor({ plain, json }: ProxyFlags): "printer" | "viewer" | undefined {
  if (plain || json) return "printer";
  return hasScreen() ? "viewer" : undefined;
}

interface Watch {
  watcher: ReturnType<typeof watcherFor>;
  proxy: RunningProxy;
  /** The recording. Live traffic is shown by following it, so it looks exactly as it will later. */
  path: string | undefined;
  banner: string;
  warnings: Warnings;
  flags: ProxyFlags;
  frontEnds: FrontEnds;
}

/** Shows the traffic until the user ends it. */
export async function watch({ watcher, proxy, path, banner, warnings, flags, frontEnds }: Watch): Promise<void> {
  const closing = new AbortController();
  const stop = () => void proxy.close().catch(() => {});
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  const closed = proxy.closed.catch(() => {}).then(() => closing.abort());

  const text = `${sanitize(banner)}\n`;
  if (watcher === "printer") writeToStderr(text);
  else print(text);
  try {
    if (path && watcher === "viewer") {
      const { openViewer } = await frontEnds.tui();
      await openViewer({
        source: path,
        follow: true,
        banner,
        signal: closing.signal,
        onOpen: ({ warn }) => warnings.hold(warn),
      });
      return;
    }
    if (path && watcher === "printer") {
      const { show } = await import("../show/show.js");
      await show(path, { tools: flags.tools, json: flags.json, follow: true }, closing.signal);
    }
  } catch (error) {
    // An agent's session may be passing through, and must outlive any trouble with showing it.
    warnings.release();
    note(
      `the traffic is no longer shown, but still passes${error instanceof OutputClosed ? "" : `: ${(error as Error).message}`}`,
    );
  }
  await closed;
}
