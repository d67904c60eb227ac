import { fork, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { inProject, toolreel } from "./measure.js";
import { median, row } from "./report.js";

const agent = new Agent({ keepAlive: true });

export default async function benchProxy({ scratch }) {
  const upstream = fork(inProject("bench/upstream.js"));
  const [direct] = await once(upstream, "message");
  const withProxy = async (name, work) => {
    const out = join(scratch, `${name}.jsonl`);
    const child = spawn(process.execPath, toolreel("proxy", "--target", direct, "--out", out), {
      env: { HOME: scratch },
      stdio: ["ignore", "pipe", "ignore"],
    });
    try {
      await work({ url: /http:[^,]+/.exec(await once(child.stdout, "data"))[0], out, pid: child.pid });
    } finally {
      child.kill();
      await once(child, "close");
    }
  };
  try {
    await withProxy("latency", ({ url }) => latency(direct, url));
    await withProxy("streams", ({ url }) => streams(direct, url));
    await withProxy("growth", growth);
    await withProxy("memory", memory);
  } finally {
    upstream.kill();
    agent.destroy();
  }
}

const message = (role, tag, length) => ({
  role,
  content: [{ type: "text", text: `${tag} `.padEnd(length, "some words\n") }],
});
const bodyOf = (messages) => Buffer.from(JSON.stringify({ model: "m", stream: true, messages }));

function post(url, body, query = "") {
  return new Promise((resolve, reject) => {
    const started = performance.now();
    const outgoing = request(`${url}/v1/messages${query}`, { method: "POST", agent }, (response) => {
      const hash = createHash("sha1");
      let firstByteMs = 0;
      response.on("data", (bytes) => {
        firstByteMs ||= performance.now() - started;
        hash.update(bytes);
      });
      response.on("end", () => resolve({ firstByteMs, digest: hash.digest("hex") })).on("error", reject);
    });
    outgoing.on("error", reject).end(body);
  });
}

async function latency(direct, proxied) {
  for (const [name, count, target] of [
    ["a 2 KB request", 1, 2],
    ["a 1 MB request", 500, 5],
  ]) {
    const history = Array.from({ length: count - 1 }, (_, n) => message(n % 2 ? "assistant" : "user", n, 1900));
    const times = [[], []];
    for (let round = 0; round < 500; round++) {
      const body = bodyOf([...history, message("user", round, 1900)]);
      for (const [side, url] of [direct, proxied].entries()) times[side].push((await post(url, body)).firstByteMs);
    }
    const [bare, through] = times.map(median);
    row(
      `proxy, first byte of ${name}`,
      through - bare,
      "ms added",
      `${through.toFixed(2)} ms / ${bare.toFixed(2)} ms`,
      target,
    );
  }
}

async function streams(direct, proxied) {
  const all = async (url) => {
    const started = performance.now();
    const replies = await Promise.all(
      Array.from({ length: 200 }, (_, n) => post(url, bodyOf([message("user", n, 2000)]), `?events=200&seed=${n}`)),
    );
    return { digests: replies.map(({ digest }) => digest), ms: performance.now() - started };
  };
  const [bare, through] = [await all(direct), await all(proxied)];
  const differing = through.digests.filter((digest, n) => digest !== bare.digests[n]).length;
  row("proxy, 200 streams at once", differing, "differ", `${through.ms.toFixed(0)} ms / ${bare.ms.toFixed(0)} ms`, 0);
}

async function growth({ url, out }) {
  const messages = [];
  let sent = 0;
  for (let turn = 0; turn < 280; turn++) {
    messages.push(message("user", turn, 3000));
    const body = bodyOf(messages);
    sent += body.length;
    await post(url, body);
    messages.push(message("assistant", turn, 200));
  }
  const { size } = statSync(out);
  row(
    "proxy, recording of 280 turns",
    size / bodyOf(messages).length,
    "× last request",
    `${(size / 1e6).toFixed(1)} MB of ${(sent / 1e6).toFixed(0)} MB sent`,
  );
}

async function memory({ url, pid }) {
  if (process.platform !== "linux") return;
  const samples = [];
  for (let count = 1; count <= 10_000; count++) {
    await post(url, bodyOf([message("user", count, 20_000)]));
    if (count % 100 === 0)
      samples.push(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1000);
  }
  const [early, late] = [samples.slice(20, 40), samples.slice(-20)].map(median);
  row(
    "proxy, memory over 10,000 requests",
    late / early,
    "× at 3,000",
    `${late.toFixed(0)} MB / ${early.toFixed(0)} MB`,
    1.1,
  );
}
