import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { readTranscript } from "../../src/index.js";
import { start } from "./cli.js";
import { folderWith } from "./files.js";
import { eventually } from "./tools.js";

/** Starts the built proxy, and waits until it listens. */
export async function startProxy(args, { out = join(folderWith(), "recording.jsonl"), ...options } = {}) {
  const running = start(["proxy", "--out", out, ...args], options);
  await eventually(() => running.stdout + running.stderr).toMatch(/export \w+=.*\n|^toolreel: cannot/);
  const [url] = /http:\/\/127.0.0.1:\d+/.exec(running.stdout + running.stderr);
  return Object.assign(running, { url, out, transcript: () => readTranscript(out) });
}

/** Resolves at the response's head. Unlike `fetch`, it adds no header and decodes nothing. */
export async function open(url, { body, ...options } = {}) {
  const outgoing = request(url, { method: body === undefined ? "GET" : "POST", agent: false, ...options });
  outgoing.end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  return (await once(outgoing, "response"))[0];
}

export async function send(url, options) {
  const response = await open(url, options);
  const bytes = await buffer(response);
  return {
    status: response.statusCode,
    headers: response.headers,
    rawHeaders: response.rawHeaders,
    bytes,
    text: bytes.toString(),
  };
}
