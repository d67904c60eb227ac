import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  accessibilityFaults,
  DEVICES,
  eventually,
  isInView,
  openPage,
  restingTop,
  scrollTo,
} from "./support/browser.js";
import { folderWith } from "./support/files.js";
import { ID } from "./support/library.js";
import { asked, code, edited, ran, refused, repository, said, wrote } from "./support/repository.js";
import { serve } from "./support/serve.js";
import { exported } from "./support/web-session.js";

/** Session `a` wrote lines 1 to 60 of a.js, a person wrote 61, and session `b` the two after it. */
async function servedShop(moreSteps = []) {
  const shop = repository();
  const log = shop.session("a", 1, [asked("Add tea"), wrote("a.js", code("tea", 60)), ...moreSteps]);
  shop.commit(5, { "a.js": code("tea", 60) });
  const cake = [asked("We need cake"), said("Shall I bake one?"), asked("ok"), edited("a.js", "x", code("cake", 2))];
  shop.session("b", 10, cake);
  shop.put({ "a.js": code("tea", 60) + code("mine", 1) + code("cake", 2) });
  const server = await serve(["--root", shop.home]);
  return { shop, log, ...server, changes: `${server.url}#/sessions/${ID("a")}?tab=changes` };
}

const originIn = (page) => page.getByRole("region", { name: "Where the line came from" });

describe.for(DEVICES)("with $name", ({ open }) => {
  test("a line of a changed file leads to another session's prompt, and Back and a reload keep the place", async (context) => {
    const { page, press, transcript } = await open(context, (await servedShop()).changes);
    await press(page.getByRole("link", { name: "Blame the whole file" }));
    await page.getByText("explain 62 of the 63 lines").waitFor();
    const line = (text) => page.locator(".blame .line", { hasText: text });
    await scrollTo(line("mineStep0"));
    await press(line("mineStep0"));
    await eventually(() => originIn(page).innerText()).toContain("No logged edit explains line 61 (not committed)");
    await scrollTo(line("cakeStep1"));
    await press(line("cakeStep1"));
    const story = /Turn 2 of “We need cake” wrote line 63.*We need cake.*Shall I bake one\?.*Prompt\s+ok/s;
    await eventually(() => originIn(page).innerText()).toMatch(story);
    expect(await accessibilityFaults(page)).toEqual([]);
    const top = await restingTop(line("cakeStep1"));

    await press(page.getByRole("link", { name: "Open the prompt" }));
    await eventually(() => isInView(transcript.locator(".cursor", { hasText: "ok" }))).toBe(true);
    expect(page.url()).toContain(ID("b"));
    for (const comeBack of [() => page.goBack(), () => page.reload()]) {
      await comeBack();
      await eventually(() => originIn(page).innerText()).toMatch(story);
      await eventually(() => restingTop(line("cakeStep1"))).toBe(top);
    }
  });

  test("the last line in view stays in view when its prompt opens, and Escape closes that", async (context) => {
    const { page, press } = await open(context, `${(await servedShop()).changes}&file=a.js`);
    const line = page.locator(".blame .line", { hasText: "teaStep45" });
    await line.dispatchEvent("wheel");
    await line.evaluate((element) => element.scrollIntoView({ block: "end" }));
    await restingTop(line);
    await press(line);
    await eventually(() => originIn(page).innerText()).toMatch(/Prompt\s+Add tea/);
    await restingTop(line);
    expect(await isInView(line)).toBe(true);
    await page.keyboard.press("Escape");
    await originIn(page).waitFor({ state: "detached" });
  });

  test("a long title and a long proposal leave the prompt in view", async (context) => {
    const shop = repository();
    const long = "We need tea on the menu, and take care with the prices. ".repeat(15);
    shop.session("a", 1, [asked(long), said(`${long}Shall I?`), asked("ok"), wrote("a.js", code("tea"))]);
    shop.put({ "a.js": code("tea") });
    const { url } = await serve(["--root", shop.home]);
    const { page, press } = await open(context, `${url}#/sessions/${ID("a")}?tab=changes&file=a.js`);
    await press(page.locator(".blame .line").first());
    const prompt = await originIn(page).getByText("ok", { exact: true }).boundingBox();
    const links = await originIn(page).locator(".links").boundingBox();
    expect(prompt.y + prompt.height).toBeLessThanOrEqual(links.y);
  });
});

test("the keyboard reads each edit's prompt, and opens the edit", async (context) => {
  const { page, transcript } = await openPage(context, `${(await servedShop()).changes}&file=a.js`);
  await page.getByRole("region", { name: "Lines of the file" }).focus();
  await page.keyboard.press("Tab");
  await eventually(() => originIn(page).innerText()).toMatch(/wrote line 1\..*commit \w{8}.*Add tea/s);
  await page.keyboard.press("Tab");
  await eventually(() => originIn(page).innerText()).toContain("Shall I bake one?");
  await page.keyboard.press("Enter");
  await eventually(() => isInView(transcript.locator(".cursor", { hasText: "cakeStep0" }))).toBe(true);
});

test("a file that is gone is explained, and an export offers no blame", async (context) => {
  const { shop, log, changes } = await servedShop();
  rmSync(join(shop.top, "a.js"));
  const { page } = await openPage(context, `${changes}&file=a.js`);
  await eventually(() => page.getByRole("alert").innerText()).toMatch(/There is no .*a\.js on this machine/);
  await page.goto(`${exported(log).url}#/?tab=changes&file=a.js`);
  await page.locator(".file .is-added").first().waitFor();
  expect(await page.getByRole("link", { name: "Blame the whole file" }).count()).toBe(0);
});

test("only a file that the session changed is read, and only if the index has that change", async () => {
  const steps = [ran("cat README.md", "A shop"), refused("README.md", "Tea"), wrote("link.js", code("link"))];
  const { shop, log, request, get } = await servedShop(steps);
  const blameOf = (id, file) => `sessions/${id}/blame?${new URLSearchParams({ file })}`;
  for (const file of [
    "README.md",
    join(shop.top, "README.md"),
    "../shop/README.md",
    "a.js/../README.md",
    ".git/config",
  ])
    expect((await request(blameOf(ID("a"), file))).status, file).toBe(404);
  expect((await request(blameOf(ID("a"), ""))).status).toBe(400);

  symlinkSync("README.md", join(shop.top, "link.js"));
  expect((await get(blameOf(ID("a"), "link.js"))).lines.map(({ text }) => text)).toEqual(["README.md"]);

  const apart = await serve([log, "--root", folderWith()]);
  const answer = await apart.request(blameOf(apart.id, "a.js"));
  expect([answer.status, (await answer.json()).error]).toEqual([404, expect.stringContaining("no indexed session")]);
});
