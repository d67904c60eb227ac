import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { serve } from "../tools.js";
import { anthropic } from "./anthropic.js";
import { gemini } from "./gemini.js";
import { openai } from "./openai.js";
import { responses } from "./responses.js";
import { RunRules } from "./run-rules.js";

const APIS = { "/v1/messages": anthropic, "/v1/chat/completions": openai, "/v1/responses": responses };
const CHUNK_SIZES = [1, 7, 2, 61, 3, 230, 13];

/**
 * A model API on loopback that gives the script's replies in turn, and refuses what the real one refuses.
 * The script may be a function of the request, as may each reply.
 *
 * A reply has `text`, `thinking`, `calls` (`{name, input}`, or `json` in place of `input`), `stop` and `usage`. It
 * fails with `status` (and `message`, `headers`, `code`), or midway with `breaks`: "drop", "end", "error" or "hang".
 *
 * `forRun` adds the rules for our own loop, which other agents need not keep: see `run-rules.ts`.
 */
export async function modelServer(script, { forRun = false } = {}) {
  const state = { requests: [], rejections: [], thoughts: new Map(), callCount: 0, forRun };
  const rules = forRun ? new RunRules() : undefined;
  const { url } = await serve(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const api = pathname.endsWith(":streamGenerateContent") ? gemini : APIS[pathname];
    if (!api) return response.writeHead(404).end("404 page not found");
    const body = await json(request);
    const refuse = (status, message, headers, code) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(api.error(status, message, code)));

    const position = state.requests.push({ ...body, headers: request.headers }) - 1;
    const problem = api.check(body, state) ?? rules?.check(pathname, body);
    if (problem) {
      state.rejections.push(problem);
      return refuse(400, problem);
    }
    const step = typeof script === "function" ? script : script[position];
    const reply = typeof step === "function" ? await step(body) : step;
    if (!reply) return refuse(400, "the script has no more replies");
    if (reply.status) {
      rules?.failed(reply);
      return refuse(reply.status, reply.message ?? "scripted failure", reply.headers, reply.code);
    }

    const calls = (reply.calls ?? []).map((call) => ({
      id: `toolu_${++state.callCount}`,
      json: JSON.stringify(call.input),
      ...call,
    }));
    rules?.replied(pathname, body, { ...reply, calls, id: position });
    response.writeHead(200, { "content-type": "text/event-stream", "request-id": `req_${position}` });
    await stream(response, api.events({ ...reply, calls, id: position }, body, state), reply.breaks, api);
  });
  return { url, requests: state.requests, rejections: state.rejections };
}

async function stream(response, events, breaks, api) {
  const sent = breaks ? events.slice(0, -api.closingEvents) : events;
  const bytes = Buffer.from(sent.join("") + (breaks === "error" ? api.errorEvent : ""));
  for (let start = 0, count = 0; start < bytes.length; count++) {
    const end = start + (count < 200 ? CHUNK_SIZES[count % CHUNK_SIZES.length] : 2 ** 16);
    response.write(bytes.subarray(start, end));
    start = end;
    await setImmediate();
  }
  if (breaks === "drop") response.socket?.end();
  else if (breaks !== "hang") response.end();
}
