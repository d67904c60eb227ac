import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBucket } from "./support/bucket.js";
import { parseLines, start, toolreelAsync } from "./support/cli.js";
import { folderWith, write } from "./support/files.js";
import { homeWith, logOf } from "./support/library.js";
import { LONG, TEAM } from "./support/team.js";

const DEST = "s3://team/R&D's (agents)/";
const OUTPUT = "SELECT count(*) AS responses, sum(output_tokens) AS outputTokens FROM responses";

async function setUp() {
  const bucket = await startBucket();
  const run = (home, args, env) => toolreelAsync(args, { env: { ...home.env, ...bucket.env, ...env } });
  const json = async (home, ...args) => {
    const { status, stdout, stderr } = await run(home, [...args, "--json"]);
    expect(status, stderr).toBe(0);
    return parseLines(stdout)[0];
  };
  const sent = (method) => bucket.requests.filter((request) => request.method === method && request.key);
  return { bucket, run, json, sent, reader: homeWith({}) };
}

test("machines push at once, and a reader fetches only what it lacks", async () => {
  const { bucket, json, sent, reader } = await setUp();
  const homes = TEAM.map(homeWith);
  await Promise.all(homes.map((home) => json(home, "push", DEST)));
  expect([...bucket.objects.keys()].filter((key) => !key.startsWith("R&D's (agents)/v1/"))).toEqual([]);
  expect(await json(reader, "sql", "--from", DEST, OUTPUT)).toEqual({ responses: 9, outputTokens: 127 });
  expect(sent("GET").every(({ key }) => key.includes("/responses/"))).toBe(true);
  expect((await json(reader, "stats", "--from", DEST)).totals).toMatchObject({ responses: 9, outputTokens: 127 });
  expect(new Set(sent("GET").map(({ key }) => key)).size).toBe(sent("GET").length);

  bucket.requests.length = 0;
  await json(homes[0], "push", DEST);
  expect(bucket.requests).toHaveLength(1);
});

test("a push that is killed at any of its writes leaves each response once, and the next finishes the work", async () => {
  const { bucket, json, reader } = await setUp();
  const home = homeWith({ [logOf("a")]: LONG.slice(0, 8) });
  await json(home, "push", DEST);
  const before = new Map(bucket.objects);
  write(home.at(logOf("a")), LONG);
  let kills = 0;
  for (; ; kills++) {
    bucket.objects = new Map(before);
    rmSync(home.at(".cache/toolreel/pushes"), { recursive: true });
    let writes = 0;
    const pushing = start(["push", DEST], { env: { ...home.env, ...bucket.env } });
    bucket.intercept = async ({ method }) => {
      if (method === "GET" || writes++ < kills) return;
      pushing.child.kill("SIGKILL");
      return [500, "InternalError"];
    };
    const [status] = await pushing.closed;
    bucket.intercept = async () => {};
    if (status === 0) break;
    expect(await json(reader, "sql", "--from", DEST, OUTPUT)).toEqual({
      responses: 4,
      outputTokens: expect.toBeOneOf([35, 80]),
    });
    await json(home, "push", DEST);
    expect((await json(reader, "stats", "--from", DEST)).totals).toEqual(home.totals());
    expect(bucket.objects.size).toBe(before.size);
  }
  expect(kills).toBeGreaterThan(3);
});

test("a file that is replaced while a reader fetches it is found under its new name", async () => {
  const { bucket, json, reader } = await setUp();
  const home = homeWith({ [logOf("a")]: LONG.slice(0, 8) });
  await json(home, "push", DEST);
  write(home.at(logOf("a")), LONG);
  bucket.intercept = async ({ key }) => {
    if (!key.includes("responses/month=2026-04")) return;
    bucket.intercept = async () => {};
    await json(home, "push", DEST);
  };
  expect(await json(reader, "sql", "--from", DEST, OUTPUT)).toEqual({ responses: 4, outputTokens: 80 });
});

test("a busy server is asked again, in the region that it names, with the session's token", async () => {
  const { bucket, run } = await setUp();
  const refusals = [
    [503, "SlowDown"],
    [301, "PermanentRedirect", { "x-amz-bucket-region": "eu-west-3" }],
  ];
  bucket.intercept = async () => refusals.shift();
  expect(
    (await run(homeWith(TEAM[0]), ["push", DEST], { AWS_SESSION_TOKEN: "token", AWS_REGION: "us-west-1" })).status,
  ).toBe(0);
  expect(bucket.requests[0].headers.authorization).toContain("/us-west-1/s3/");
  expect(bucket.requests.at(-1).headers).toMatchObject({
    authorization: expect.stringContaining("/eu-west-3/s3/"),
    "x-amz-security-token": "token",
  });
});

test("a profile's keys come from the aws command", async () => {
  const { run } = await setUp();
  const bin = folderWith({
    aws: `#!/bin/sh\necho '{"AccessKeyId":"test-key","SecretAccessKey":"'$AWS_PROFILE'-secret"}'`,
  });
  chmodSync(join(bin, "aws"), 0o755);
  const env = { AWS_ACCESS_KEY_ID: "", AWS_PROFILE: "test" };
  const home = homeWith(TEAM[0]);
  expect((await run(home, ["push", DEST], { ...env, PATH: folderWith() })).stderr).toContain(
    "AWS_PROFILE needs the aws command",
  );
  expect((await run(home, ["push", DEST], { ...env, PATH: bin })).status).toBe(0);
});

test("a refusal names its cause and the next step, and no key", async () => {
  const { bucket, run } = await setUp();
  const home = homeWith(TEAM[0]);
  const refusal = async (dest, env) => {
    const { status, stderr } = await run(home, ["push", dest], env);
    expect([status, stderr.includes("-secret")]).toEqual([1, false]);
    return stderr;
  };
  expect(await refusal("s3://other")).toBe(
    "toolreel: cannot list s3://other: NoSuchBucket: No (HTTP 404). Create the bucket first.\n",
  );
  expect(await refusal(DEST, { AWS_SECRET_ACCESS_KEY: "wrong-secret" })).toContain("Check AWS_SECRET_ACCESS_KEY");
  expect(await refusal(DEST, { AWS_ENDPOINT_URL_S3: "localhost" })).toContain("AWS_ENDPOINT_URL_S3 must be an address");
  bucket.intercept = async ({ method }) => (method === "PUT" ? [403, "AccessDenied"] : undefined);
  expect(await refusal(DEST)).toMatch(/cannot write to .*AccessDenied.*s3:PutObject/);
  bucket.intercept = async () => [200, "Page"];
  expect(await refusal(DEST)).toContain("does not answer as S3 does");
});
