import { type Context, Hono } from "hono";
import { logAt } from "../../../agents/reading/address.js";
import type { PriceList } from "../../../pricing/price-list.js";
import { blockRecord } from "../../../render/block-record.js";
import { presentedOf } from "../../../render/presenters/presented.js";
import { stringify } from "../../../text/json.js";
import type { Block } from "../../../transcript/blocks.js";
import { MAX_LIMIT } from "../../view-model/api.js";
import type { Catalog } from "../catalog.js";
import { refuse } from "../guard.js";
import { pageOf, pagingOf, wholeNumber } from "../parameters.js";
import { blameChanged } from "./blame.js";
import type { OpenSession } from "./open-session.js";
import type { OpenSessions } from "./open-sessions.js";
import type { Reports } from "./reports.js";
import { updateEvents } from "./updates.js";

const recordOf = (block: Block) => ({ ...blockRecord(block), presented: presentedOf(block) });

/** All that is under `/api/sessions/ID`. */
export function sessionRoutes(catalog: Catalog, sessions: OpenSessions, reports: Reports, prices: PriceList): Hono {
  async function pathFor({ req }: Context): Promise<string> {
    const id = req.param("id") ?? "";
    const known = catalog.lastPathOf(id);
    // What was read of a log that has since been deleted stays for those who are looking at it.
    const path = known && (sessions.isInUse(known) || logAt(known)?.state()) ? known : await catalog.locate(id);
    return path ?? refuse(404, known ? "this session's log is gone" : `there is no session "${id}"`);
  }

  async function answer(context: Context, work: (session: OpenSession) => unknown, { waits = true } = {}) {
    const { session, release } = sessions.lease(await pathFor(context));
    try {
      if (waits) await session.loaded(context.req.raw.signal);
      const { error } = session.state;
      if (error && session.store.count === 0) refuse(422, error);
      // A log's inputs can be nested too deeply for `JSON.stringify`.
      return context.body(stringify(await work(session)), 200, { "Content-Type": "application/json" });
    } finally {
      release();
    }
  }

  return new Hono()
    .get("/:id", (context) =>
      answer(context, ({ state, store }) => ({
        ...state,
        blocks: store.count,
        turns: store.turns.length,
        ...store.totals,
      })),
    )
    .get("/:id/blocks", (context) => {
      const blockId = context.req.query("id");
      if (blockId) {
        return answer(context, async (session) => {
          const index = await session.find(blockId);
          return { items: index === undefined ? [] : [recordOf(session.store.block(index))] };
        });
      }
      const indices = context.req.query("indices")?.split(",");
      if (!indices) {
        const paging = pagingOf(context.req.query());
        return answer(context, ({ store }) => pageOf(store.count, paging, (index) => recordOf(store.block(index))));
      }
      if (indices.length > MAX_LIMIT) refuse(400, `indices may name at most ${MAX_LIMIT} blocks`);
      const wanted = [...new Set(indices)].map((index) => wholeNumber("each of indices", index));
      const pick = ({ store }: OpenSession) => ({
        items: wanted.filter((index) => store.summary(index)).map((index) => recordOf(store.block(index))),
      });
      return answer(context, pick, { waits: false });
    })
    .get("/:id/search", (context) => {
      const text = context.req.query("q") || refuse(400, "q must have the text to find");
      return answer(context, async ({ store }) =>
        (await import("./search.js")).searchBlocks(store, text, context.req.raw.signal),
      );
    })
    .get("/:id/report", (context) => answer(context, (session) => reports.of(session)))
    .get("/:id/blame", (context) => {
      const name = context.req.query("file") || refuse(400, "file must be the path of one of the report's files");
      return answer(context, async (session) => {
        const changed = { name, report: await reports.of(session), folder: session.store.session.cwd };
        return blameChanged(catalog, changed, context.req.raw.signal);
      });
    })
    .get("/:id/story", async (context) => {
      const { block, time = "" } = context.req.query();
      const blockId = block || refuse(400, "block must be the id of a call");
      const edit = { viewPath: await pathFor(context), blockId, time: Date.parse(time) };
      const story = await reports.storyOf(edit, context.req.raw.signal);
      return context.json(story ?? refuse(404, `this session has no finished call "${blockId}"`));
    })
    .get("/:id/events", async (context) => {
      const { req } = context;
      const { session, release } = sessions.lease(await pathFor(context));
      const left = new AbortController();
      left.signal.addEventListener("abort", release);
      // Hono answers HEAD with this handler, and drops the body unread.
      if (req.raw.signal.aborted || req.method === "HEAD") left.abort();
      req.raw.signal.addEventListener("abort", () => left.abort());

      const events = updateEvents(
        session,
        prices,
        req.header("Last-Event-ID") ?? req.query("after") ?? "",
        left.signal,
      );
      const pull = async (stream: ReadableStreamDefaultController<Uint8Array>) => {
        const { value } = await events.next();
        if (value) stream.enqueue(Buffer.from(value));
      };
      const body = new ReadableStream({ pull, cancel: () => left.abort() }, { highWaterMark: 0 });
      return context.body(body, 200, { "Content-Type": "text/event-stream", "Transfer-Encoding": "chunked" });
    });
}
