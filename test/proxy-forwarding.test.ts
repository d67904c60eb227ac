import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Anthropic } from "@anthropic-ai/sdk";
import { OpenAI } from "openai";
import { describe, expect, onTestFinished, test } from "vitest";
import { strictModel } from "./support/agent.js";
import { parseLines, start, toolreelAsync } from "./support/cli.js";
import { folderWith } from "./support/files.js";
import { needProgram } from "./support/needs.js";
import { open, send, startProxy } from "./support/proxy.js";
import { eventually, serve } from "./support/tools.js";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

async function closedPort() {
  const server = createServer();
  const port = await listening(server);
  server.close();
  return port;
}

const proxyTo = async (handler, suffix = "") => startProxy(["--target", (await serve(handler)).url + suffix]);

test("the official SDKs work through it, and their talk is recorded", async () => {
  const reply = { text: "Hello 字", calls: [{ name: "look", input: { at: 1 } }] };
  const { url, transcript } = await startProxy(["--target", (await strictModel(() => reply)).url]);
  const ask = (content) => ({ model: "m", messages: [{ role: "user", content }] });
  const openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: "test-key" });
  const message = await new Anthropic({ baseURL: url, apiKey: "test-key" }).messages
    .stream({ ...ask("One"), max_tokens: 9 })
    .finalMessage();
  const completion = await openai.chat.completions.stream(ask("Two")).finalChatCompletion();
  const events = [];
  for await (const event of await openai.responses.create({ model: "m", input: "Three", stream: true }))
    events.push(event);
  expect([
    message.content[0].text,
    completion.choices[0].message.content,
    events.at(-1).response.output[0].content[0].text,
  ]).toEqual(Array(3).fill(reply.text));

  const { blocks, usage } = await transcript();
  const said = blocks
    .filter(({ kind }) => ["prompt", "text", "tool_call"].includes(kind))
    .map(({ text, input }) => text ?? input);
  expect([said, usage.length]).toEqual([
    ["One", "Two", "Three"].flatMap((prompt) => [prompt, reply.text, { at: 1 }]),
    3,
  ]);
});

test("bytes and end-to-end headers pass unchanged, on any path", async () => {
  const [sent, answered] = [gzipSync(randomBytes(300_000)), gzipSync("not JSON {")];
  const ownHeaders = [
    "Set-Cookie",
    "a=1",
    "X-Odd-CASE",
    "1",
    "Set-Cookie",
    "b=2",
    "Content-Encoding",
    "gzip",
    "Content-Length",
    `${answered.length}`,
  ];
  let seen = {};
  const { url } = await proxyTo(async (request, response) => {
    seen = { url: request.url, headers: request.rawHeaders, body: await buffer(request) };
    response.sendDate = false;
    response.writeHead(418, ownHeaders).end(answered);
  }, "/prefix");
  const headers = ["X-Twice", "1", "x-twice", "2", "Content-Encoding", "gzip", "Content-Length", `${sent.length}`];
  const got = await send(`${url}/odd%2Fpath?x=1&x=%20`, {
    method: "PUT",
    body: sent,
    headers: ["Host", "localhost", ...headers, "Connection", "close, X-Hop", "X-Hop", "1"],
  });
  expect([got.status, got.rawHeaders.slice(0, -2), got.bytes.equals(answered)]).toEqual([418, ownHeaders, true]);
  expect([seen.url, seen.headers.slice(2, -2), seen.body.equals(sent)]).toEqual([
    "/prefix/odd%2Fpath?x=1&x=%20",
    headers,
    true,
  ]);
});

test("nothing is held back, and the client's abort reaches the server", async () => {
  let upstream = {};
  const { url, transcript } = await proxyTo((_, response) => {
    upstream = response;
    response.writeHead(200).flushHeaders();
  });
  const response = await open(`${url}/v1/messages`, { body: { messages: [] } });
  upstream.write(": ping");
  expect(`${await once(response, "data")}`).toBe(": ping");
  response.destroy();
  await once(upstream, "close");
  await eventually(async () => (await transcript()).blocks[0]?.cut).toBe("the client hung up");
});

