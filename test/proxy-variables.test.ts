// The other host here is only a word to the test's own proxy, which refuses it and forwards nothing.
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { toolreelAsync } from "./support/cli.js";
import { homeWith, logOf } from "./support/library.js";
import { LONG } from "./support/team.js";

const ADDRESS = "https://team.test";

test.for([
  ["stats --update-prices", { TOOLREEL_PRICES_URL: ADDRESS }],
  [`export --otlp ${ADDRESS}`, {}],
  ["push s3://team/agents", { AWS_ENDPOINT_URL: ADDRESS, AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "b" }],
])("%s speaks plain HTTP to a proxy that is given as host:port", async ([line, variables]) => {
  const tunnels = new Set();
  const proxy = createServer().on("connect", ({ url }, socket) => {
    tunnels.add(url);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const env = {
    ...homeWith({ [logOf("a")]: LONG }).env,
    ...variables,
    HTTPS_PROXY: `127.0.0.1:${proxy.address().port}`,
  };
  const { status } = await toolreelAsync(line.split(" "), { env });
  expect([status, [...tunnels]]).toEqual([1, ["team.test:443"]]);
});
