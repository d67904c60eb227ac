// SeaweedFS, and Trino with a coordinator and a worker, all on loopback. Each ends with the test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { AwsClient } from "aws4fetch";
import { onTestFinished } from "vitest";
import { folderWith } from "../support/files.js";
import { JAVA, TRINO, WEED } from "./install.js";

const HOST = "127.0.0.1";
const KEYS = { accessKeyId: "test-key", secretAccessKey: "test-secret" };

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Returns a function that waits until `isReady` holds, and fails with the server's log if it ends first. */
function serve(program, args, cwd) {
  const log = join(cwd, "output.log");
  const fd = openSync(log, "w");
  const env = { HOME: cwd, LANG: "C.UTF-8", AWS_EC2_METADATA_DISABLED: "true" };
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", fd, fd] });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  return async (isReady) => {
    while (!(await isReady().catch(() => false))) {
      if (child.exitCode !== null) throw new Error(`${program} ended: ${readFileSync(log, "utf8").slice(-4000)}`);
      await setTimeout(500);
    }
  };
}

/** It checks signatures. Returns the variables that reach it. */
export async function startSeaweed(bucket) {
  const credentials = [{ accessKey: KEYS.accessKeyId, secretKey: KEYS.secretAccessKey }];
  const identities = [{ name: "team", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  const folder = folderWith({ "s3.json": JSON.stringify({ identities }) });
  const names = ["master", "volume", "filer", "s3"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  const flags = [
    `-ip=${HOST}`,
    `-ip.bind=${HOST}`,
    `-dir=${folder}`,
    "-s3",
    "-s3.config=s3.json",
    "-s3.port.iceberg=0",
  ];
  const limits = ["-master.volumeSizeLimitMB=64", "-volume.max=50", "-master.telemetry=false"];
  const until = serve(
    WEED,
    ["server", ...flags, ...limits, ...names.map((name, at) => `-${name}=${ports[at]}`)],
    folder,
  );
  const endpoint = `http://${HOST}:${ports[names.indexOf("s3.port")]}`;
  const client = new AwsClient({ ...KEYS, service: "s3", region: "us-east-1", retries: 0 });
  const put = async (path, body) => (await client.fetch(`${endpoint}/${path}`, { method: "PUT", body })).ok;
  await until(() => put(bucket));
  await until(() => put(`${bucket}/ready`, "ready"));
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
  };
}

/** Returns a function that runs one statement in its Hive catalog, and gives the rows as objects. */
export async function startTrino(s3) {
  const [coordinator, worker] = await freePorts(2);
  const address = `http://${HOST}:${coordinator}`;
  const metastore = folderWith();
  const lines = (settings) =>
    Object.entries(settings)
      .map(([name, value]) => `${name}=${value}\n`)
      .join("");
  const startNode = (name, port, settings) => {
    const folder = folderWith({
      "etc/config.properties": lines({
        "node.environment": "test",
        "node.id": name,
        "node.internal-address": HOST,
        "node.bind-ip": HOST,
        "http-server.http.port": port,
        "discovery.uri": address,
        ...settings,
      }),
      "etc/catalog/hive.properties": lines({
        "connector.name": "hive",
        "hive.metastore": "file",
        "hive.metastore.catalog.dir": `file://${metastore}`,
        "hive.s3.endpoint": s3.AWS_ENDPOINT_URL,
        "hive.s3.path-style-access": true,
        "hive.s3.aws-access-key": s3.AWS_ACCESS_KEY_ID,
        "hive.s3.aws-secret-key": s3.AWS_SECRET_ACCESS_KEY,
      }),
    });
    // Loading every connector takes minutes.
    mkdirSync(join(folder, "plugin"));
    symlinkSync(join(TRINO, "plugin/hive"), join(folder, "plugin/hive"));
    const java = ["-Xmx2G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"];
    const main = ["-Dconfig=etc/config.properties", "-cp", join(TRINO, "lib/*"), "io.trino.server.TrinoServer"];
    return serve(JAVA, [...java, ...main], folder);
  };
  // The coordinator reads no file, so every row passes from one process to another.
  const untilCoordinator = startNode("coordinator", coordinator, { "node-scheduler.include-coordinator": false });
  const untilWorker = startNode("worker", worker, { coordinator: false });

  const headers = { "x-trino-user": "test", "x-trino-catalog": "hive" };
  const run = async (statement) => {
    const rows = [];
    let response = await fetch(`${address}/v1/statement`, { method: "POST", headers, body: statement });
    for (;;) {
      const schema = response.headers.get("x-trino-set-schema");
      if (schema) headers["x-trino-schema"] = schema;
      const { error, columns, data = [], nextUri } = await response.json();
      if (error) throw new Error(`${error.message}\n${statement}`);
      for (const row of data) rows.push(Object.fromEntries(columns.map(({ name }, at) => [name, row[at]])));
      if (!nextUri) return rows;
      response = await fetch(nextUri, { headers });
    }
  };
  const nodes = async () => (await run("SELECT node_id FROM system.runtime.nodes WHERE state = 'active'")).length;
  await untilCoordinator(async () => (await nodes()) > 0);
  await untilWorker(async () => (await nodes()) === 2);
  return run;
}
