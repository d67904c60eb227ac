import { once } from "node:events";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { get as httpGet } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { assistant, call, result, user } from "./support/claude.js";
import { parseLines, start, toolreel } from "./support/cli.js";
import { folderWith, jsonl, logFile, write } from "./support/files.js";
import { serve, subscribe } from "./support/serve.js";
import { richSession, timed, turns } from "./support/web-session.js";

const named = (sessionId, records) => records.map((record) => ({ ...record, sessionId }));
const library = () =>
  folderWith({
    "p/tea.jsonl": named("tea", richSession()),
    "p/quiz.jsonl": named("quiz", timed(turns(3), Date.now() - 60_000)),
  });

const entriesOf = (updates) => updates.flatMap(({ entries }) => entries);
const has = (id) => (update) => update.entries.some((entry) => entry.id === id);

describe("the command", () => {
  test("prints a loopback address with a new token each time, and ends quietly with a stream open", async () => {
    const [first, second] = [await serve([logFile(turns(1))]), await serve(["--root", folderWith()])];
    expect(second.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
    expect(first.token).not.toBe(second.token);
    await first.request(`sessions/${first.id}/events`);
    expect(await first.running.interrupt()).toBe(0);
  });

  test("names what is wrong with its arguments", async () => {
    const { port } = new URL((await serve(["--root", folderWith()])).origin);
    const fails = (args, status, words) =>
      expect(toolreel(["serve", ...args])).toMatchObject({ status, stderr: expect.stringContaining(words) });
    fails(["--port", port], 1, `port ${port}: it is in use`);
    fails(["--port", "70000"], 2, "0 to 65535");
    fails(["-"], 2, "standard input");
    fails(["./missing.jsonl"], 1, "missing.jsonl");
  });

  test("--open keeps the token out of the browser's arguments", async () => {
    const folder = folderWith();
    const opened = join(folder, "opened");
    const BROWSER = write(
      join(folder, "browser"),
      `#!/bin/sh\nprintf %s "$*" > ${opened}.new && mv ${opened}.new ${opened}\n`,
    );
    chmodSync(BROWSER, 0o755);
    const running = start(["serve", "--open", "--port", "0", "--root", folder], { env: { BROWSER } });
    await running.prints("\n");
    await expect.poll(() => existsSync(opened), { timeout: 30_000 }).toBe(true);
    const page = readFileSync(opened, "utf8");
    expect(readFileSync(page, "utf8")).toContain(running.stdout.trim());
    expect(statSync(page).mode & 0o777).toBe(0o600);
    await running.interrupt();
    expect(existsSync(page)).toBe(false);
  });
});

describe("access", () => {
  test("needs the token, a loopback host and no other origin", async () => {
    const { origin, token, id } = await serve([logFile(turns(1))]);
    const statusOf = async (path, headers) => {
      const [response] = await once(httpGet(origin + path, { headers }), "response");
      response.destroy();
      expect(response.headers["access-control-allow-origin"]).toBeUndefined();
      expect(response.headers["content-security-policy"]).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
      return response.statusCode;
    };
    for (const path of ["/", "/api/status", `/api/sessions/${id}/blocks`, `/api/sessions/${id}/events`]) {
      const allowed = `${path}?token=${token}`;
      expect(await statusOf(allowed)).toBe(200);
      expect(await statusOf(allowed, { Host: "localhost:8000" })).toBe(200);
      expect(await statusOf(path)).toBe(401);
      expect(await statusOf(`${allowed}x`)).toBe(401);
      expect(await statusOf(allowed, { Host: "localhost.example.test" })).toBe(403);
      expect(await statusOf(allowed, { Origin: "http://127.0.0.1:1" })).toBe(403);
      expect(await statusOf(allowed, { "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script" })).toBe(403);
    }
  });

  test("a path is no session's id", async () => {
    const root = library();
    const { request } = await serve(["--root", root]);
    for (const id of [join(root, "p/tea.jsonl"), logFile(turns(1)), "../p/tea.jsonl", "tea~0000000000"]) {
      expect((await request(`sessions/${encodeURIComponent(id)}/blocks`)).status).toBe(404);
    }
  });
});

describe("the API", () => {
  test("lists, filters, searches and counts the library", async () => {
    const { get } = await serve(["--root", library()]);
    expect(await get("sessions?limit=1")).toMatchObject({
      items: [{ id: "quiz", live: true, calls: 3 }],
      total: 2,
      next: 1,
    });
    expect(await get("sessions?offset=1")).toMatchObject({
      items: [{ id: "tea", live: false, errors: 1 }],
      next: null,
    });
    expect((await get("sessions?model=sonnet")).items).toMatchObject([{ id: "tea" }]);
    expect((await get("search?q=whistles")).items).toMatchObject([{ hits: [{ sessionId: "tea", blockId: "inner" }] }]);
    const { totals, periods, tools } = await get("stats?by=month&until=2026-03");
    expect(totals.costUsd).toBeCloseTo(0.9);
    expect(periods).toMatchObject([{ key: "2026-03" }]);
    expect(tools[0]).toMatchObject({ key: "Bash", calls: 2, failures: 1 });
  });

  test("tells apart two logs that have one id", async () => {
    const root = folderWith({ "a/one.jsonl": [user("First")], "a/two.jsonl": [user("Second")] });
    const { items } = await (await serve(["--root", root])).get("sessions");
    const restarted = await serve(["--root", root]);
    expect(items).toHaveLength(2);
    for (const { logId, title } of items)
      expect((await restarted.get(`sessions/${logId}/blocks`)).items[0].text).toBe(title);
  });

  test("pages through the blocks that show --json prints", async () => {
    const log = logFile(turns(40));
    const { get, id } = await serve([log]);
    const blocks = [];
    for (let offset = 0; offset !== null; ) {
      const page = await get(`sessions/${id}/blocks?offset=${offset}`);
      blocks.push(...page.items);
      offset = page.next;
    }
    expect(blocks).toEqual(
      parseLines(toolreel(["show", log, "--json"]).stdout).filter(({ kind }) => kind !== "session"),
    );
    expect(await get(`sessions/${id}/blocks?indices=7,9999`)).toEqual({ items: [blocks[7]] });
    expect(await get(`sessions/${id}/search?q=OUTPUT 3.`)).toEqual({ indices: [7], counts: [1] });
    expect(await get(`sessions/${id}`)).toMatchObject({ blocks: 120, turns: 40, calls: 40 });
  });

  test("names the cause of a bad request, and of a file that is no log", async () => {
    const { request, id } = await serve([logFile("not a log\n"), "--root", library()]);
    for (const [path, status, words] of [
      ["sessions?limit=0", 400, "limit"],
      ["sessions?since=soon", 400, "since"],
      ["stats?by=year", 400, "day, week, month"],
      ["search", 400, "q must"],
      ["search?q=tea&hits=0", 400, "hits must be from 1"],
      ["search?q=tea&session=nobody", 404, 'no session "nobody"'],
      ["sessions/tea/blocks?indices=-1", 400, "indices"],
      ["nothing", 404, "/api/nothing"],
      [`sessions/${id}`, 422, "session.jsonl"],
    ]) {
      const response = await request(path);
      expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(words)]);
    }
  });
});

