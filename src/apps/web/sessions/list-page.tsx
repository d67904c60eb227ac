import { useEffect } from "preact/hooks";
import { formatCount, plural } from "../../../text/format.js";
import type { Page, SearchResults, SessionList } from "../../view-model/api.js";
import { hrefTo, type Route, setParams, useRoute } from "../route.js";
import { capitalised } from "../ui/format.js";
import { useKeys } from "../ui/hooks.js";
import { Notice, Warnings } from "../ui/notice.js";
import { SearchInput } from "../ui/search-input.js";
import { FilterBar, Indexing } from "./filter-bar.js";
import { filtersIn, useAnswer } from "./filters.js";
import { Hits } from "./hits.js";
import { NoSessions, PageFrame } from "./page-frame.js";
import { moveFocus, SessionRow } from "./session-row.js";

const PAGE_SIZE = 50;
const REFRESH_MS = 4000;

export function ListPage() {
  const { params } = useRoute();
  const { page = "1", q: typed = "", live, errors, branch } = params;
  const q = typed.trim();
  const offset = (Math.max(1, Number.parseInt(page, 10) || 1) - 1) * PAGE_SIZE;
  const paging = { offset: `${offset}`, limit: `${PAGE_SIZE}` };
  const listing = { ...filtersIn(params), live, branch, ...paging };
  const searching = { ...filtersIn(params), q, errors, loose: "true" };
  const list = useAnswer<SessionList>("sessions", listing, { refreshMs: REFRESH_MS });
  const found = useAnswer<SearchResults>("search", q ? { ...searching, ...paging } : undefined, {
    delayMs: 200,
    refreshMs: REFRESH_MS,
  });
  const { value, error, isLoading } = q ? found : list;
  const results = q ? found.value : undefined;

  const isPastEnd = !!value && !isLoading && offset > 0 && value.items.length === 0;
  useEffect(() => {
    if (isPastEnd) setParams({ page: value.total > PAGE_SIZE ? `${Math.ceil(value.total / PAGE_SIZE)}` : "" });
  }, [isPastEnd, offset]);
  useKeys({ j: () => moveFocus(1), k: () => moveFocus(-1) });
  const toggle = (name: string, label: string) => (
    <label class="check">
      <input
        type="checkbox"
        checked={!!params[name]}
        onChange={() => setParams({ [name]: params[name] ? "" : "true", page: "" })}
      />
      {label}
    </label>
  );
  const count = value && `${results?.capped ? "at least " : ""}${plural(value.total, "session")}`;

  return (
    <PageFrame title="Sessions" summary={value && (isLoading ? "Loading…" : count)}>
      <SearchInput
        class="library-search"
        label="Search all sessions"
        placeholder="Search prompts, replies, commands and results"
        text={typed}
        onText={(text) => setParams({ q: text, page: "" })}
        onEnter={(event) => {
          // Or else the key goes on to open the link that gets the focus.
          event.preventDefault();
          moveFocus(1);
        }}
      />
      <FilterBar params={params} facets={list.value?.facets}>
        {q ? toggle("errors", "Failures only") : toggle("live", "Live only")}
      </FilterBar>
      {error && (
        <Notice kind="error" title={q ? "Cannot search" : "Cannot list the sessions"}>
          {error}
        </Notice>
      )}
      {!value && !error && <Indexing title={q ? "Searching…" : "Looking for sessions…"} />}
      {results?.fallback && <p class="callout">{capitalised(results.fallback)}.</p>}
      {results?.capped && (
        <p class="callout">
          These are the sessions with the best {plural(results.hitCount, "hit")}. There are more hits, so add a word or
          a filter to see them.
        </p>
      )}
      {value?.total === 0 && (
        <NoSessions whereWeLooked={list.value?.whereWeLooked} advice="Try other words, or fewer filters." />
      )}
      {!!value?.items.length && (
        <ul class="sessions card">
          {results
            ? results.items.map((group) => (
                <SessionRow key={group.session.logId} session={group.session} hitCount={group.count}>
                  <Hits {...group} searching={searching} />
                </SessionRow>
              ))
            : list.value?.items.map((session) => <SessionRow key={session.logId} session={session} />)}
        </ul>
      )}
      {!!value?.items.length && !isLoading && <Pager page={value} offset={offset} params={params} />}
      <Warnings warnings={list.value?.warnings ?? []} />
    </PageFrame>
  );
}

function Pager({ page, offset, params }: { page: Page<unknown>; offset: number; params: Route["params"] }) {
  if (offset === 0 && page.next === null) return null;
  const link = (to: number, text: string) => <a href={hrefTo({ ...params, page: `${to / PAGE_SIZE + 1}` })}>{text}</a>;
  return (
    <nav class="pager" aria-label="More sessions">
      {offset > 0 && link(offset - PAGE_SIZE, "Previous")}
      <span class="dim">
        {formatCount(offset + 1)} to {formatCount(offset + page.items.length)} of {formatCount(page.total)}
      </span>
      {page.next !== null && link(page.next, "Next")}
    </nav>
  );
}
