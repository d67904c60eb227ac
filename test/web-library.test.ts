import { describe, expect, test } from "vitest";
import { refusedSession } from "./support/advice.js";
import { accessibilityFaults, DEVICES, eventually, isInView, openPage } from "./support/browser.js";
import { folderWith } from "./support/files.js";
import { serve } from "./support/serve.js";
import { library, sessions, spending, timed, turns } from "./support/web-session.js";

describe.for(DEVICES)("with $name", ({ open }) => {
  test("lists with live badges, filters, and opens a search hit inside a subagent", async (context) => {
    const { press, page, transcript } = await open(context, `${(await serve(["--root", library()])).url}#/`);
    const rows = () => page.getByRole("listitem").allInnerTexts();
    await eventually(rows).toEqual([expect.stringMatching(/^✓ done\s+Question 1/), expect.stringContaining("$0.90")]);
    await page.getByLabel("Live only").check();
    await eventually(rows).toHaveLength(1);

    await page.getByRole("searchbox").fill("nowhere");
    await page.getByText("No session matches").waitFor();
    await page.getByRole("searchbox").fill("whistles");
    await press(page.getByRole("link", { name: /it whistles/ }));
    await eventually(() => isInView(transcript.getByText("it whistles"))).toBe(true);
  });

  test("advises, copies a fix, and opens an example at its block", async (context) => {
    const logs = ["1", "2", "3"].map((digit) => [`p/${digit}.jsonl`, refusedSession(digit)]);
    const { url } = await serve(["--root", folderWith(Object.fromEntries(logs))]);
    const permissions = ["clipboard-read", "clipboard-write"];
    const { press, page, transcript } = await open(context, `${url}#/advice`, { permissions });
    await page.getByRole("heading", { name: /wrap bun … failed 3 times/ }).waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await press(page.getByRole("button", { name: "Copy" }));
    await page.getByText("Fix copied").waitFor();
    expect(await page.evaluate("navigator.clipboard.readText()")).toMatch(/^- `wrap bun …` fails here\. Use `bun …`/);
    await press(page.getByRole("list", { name: "Examples" }).getByRole("link").first());
    await eventually(() => isInView(transcript.getByText("unrecognized subcommand"))).toBe(true);
  });

  test("a model is the one that was picked, and the filters go along from page to page", async (context) => {
    const root = sessions({
      five: spending("2026-03-01", { model: "claude-opus-5" }),
      six: spending("2026-03-02", { model: "claude-opus-5-6" }),
    });
    const { page, press } = await open(context, `${(await serve(["--root", root])).url}#/`);
    await page.getByLabel("Model", { exact: true }).selectOption("claude-opus-5");
    await eventually(() => page.locator(".session-row strong").allInnerTexts()).toEqual(["Work on 2026-03-01"]);
    await press(page.locator(".session-row"));
    await press(page.getByRole("link", { name: "Stats" }));
    const models = () => page.getByRole("table", { name: "Cost by model" }).locator("td:first-child").allInnerTexts();
    await eventually(models).toEqual(["claude-opus-5"]);
    await press(page.getByRole("link", { name: "Clear filters" }));
    await eventually(models).toHaveLength(2);
  });
});

test("says when there is nothing, when a session is unknown, and when the server has gone", async (context) => {
  const root = folderWith();
  const { url, running } = await serve(["--root", root]);
  const { page } = await openPage(context, url);
  await eventually(() => page.locator("main").innerText()).toMatch(new RegExp(`No sessions yet.*${root}`, "s"));
  await page.goto(`${url}#/sessions/unknown`);
  expect(await page.getByRole("alert").innerText()).toContain('no session "unknown"');
  await running.interrupt();
  await page.getByRole("link", { name: "Stats" }).click();
  await eventually(() => page.getByRole("alert").innerText()).toContain("does not answer");
});

test("with no logs, it lists where it looked and names the commands to try", async (context) => {
  const roots = [folderWith(), folderWith()];
  const { page } = await openPage(context, (await serve(roots.flatMap((root) => ["--root", root]))).url);
  await eventually(() => page.locator("main").innerText()).toContain(roots.join("\n"));
  expect(await page.locator("main code").allInnerTexts()).toEqual([
    "toolreel serve --root DIR",
    "toolreel doctor",
    "toolreel serve --example",
  ]);
});

test("a page past the end leads to the last one", async (context) => {
  const root = sessions(Object.fromEntries(Array.from({ length: 52 }, (_, n) => [`s${n}`, timed(turns(1, n))])));
  const { page } = await openPage(context, `${(await serve(["--root", root])).url}#/?page=9`);
  await page.getByText("51 to 52 of 52").waitFor();
});

test("the keys of an input method stay with it, and Escape leaves the text in the box", async (context) => {
  const { page } = await openPage(context, `${(await serve(["--root", library()])).url}#/?q=tea`);
  const box = page.getByRole("searchbox");
  const hasFocus = () => box.evaluate((input) => input === document.activeElement);
  await page.locator(".hit").first().waitFor();
  await box.focus();
  for (const key of ["Enter", "Escape"]) await box.dispatchEvent("keydown", { key, isComposing: true });
  expect(await hasFocus()).toBe(true);
  await page.keyboard.press("Escape");
  expect([await hasFocus(), await box.inputValue()]).toEqual([false, "tea"]);
  await page.reload();
  await page.locator(".hit").first().waitFor();
  expect(await hasFocus()).toBe(false);
  await box.press("Enter");
  expect(await page.locator(".session-row:focus").count()).toBe(1);
});