describe("reports", () => {
  test("requests during an analysis share it, and a later one has what was added", async () => {
    const log = logFile([...turns(3000), user("Raise it")]);
    const { get, id } = await serve([log]);
    await get(`sessions/${id}`);
    const reports = await Promise.all([1, 2, 3].map(() => get(`sessions/${id}/report`)));
    expect(reports).toMatchObject([{ files: [] }, { files: [] }, { files: [] }]);
    appendFileSync(log, jsonl(richSession()));
    await expect.poll(async () => (await get(`sessions/${id}/report`)).files, { timeout: 60_000 }).toHaveLength(1);
  });
});

describe("the event stream", () => {
  test("keeps a deleted log's blocks for as long as it is open", async () => {
    const root = library();
    const server = { ...(await serve(["--root", root])), id: "quiz" };
    const stream = await subscribe(server);
    await stream.until(has("call-1"));
    rmSync(join(root, "p/quiz.jsonl"));
    const answerTo = async (path) => (await server.request(`sessions/${server.id}/${path}`)).json();
    expect(await answerTo("blocks?indices=0")).toMatchObject({ items: [{ text: "Question 1." }] });
    expect((await answerTo("report")).error).toMatch(/^cannot read .*no such file/);
    await stream.close();
    await expect.poll(() => answerTo("blocks"), { timeout: 30_000 }).toEqual({ error: "this session's log is gone" });
  });

  test("starts again when a finished log shrinks", async () => {
    const log = logFile(turns(5));
    utimesSync(log, 0, 0);
    const server = await serve([log]);
    const stream = await subscribe(server);
    await stream.until(({ phase }) => phase === "finished");
    writeFileSync(log, jsonl(turns(1, 9)));
    await stream.until(has("call-9"));
    expect(await server.get(`sessions/${server.id}`)).toMatchObject({ blocks: 3 });
  });

  test("resumes from any id without a gap or a repeat", async () => {
    const log = logFile([...turns(1000), call("open")]);
    const server = await serve([log]);
    const before = await (await subscribe(server)).until(({ phase }) => phase === "live");
    appendFileSync(log, jsonl([result("open"), call("last")]));
    await expect.poll(async () => (await server.get(`sessions/${server.id}`)).blocks, { timeout: 30_000 }).toBe(3002);

    expect(before.length).toBeGreaterThan(1);
    for (const [position, { id }] of before.entries()) {
      const stream = await subscribe(server, id);
      const after = await stream.until(has("last"));
      await stream.close();
      const entries = entriesOf([...before.slice(0, position + 1), ...after]);
      expect(after.some(({ reset }) => reset)).toBe(false);
      expect([...new Set(entries.map(({ index }) => index))]).toEqual([...Array(3002).keys()]);
      expect(new Set(entries.map(({ index, revision }) => `${index} ${revision}`)).size).toBe(entries.length);
      expect(entries.findLast(({ id }) => id === "open").status).toBe("ok");
    }
  });

  test("starts again after an id that is not its own, and when a finished session is resumed", async () => {
    const log = logFile(turns(1));
    utimesSync(log, 0, 0);
    const stream = await subscribe(await serve([log]), "other-2-5-x");
    expect((await stream.until(({ phase }) => phase === "finished"))[0].reset).toBe(true);
    appendFileSync(log, jsonl([call("later")]));
    expect((await stream.until(has("later"))).at(-1)).toMatchObject({ reset: true, entries: { length: 4 } });
  });

  test("queues nothing for a client that does not read", async () => {
    // Far more than the sockets' buffers hold.
    const prompts = Array.from({ length: 60_000 }, (_, n) => user(`${n}`.padEnd(200, ".")));
    const log = logFile([...prompts, call("open")]);
    const { origin, token, id, get } = await serve([log]);
    const [stalled] = await once(httpGet(`${origin}/api/sessions/${id}/events?token=${token}`), "response");
    await get(`sessions/${id}`);
    appendFileSync(log, jsonl([result("open"), assistant("Done"), call("last")]));
    await expect.poll(async () => (await get(`sessions/${id}`)).calls, { timeout: 30_000 }).toBe(2);

    let text = "";
    for await (const chunk of stalled) {
      text += chunk;
      if (text.slice(-chunk.length - 20).includes('"id":"last"')) break;
    }
    // Had it been queued, the call would have come as running first.
    expect(text.match(/"id":"open".*?"status":"\w+"/g)).toEqual([expect.stringContaining('"status":"ok"')]);
  });
});
