import { expect, test } from "vitest";
import { accessibilityFaults, openPage } from "./support/browser.js";
import { serve } from "./support/serve.js";
import { library } from "./support/web-session.js";

test.for([
  ["light", 1200],
  ["dark", 1200],
  ["light", 360],
])("every page is accessible in %s at %i px, and fits", async ([colorScheme, width], context) => {
  const { url } = await serve(["--root", library()]);
  const { page } = await openPage(context, url, {
    colorScheme,
    hasTouch: width < 760,
    viewport: { width, height: 1400 },
  });
  for (const [route, sign] of [
    ["/now", ".board-row"],
    ["/", ".session-row .badge.live"],
    ["/?q=tea+kettel", ".callout"],
    ["/stats", ".chart"],
    ["/sessions/tea", ".is-added"],
    ["/sessions/tea?at=inner", ".row.nested .panel"],
    ["/sessions/tea?tab=timeline", ".strip"],
    ["/sessions/tea?tab=timeline&view=table", ".bar-table code"],
    ["/sessions/tea?tab=usage", ".chart"],
    ["/sessions/tea?tab=findings", ".finding"],
    ["/sessions/tea?tab=changes", ".file"],
  ]) {
    await page.goto(`${url}#${route}`);
    await page.locator(sign).first().waitFor();
    expect.soft(await accessibilityFaults(page), route).toEqual([]);
    const overflowing = (all) =>
      all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className);
    expect
      .soft(await page.locator("html, main, .tabs, .pane, .virtual, .bar-table td").evaluateAll(overflowing), route)
      .toEqual([]);
  }
});
