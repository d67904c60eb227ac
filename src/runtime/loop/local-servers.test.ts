import { expect, test } from "vitest";
import { call, scripted } from "../../../test/support/agent.js";
import { serve } from "../../../test/support/tools.js";

const said = (delta, finish_reason) => ({ choices: [{ index: 0, delta, finish_reason }] });

/** Runs against a server that gives these in turn: a list of chunks to stream, or the body of a 400. */
async function runAgainst(replies, options) {
  const { url } = await serve((_, response) => {
    const reply = replies.shift() ?? {};
    if (!Array.isArray(reply)) return response.writeHead(400).end(JSON.stringify(reply));
    response.end(reply.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(""));
  });
  const { run } = await scripted([], { provider: "openai" });
  return run({ baseUrl: url, ...options });
}

test.for([
  [{ object: "error", message: "This model's maximum context length is 4096 tokens." }, "context is full"],
  [{ object: "error", message: "requires --enable-auto-tool-choice" }, "try --protocol tags"],
  [{ detail: "No such adapter" }, "400: No such adapter."],
])("an error's body of %j is understood", async ([body, told]) => {
  await expect(runAgainst([body])).rejects.toThrow(told);
});

test("a 500 in the middle of a stream is retried, and eos_token ends a turn", async () => {
  const died = { error: { code: 500, type: "InternalServerError", message: "The engine died" } };
  const { text, shown } = await runAgainst([[died], [said({ content: "Done." }, "eos_token")]]);
  expect([text, shown]).toEqual(["Done.", expect.stringContaining("The engine died (retry 1")]);
});

test("a reply without a count of tokens is not free", async () => {
  const { bill } = await runAgainst([[said({ content: "Done." }, "stop")]]);
  expect(bill.unpriced).toHaveLength(1);
  const list = said({ tool_calls: [{ function: { name: "LS", arguments: "{}" } }] }, "stop");
  await expect(runAgainst([[list]], { maxCost: 1 })).rejects.toThrow("does not report the tokens");
});

test("with tags, the model is told that its function call did not run", async () => {
  const { run, sent } = await scripted([call("LS", {}), { text: "Done." }], { provider: "openai", protocol: "tags" });
  expect([(await run()).text, sent()]).toEqual(["Done.", expect.stringContaining("A function call was not run")]);
});

test("a web page at the base URL is named as one, and not retried", async () => {
  const { url } = await serve((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>"));
  await expect((await scripted([], { provider: "openai" })).run({ baseUrl: url })).rejects.toThrow(
    "answers with a web page",
  );
});

test("a proxy may be given as host:port, and one that is no address is named", async () => {
  const replies = () => [[said({ content: "Done." }, "stop")]];
  const behind = (HTTPS_PROXY) => ({ env: { ...process.env, https_proxy: undefined, HTTPS_PROXY } });
  expect((await runAgainst(replies(), behind("127.0.0.1:9"))).text).toBe("Done.");
  await expect(runAgainst(replies(), behind("http://me:secret@"))).rejects.toThrow(
    /^HTTPS_PROXY must be the address of a proxy\.$/,
  );
});
