import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { PriceList } from "../../pricing/price-list.js";
import { pageDocument } from "../../share/page-document.js";
import { ExplainedError } from "../../text/explained-error.js";
import type { Status } from "../view-model/api.js";
import type { Catalog } from "./catalog.js";
import { guard, refuse } from "./guard.js";
import type { LiveBoard } from "./live-board.js";
import { choiceOf, filtersOf, limitOf, pagingOf } from "./parameters.js";
import type { OpenSessions } from "./session/open-sessions.js";
import type { Reports } from "./session/reports.js";
import { sessionRoutes } from "./session/routes.js";

const HITS_PER_SESSION = 3;

export interface Services {
  token: string;
  catalog: Catalog;
  board: LiveBoard;
  sessions: OpenSessions;
  reports: Reports;
  prices: PriceList;
}

export function createApp({ token, catalog, board, sessions, reports, prices }: Services): Hono {
  const { policy, opening, closing } = pageDocument("toolreel", "served");
  return new Hono()
    .use(guard(token))
    .get("/", (context) =>
      context.html(opening + closing, 200, { "Content-Security-Policy": `${policy}; frame-ancestors 'none'` }),
    )
    .get("/api/status", (context) => context.json({ indexing: catalog.history.indexing } satisfies Status))
    .get("/api/board", async (context) => context.json(await board.state()))
    .get("/api/sessions", async (context) => {
      const query = context.req.query();
      const wanted = { ...filtersOf(query), liveOnly: query.live === "true", branch: query.branch };
      return context.json(await catalog.list(wanted, pagingOf(query), context.req.raw.signal));
    })
    .get("/api/search", async (context) => {
      const query = context.req.query();
      const words = query.q?.trim() || refuse(400, "q must have the words to find");
      const wanted = {
        ...filtersOf(query),
        errors: query.errors === "true",
        loose: query.loose === "true",
        perSession: limitOf("hits", query.hits ?? `${HITS_PER_SESSION}`),
      };
      const { session: id } = query;
      const path = id
        ? (catalog.lastPathOf(id) ?? (await catalog.locate(id)) ?? refuse(404, `there is no session "${id}"`))
        : undefined;
      return context.json(await catalog.search(words, wanted, { ...pagingOf(query), path }, context.req.raw.signal));
    })
    .get("/api/stats", async (context) => {
      const query = context.req.query();
      const by = choiceOf("by", query.by ?? "day", ["day", "week", "month", "branch", "command", "mcp", "subagent"]);
      return context.json(await catalog.stats(by, filtersOf(query), context.req.raw.signal));
    })
    .get("/api/advice", async (context) =>
      context.json(await catalog.advice(filtersOf(context.req.query()), context.req.raw.signal)),
    )
    .route("/api/sessions", sessionRoutes(catalog, sessions, reports, prices))
    .notFound((context) => context.json({ error: `there is no ${context.req.method} ${context.req.path}` }, 404))
    .onError((error, context) => {
      const status = error instanceof HTTPException ? error.status : error instanceof ExplainedError ? 422 : 500;
      if (context.req.path.startsWith("/api/")) return context.json({ error: error.message }, status);
      return context.text(`toolreel: ${error.message}\n`, status);
    });
}
