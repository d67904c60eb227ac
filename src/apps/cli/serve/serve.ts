import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { logAt } from "../../../agents/reading/address.js";
import { ExplainedError } from "../../../text/explained-error.js";
import { jsonLine } from "../../../text/json.js";
import type { FrontEnds } from "../front-ends.js";
import { note, print } from "../output.js";
import { sessionSource } from "../session-source.js";
import type { ServeFlags } from "./flags.js";
import { openInBrowser } from "./open-in-browser.js";

export async function serve(
  session: string | undefined,
  { at, port, open, root: roots, json }: ServeFlags,
  frontEnds: FrontEnds,
): Promise<void> {
  const source = session === undefined ? undefined : await sessionSource(session, roots);
  const log = typeof source === "string" ? resolve(source) : undefined;
  const missing = [log, ...(roots ?? [])].find((path) => path && !existsSync(path) && !logAt(path));
  if (missing) throw new ExplainedError(`cannot read ${missing}: no such file or folder`);

  const { startServer } = await frontEnds.server();
  const stopped = new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
  const { url, origin, token, close } = await startServer({ port, roots, log, at });
  try {
    print(json ? jsonLine({ url, origin, token }) : `${url}\n`);
    note("serving until Ctrl-C. Anyone on this machine who has the address can read your sessions.");
    if (open) openInBrowser(url);
    await stopped;
  } finally {
    await close();
  }
}