test("a client that does not read holds the server back", async () => {
  const [piece, total] = [Buffer.alloc(2 ** 20), 200];
  let written = 0;
  const { url } = await proxyTo(async (_, response) => {
    while (written++ < total) if (!response.write(piece)) await once(response, "drain");
    response.end();
  });
  const response = await open(url);
  const counts = [];
  const hasStalled = () => counts.push(written) > 1 && counts.at(-2) === written;
  await expect.poll(hasStalled, { interval: 300, timeout: 30_000 }).toBe(true);
  expect(written).toBeLessThan(total / 2);
  expect((await buffer(response)).length).toBe(total * piece.length);
});

test("a server that hangs up does so for the client too, after what it sent", async () => {
  const { url } = await proxyTo((_, response) => response.write("half", () => response.destroy()));
  const response = await open(url);
  let text = "";
  response.on("data", (bytes) => {
    text += bytes;
  });
  expect([(await once(response, "error"))[0].message, text]).toEqual(["aborted", "half"]);
});

test("a dead server is a 502 in each API's own shape", async () => {
  const { url } = await startProxy(["--target", `http://127.0.0.1:${await closedPort()}`]);
  const message = expect.stringContaining("cannot reach http://127.0.0.1");
  const errorAt = async (path) => {
    const { status, text } = await send(url + path, { body: randomBytes(500_000) });
    return { status, ...JSON.parse(text) };
  };
  expect(await errorAt("/v1/messages")).toEqual({ status: 502, type: "error", error: { type: "api_error", message } });
  expect(await errorAt("/v1/responses")).toMatchObject({ status: 502, error: { type: "server_error", message } });
  expect(await errorAt("/v1beta/models/m:generateContent")).toEqual({
    status: 502,
    error: { code: 502, status: "UNAVAILABLE", message },
  });
});

test("it refuses web pages, other hosts' names and WebSockets, and forwards none of them", async () => {
  const upstream = await serve((_, response) => response.end());
  const { url } = await startProxy(["--target", upstream.url]);
  const refusals = [
    { headers: { host: "page.test" } },
    { headers: { origin: "http://page.test" } },
    { headers: { "sec-fetch-site": "cross-site" } },
    { path: `${upstream.url}/absolute` },
    { headers: { connection: "Upgrade", upgrade: "websocket" } },
  ];
  const statuses = await Promise.all(refusals.map(async (options) => (await send(url, options)).status));
  expect([statuses, upstream.requests]).toEqual([[403, 403, 403, 403, 426], []]);
});

/** An HTTPS server with a certificate for `host`, and a proxy that leads every tunnel to it. */
async function behindProxy(context, host) {
  needProgram(context, "openssl", "version");
  const [key, cert] = ["key", "cert"].map((name) => join(folderWith(), name));
  const subject = ["-subj", `/CN=${host}`, "-addext", `subjectAltName=DNS:${host}`];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "ignore",
  });
  const port = await listening(
    createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) => response.end("secure")),
  );
  const tunnels = [];
  const corporate = createServer().on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket
      .on("error", () => {})
      .pipe(connect(port, "127.0.0.1").on("error", () => {}))
      .pipe(socket);
  });
  return { port, cert, tunnels, HTTPS_PROXY: `127.0.0.1:${await listening(corporate)}` };
}

test("WebFetch tunnels through HTTPS_PROXY, and checks the certificate against the page's host", async (context) => {
  const { cert, tunnels, HTTPS_PROXY } = await behindProxy(context, "docs.test");
  const hosts = ["docs.test", "other.test"];
  const input = hosts
    .map((id) => JSON.stringify({ id, name: "WebFetch", input: { url: `https://${id}/` } }))
    .join("\n");
  const rules = hosts.flatMap((host) => ["--allow", `WebFetch(domain:${host})`]);
  const env = { HTTPS_PROXY, NODE_EXTRA_CA_CERTS: cert };
  expect(parseLines((await toolreelAsync(["exec", ...rules], { input, env })).stdout)).toMatchObject([
    { content: "secure" },
    { is_error: true, content: expect.stringContaining("does not match certificate") },
  ]);
  expect(tunnels.sort()).toEqual(["docs.test:443", "other.test:443"]);
});

