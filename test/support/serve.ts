import { EventSourceParserStream } from "eventsource-parser/stream";
import { expect } from "vitest";
import { start } from "./cli.js";
import { folderWith } from "./files.js";

/** Starts `toolreel serve` on any port, with an index of its own, until the test ends. */
export async function serve(args) {
  const running = start(["serve", "--port", "0", "--json", ...args], { env: { TOOLREEL_HOME: folderWith() } });
  await running.prints("\n");
  const { url, origin, token } = JSON.parse(running.stdout);
  // A test can block for longer than the server keeps an idle connection.
  const request = (path, headers) =>
    fetch(`${origin}/api/${path}`, { headers: { Authorization: `Bearer ${token}`, Connection: "close", ...headers } });
  const get = async (path) => {
    const response = await request(path);
    const body = await response.json();
    expect(response.status, body.error).toBe(200);
    return body;
  };
  return { running, url, origin, token, request, get, id: /sessions\/(.+)/.exec(url)?.[1] };
}

/** Reads a session's events one at a time. */
export async function subscribe({ request, id }, lastId) {
  const response = await request(`sessions/${id}/events`, lastId && { "Last-Event-ID": lastId });
  const reader = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  const updates = [];
  return {
    close: () => reader.cancel(),
    async until(isLast) {
      do {
        const { value } = await reader.read();
        updates.push({ id: value.id, ...JSON.parse(value.data) });
      } while (!isLast(updates.at(-1)));
      return updates;
    },
  };
}
