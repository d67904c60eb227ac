import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Route, variablesOf } from "../../../proxy/apis.js";
import { clientFor } from "../../../proxy/clients.js";
import { type ProxyTally, type RunningProxy, startProxy } from "../../../proxy/proxy.js";
import { type RecordingFile, startRecording } from "../../../proxy/recorder/recording-file.js";
import { makeTemporaryFolder } from "../../../storage/temporary-folder.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { formatCount, plural } from "../../../text/format.js";
import type { FrontEnds } from "../front-ends.js";
import { isatty, note } from "../output.js";
import { runThroughProxy } from "./child.js";
import type { ProxyFlags } from "./flags.js";
import { chooseRoutes, hintsForRun } from "./routes.js";
import { Warnings, watch, watcherFor } from "./watch.js";

export async function proxy(words: string[], flags: ProxyFlags, frontEnds: FrontEnds): Promise<void> {
  const { replay, out, port = 0 } = flags;
  const hasCommand = words.length > 0;
  const client = await clientFor(words, process.env);
  const routes = chooseRoutes(flags, client, hasCommand);
  if (replay && out && resolve(replay) === resolve(out))
    throw new ExplainedError("--out must be another file than --replay.");
  // It would spend tokens where the user expects nobody to be contacted.
  if (replay && client?.bypass) throw new ExplainedError(`cannot replay: ${client.bypass}.`);
  const watcher = hasCommand ? undefined : watcherFor(flags);

  // A replay is recorded only if that is asked for, or for as long as it is being watched.
  const scratch = replay && !out && watcher ? makeTemporaryFolder("replay") : undefined;
  const recording =
    !replay || out || scratch ? startRecording(scratch ? join(scratch, "replay.jsonl") : out, note) : undefined;
  const warnings = new Warnings();
  let running: RunningProxy | undefined;
  let tally: ProxyTally | undefined;
  try {
    running = await startProxy(
      { targets: routes.map(({ target }) => target), port, replay, recordTo: recording?.path },
      warnings.add,
    );
    const variables = { ...variablesOf(routes, running.addresses), ...hintsForRun(routes, running, client) };
    if (hasCommand) {
      const warning = client?.bypass ?? client?.warning;
      if (warning && !replay) note(warning);
      // They would be drawn over the command's own screen.
      if (isatty(2)) warnings.hold();
      process.exitCode = await runThroughProxy({ words, client, routes, variables, isReplay: replay !== undefined });
    } else {
      const banner = bannerOf(running, routes, variables, flags, scratch ? undefined : recording);
      await watch({ watcher, proxy: running, path: recording?.path, banner, warnings, flags, frontEnds });
    }
  } finally {
    tally = await running?.close().catch(() => undefined);
    warnings.release();
    recording?.close(running ? tally?.requests === 0 : true);
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
  report(await running.closed, words, routes, scratch ? undefined : recording, out);
  if (replay && hasCommand && tally?.requests === 0) process.exitCode ||= 1;
}

function bannerOf(
  { addresses }: RunningProxy,
  [route]: Route[],
  variables: Record<string, string>,
  { replay }: ProxyFlags,
  recording?: RecordingFile,
): string {
  const { origin, pathname } = new URL(route?.target ?? "");
  return [
    `Listening on ${addresses[0]}, ${replay ? `replaying ${replay}` : `forwarding to ${origin}${pathname.replace(/\/$/, "")}`}`,
    ...(recording?.path ? [`Recording to ${recording.path}`] : []),
    "Point your agent at it with:",
    ...Object.entries(variables).map(([name, value]) => `  export ${name}=${value}`),
  ].join("\n");
}

function report(
  { requests, recorded, misses }: ProxyTally,
  [program]: string[],
  routes: Route[],
  recording?: RecordingFile,
  out?: string,
): void {
  if (requests === 0 && !(program && (process.exitCode === 126 || process.exitCode === 127))) {
    const names = routes.flatMap(({ variables }) => Object.keys(variables)).join(" or ");
    note(
      `nothing passed through the proxy. That happens when ${program ?? "the agent"} asks its model nothing, does not read ` +
        `${names}, or has a base URL or a cloud provider in its own settings, which wins over that.`,
    );
  } else if (requests > 0 && recording?.path) {
    note(
      `recorded ${recorded < requests ? `only ${formatCount(recorded)} of ` : ""}${plural(requests, "request")} in ${recording.path}\nSee them with: toolreel view ${out ?? recording.sessionId.slice(0, 8)}`,
    );
  }
  if (misses === 0) return;
  note(`${plural(misses, "request")} had no match in the recording`);
  process.exitCode ||= 1;
}
