import { safeName } from "../../../render/presenters/table.js";
import { formatCount } from "../../../text/format.js";
import { MAX_LIMIT, type SearchHit, type SearchResults } from "../../view-model/api.js";
import { useKept } from "../place/memory.js";
import { queryOf, type Route, sessionHref } from "../route.js";
import { useAnswer } from "./filters.js";

type HitsProps = SearchResults["items"][number] & { searching: Route["params"] };

/** A session's best hits, and the others on request. */
export function Hits({ session: { logId }, hits, count, searching }: HitsProps) {
  const query = { ...searching, session: logId, hits: `${Math.min(count, MAX_LIMIT)}` };
  const name = `hits ${logId} ${queryOf(searching)}`;
  const [showsAll, setShowsAll] = useKept(name, false);
  const { value, error, isLoading } = useAnswer<SearchResults>("search", showsAll ? query : undefined, {});
  const shown = (showsAll && value?.items[0]?.hits) || hits;
  const most = count > MAX_LIMIT ? `the best ${formatCount(MAX_LIMIT)} of` : "all";
  return (
    <>
      {shown.map((hit) => (
        <Hit key={`${hit.logId} ${hit.blockId} ${hit.kind}`} {...hit} />
      ))}
      {showsAll && (isLoading || error) && (
        <p class={`hit ${error ? "error" : "dim loading"}`}>{error ?? "Loading…"}</p>
      )}
      {count > hits.length && (
        <button type="button" class="more" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll
            ? `These are ${most} ${formatCount(count)} hits. Show fewer`
            : `Show ${most} ${formatCount(count)} hits`}
        </button>
      )}
    </>
  );
}

function Hit({ logId, blockId, kind, tool, shownName, failed, snippet: text, highlights }: SearchHit) {
  const speaker = tool ? safeName(shownName ?? tool) : kind === "text" ? "reply" : kind.replace("_", " ");
  const pieces = new Set(highlights.map(([start, end]) => text.slice(start, end)));
  return (
    <a class="hit" href={sessionHref(logId, blockId, [...pieces].join("\n"))}>
      <span class={failed ? "error" : "dim"}>{speaker}</span>
      <span>
        {highlights.map(([start, end], at) => [
          text.slice(highlights[at - 1]?.[1] ?? 0, start),
          <mark>{text.slice(start, end)}</mark>,
        ])}
        {text.slice(highlights.at(-1)?.[1] ?? 0)}
      </span>
    </a>
  );
}
