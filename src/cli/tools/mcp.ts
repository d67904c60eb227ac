import { finished } from "node:stream/promises";
import { serveTools } from "../../mcp/server.js";
import { isatty, note } from "../output.js";
import type { RuntimeFlags } from "./command.js";
import { withRuntime } from "./with-runtime.js";

export function mcp(flags: RuntimeFlags, version: string): Promise<void> {
  return withRuntime(flags, async (runtime) => {
    if (isatty(0)) note("waiting for an MCP client on standard input; see --help for how to connect one");
    const server = serveTools(runtime, version);
    // However the input ends, the client has gone.
    await finished(process.stdin, { writable: false }).catch(() => {});
    await server.close();
  });
}
