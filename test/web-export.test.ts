import { dirname } from "node:path";
import { expect, test } from "vitest";
import { accessibilityFaults, eventually, openPage } from "./support/browser.js";
import { assistant, call, failure, record, result, thinking, user } from "./support/claude.js";
import { create } from "./support/edits.js";
import { logFile } from "./support/files.js";
import { serve } from "./support/serve.js";
import { exported, picture, richSession, timed } from "./support/web-session.js";

test("an export opens from disk with the network off, and has the whole session page", async (context) => {
  const { url, text } = exported(logFile(richSession()));
  expect(text.match(/const price = 2/g), "in the call's diff and in the net diff").toHaveLength(2);
  const { page, transcript, requests } = await openPage(context, url, { offline: true });
  await transcript.getByText("bold").waitFor();
  await transcript.locator(".is-added").waitFor();
  expect(await page.locator(".facts").innerText()).toMatch(/6 calls\s+1 failed\s+\$0\.90/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole("searchbox").fill("whistles");
  await transcript.getByText("it whistles").waitFor();
  for (const [tab, words] of [
    ["Timeline", "up to 2 at once"],
    ["Usage", "Context over time"],
    ["Findings", "npm test"],
    ["Changes", "const price = 2;"],
  ]) {
    await page.getByRole("link", { name: tab }).click();
    await eventually(() => page.locator(".pane:not([inert])").innerText()).toContain(words);
  }
  expect(requests).toEqual([url]);
});

test("an export colours its code, and has no grammar that it does not need", async (context) => {
  const { url, text } = exported(
    logFile([...richSession(), user("And in Rust?"), ...create("tea.rs", "fn brew() {}\n")]),
  );
  expect(text.match(/(?<=\/\*grammar )\w+/g)).toEqual(["bash", "javascript", "markdown", "rust"]);
  const { transcript } = await openPage(context, url, { viewport: { width: 1200, height: 1600 } });
  await eventually(() => transcript.locator(".keyword").allInnerTexts()).toEqual(["return", "const", "const", "fn"]);
});

test("an export's data is plain JSON, with only the chosen turns and no path of the log", async (context) => {
  const log = logFile([...richSession(), user("Is a<b && c>d?")]);
  const { url, text } = exported(log, "--turns", "2-3");
  const { blocks } = JSON.parse(/id="session">(.*?)<\/script>/s.exec(text)[1]);
  expect(blocks[0]).toMatchObject({ kind: "prompt", turn: 2, text: "Find out why" });
  expect(text).toContain("Is a<b && c>d?");
  for (const absent of ["const price", "Boil water", dirname(log)]) expect(text.includes(absent), absent).toBe(false);

  const { page, transcript } = await openPage(context, `${url}#/?at=inner`, { offline: true });
  await transcript.getByText("it whistles").waitFor();
  expect(await page.locator(".turn .number").allInnerTexts()).toEqual(["2", "3"]);
});

test.for([
  ["compact", ["const price", "Boil water", "oolong"], "1 failed"],
  ["summary", ["const price", "Boil water", "oolong", "npm test", "whistles"], "[left out]"],
])(
  "--tools %s removes content, and the page draws no conclusions from the rest",
  async ([tools, gone, kept], context) => {
    const { url, text } = exported(logFile(richSession()), "--tools", tools, "--no-thinking");
    for (const absent of gone) expect(text.includes(absent), absent).toBe(false);
    const { page, transcript } = await openPage(context, `${url}#/?at=failing`, { offline: true });
    await transcript.locator(".cursor").getByText(kept).waitFor();
    await page.getByLabel("View", { exact: true }).selectOption("Everything");
    await transcript.getByText("100,000 in").first().waitFor();
    for (const tab of ["Findings", "Changes"]) {
      await page.getByRole("link", { name: tab }).click();
      await eventually(() => page.locator(".pane:not([inert])").innerText()).toContain("no details of its calls");
      expect(await page.getByText("No breakages").count()).toBe(0);
    }
  },
);

test("a whole export of unknown tools' calls keeps its findings", () => {
  const calls = [1, 2, 3].flatMap((n) => [
    call(`${n}`, "mcp__tea__brew", { cups: 2, hot: true }),
    failure(`${n}`, "No"),
  ]);
  expect(exported(logFile([user("Go"), ...calls])).text.includes("Failed 3 times")).toBe(true);
});

test("no secret is in an export's blocks, findings or diff", () => {
  const secret = ["ghp", "a1B2".repeat(9)].join("_");
  const records = JSON.stringify(richSession()).replace(/price = 2|npm test|1 failed|of tea/g, `$& ${secret}`);
  const log = logFile(JSON.parse(records));
  const reportIn = ({ text }) => JSON.parse(/id="session">(.*?)<\/script>/s.exec(text)[1]).report;
  const { files, sections } = reportIn(exported(log, "--no-redact"));
  for (const part of [files, sections]) expect(JSON.stringify(part)).toContain(secret);
  expect(exported(log).text.includes(secret.slice(4, 12))).toBe(false);
});

test.for(["served", "exported"])("a log full of script tags stays text when %s", async (use, context) => {
  const markup = '</title></script><!--<script>window.ran=1</script><img src="/remote.png" onerror="window.ran=1">';
  const markdown = "![pixel](http://127.0.0.1:1/remote.png) [link](javascript:window.ran=1) [local](/api/status)";
  const svg = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1"/>').toString("base64");
  const log = logFile(
    timed([
      record("custom-title", { customTitle: markup }),
      user([{ type: "text", text: markup }, picture("image/svg+xml", svg)], { cwd: markup }),
      assistant([thinking(markup), `${markup}\n\n${markdown}\n\n\`\`\`html\n${markup}\n\`\`\``]),
      call(markup, markup, { [markup]: markup }),
      failure(markup, markup),
      call("write", "Write", { file_path: `${markup}.html`, content: markup }),
      result("write", markup, { toolUseResult: { type: "create", filePath: `/${markup}.html`, content: markup } }),
    ]),
  );
  const url = use === "served" ? (await serve([log])).url : exported(log, "--images").url;
  const { page, transcript, requests } = await openPage(context, url, { viewport: { width: 1200, height: 1600 } });
  await page.getByLabel("View", { exact: true }).selectOption("Everything");
  await eventually(async () => (await transcript.innerText()).split(markup).length).toBeGreaterThan(8);
  expect(await transcript.locator(".prose a").evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    "http://127.0.0.1:1/remote.png",
  ]);
  for (const [tab, sign] of [
    ["Timeline", ".strip"],
    ["Findings", ".pane .page"],
    ["Changes", ".file"],
  ]) {
    await page.getByRole("link", { name: tab, exact: true }).click();
    await page.locator(sign).waitFor();
    expect(await page.locator("#app").locator("script, img").count()).toBe(0);
  }
  expect(await page.evaluate("window.ran")).toBeUndefined();
  expect(requests.filter((request) => request.includes("remote.png"))).toEqual([]);
});