test("HTTPS_PROXY and NO_PROXY are honoured", async (context) => {
  const { port, cert, tunnels, HTTPS_PROXY } = await behindProxy(context, "localhost");
  for (const NO_PROXY of ["", "localhost"]) {
    const { url } = await startProxy(["--target", `https://localhost:${port}`], {
      env: { HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS: cert },
    });
    expect([(await send(url)).text, tunnels]).toEqual(["secure", [`localhost:${port}`]]);
  }
});

test("the target is the base URL that was set, but never the proxy itself", async () => {
  const port = await closedPort();
  const bannerWith = async (env) => {
    const running = await startProxy(["--port", `${port}`], { env });
    await running.interrupt();
    return running.stdout;
  };
  expect(await bannerWith({ OPENAI_BASE_URL: "http://gateway.test/v1" })).toMatch(
    /to http:..gateway.test.v1\n.*OPENAI_BASE_URL=http:..127.0.0.1:\d+.v1\n/s,
  );
  expect(await bannerWith({ ANTHROPIC_BASE_URL: `http://localhost:${port}` })).toContain(
    "forwarding to https://api.anthropic.com\n",
  );
  expect(
    (await toolreelAsync(["proxy", "--port", `${port}`, "--target", `http://localhost:${port}`])).stderr,
  ).toContain("own address");
});

describe("with a command", () => {
  const node = (script) => ["--", process.execPath, "-e", script];

  test("it points each API at its own target, and passes on the input and the exit code", async () => {
    const [first, second] = await Promise.all([1, 2].map(() => serve((_, response) => response.end())));
    const script = `Promise.all([fetch(process.env.ANTHROPIC_BASE_URL + "/v1/a"), fetch(process.env.OPENAI_BASE_URL + "/b")])
      .then(() => { process.stdin.pipe(process.stdout); process.exitCode = 7 })`;
    const env = {
      ANTHROPIC_BASE_URL: first.url,
      OPENAI_BASE_URL: `${second.url}/v1`,
      GOOGLE_GEMINI_BASE_URL: first.url,
      TOOLREEL_HOME: folderWith(),
    };
    expect(await toolreelAsync(["proxy", ...node(script)], { env, input: "typed" })).toEqual({
      status: 7,
      stdout: "typed",
      stderr: expect.stringContaining(`recorded 2 requests in ${env.TOOLREEL_HOME}/recordings/`),
    });
    expect([first.requests, second.requests]).toEqual([["127.0.0.1/v1/a"], ["127.0.0.1/v1/b"]]);
  });

  test.for(["SIGINT", "SIGTERM"])("it passes on %s, and says why nothing may have passed", async (signal) => {
    const script = `process.on("${signal}", () => process.exit(9)); console.log("ready"); setInterval(() => {}, 1000)`;
    const running = start(["proxy", "--target", `http://127.0.0.1:${await closedPort()}`, ...node(script)]);
    await running.prints("ready");
    running.child.kill(signal);
    expect([(await running.closed)[0], running.stderr]).toEqual([
      9,
      expect.stringMatching(/nothing passed through.*own settings/),
    ]);
  });

  test("one that does not exist is named", async () => {
    const { status, stderr } = await toolreelAsync([
      "proxy",
      "--target",
      `http://127.0.0.1:${await closedPort()}`,
      "--",
      "no-such-agent",
    ]);
    expect([status, stderr]).toEqual([127, "toolreel: cannot run no-such-agent: there is no such command\n"]);
  });
});
