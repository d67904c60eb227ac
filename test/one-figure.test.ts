import { expect, test } from "vitest";
import { readTranscript } from "../src/agents/reading/read-transcript.js";
import { Spending } from "../src/apps/tui/viewer/spending.js";
import { embeddedSource } from "../src/apps/web/session/embedded-source.js";
import { Outline } from "../src/apps/web/session/outline.js";
import { analyserOf } from "../src/history/examine.js";
import { describeReport } from "../src/insights/wording.js";
import { loadPrices } from "../src/pricing/overrides.js";
import { htmlText } from "../src/share/html.js";
import { parseLines, toolreel } from "./support/cli.js";
import { CORPUS, needCorpus } from "./support/needs.js";
import { serve, subscribe } from "./support/serve.js";
import { viewerOn } from "./support/viewer.js";

const ROOT = process.env.TOOLREEL_FIGURES_ROOT ?? CORPUS;
const json = (...args) => parseLines(toolreel([...args, "--root", ROOT, "--json"]).stdout);
const figures = (title, calls, failures, cost) => ({ title, calls, failures, cost: (cost + 1e-7).toFixed(4) });

function onPage(updates) {
  const outline = new Outline();
  for (const update of updates) outline.apply(update);
  const { calls, failures, bill } = outline.totals();
  return figures(outline.state.title, calls, failures, bill.cost);
}

test("every session of the corpus has one title, count of calls and failures, cost and time", async (context) => {
  needCorpus(context);
  const sessions = json("list").filter(({ orphan }) => !orphan);
  const spent = new Map(json("stats", "--by", "session")[0].rows.map((row) => [row.key, row]));
  const server = await serve(["--root", ROOT]);
  const served = new Map((await server.get("sessions?limit=1000")).items.map((item) => [item.id, item]));
  const prices = loadPrices();
  expect(sessions.length).toBeGreaterThan(70);

  for (const { path, ...listed } of sessions) {
    const { id, title, costUsd, responses } = listed;
    expect(served.get(id), path).toMatchObject(listed);
    if (responses > 0) expect(spent.get(id), path).toMatchObject({ title, costUsd });

    // A fork's log also holds the history that it copied, which the list names apart.
    const whole = listed.withCopied ?? listed;
    const wanted = figures(title, whole.calls, whole.errors, whole.costUsd);
    const { store } = await viewerOn(path);
    store.end();
    const events = await subscribe({ ...server, id: served.get(id).logId });
    const updates = await events.until(({ phase }) => phase !== "loading");
    await events.close();
    const html = [...htmlText(await readTranscript(path, { contents: true }))].join("");
    const exported = JSON.parse(/id="session">(.*?)<\/script>/s.exec(html)[1]);
    const inExport = [];
    embeddedSource(exported).watch({ update: (update) => inExport.push(update) });
    expect
      .soft(
        {
          viewer: figures(
            store.title,
            store.totals.calls,
            store.totals.failures,
            new Spending(store.responses, prices).cost,
          ),
          page: onPage(updates),
          export: onPage(inExport),
        },
        path,
      )
      .toEqual({ viewer: wanted, page: wanted, export: wanted });

    const timeOf = ({ sections }) => sections.find(({ key }) => key === "time")?.summary;
    const explained = (await analyserOf(path)).report(prices);
    expect.soft(timeOf(exported.report), path).toEqual(timeOf({ sections: describeReport(explained) }));
  }
  const failures = json("stats", "--by", "tool")[0].rows.reduce((sum, row) => sum + row.failures, 0);
  expect(failures).toBe(json("list").reduce((sum, { errors }) => sum + errors, 0));
}, 600_000);
