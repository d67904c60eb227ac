// A broken stream says nothing of when to try again, so these wait out the real back-off.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { APIS, bash, scripted } from "./support/agent.js";

const DONE = { text: "Done." };
const NOW = { "retry-after": "0" };

describe.for(Object.keys(APIS))("with %s", (name) => {
  const api = APIS[name];

  test("429, 529, an error event and a dropped stream are retried, and nothing of a broken reply runs", async () => {
    const broken = (breaks) => ({ text: `Broken by ${breaks}`, ...bash("touch made"), breaks });
    const failures = [
      broken("drop"),
      broken("end"),
      broken("error"),
      { status: 429, headers: NOW },
      { status: 529, headers: NOW },
    ];
    const { run, cwd, sent } = await scripted([...failures, DONE], api);
    const { text, shown, calls } = await run();
    expect([text, calls, existsSync(join(cwd, "made"))]).toEqual(["Done.", [], false]);
    expect(shown).toMatch(/Broken by drop.*retry 1 of 6.*Overloaded.*429.*529 scripted failure \(retry 5 of 6\)/s);
    expect(sent()).not.toContain("Broken");
  });

  test("a 429 that names no time to retry after, as from a gateway, is retried", async () => {
    const { run } = await scripted([{ status: 429, message: "You have reached your limit" }, DONE], api);
    expect(await run()).toMatchObject({ text: "Done.", shown: expect.stringContaining("(retry 1 of 6)") });
  });
});
