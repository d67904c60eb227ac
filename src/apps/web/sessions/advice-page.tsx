import { ESTIMATE_NOTE } from "../../../insights/advice/wording.js";
import { describeCost } from "../../../pricing/bill.js";
import { formatDay } from "../../../text/dates.js";
import { plural } from "../../../text/format.js";
import type { AdviceList, ListedAdvice } from "../../view-model/api.js";
import { useKept } from "../place/memory.js";
import { sessionHref, useRoute } from "../route.js";
import { costOf } from "../ui/format.js";
import { useKeys } from "../ui/hooks.js";
import { Notice } from "../ui/notice.js";
import { useCopy } from "../ui/use-copy.js";
import { FilterBar, Indexing } from "./filter-bar.js";
import { filtersIn, useAnswer, useFacets } from "./filters.js";
import { NoSessions, PageFrame } from "./page-frame.js";
import { moveFocus } from "./session-row.js";

const REFRESH_MS = 10_000;

export function AdvicePage() {
  const { params } = useRoute();
  const { facets, whereWeLooked } = useFacets() ?? {};
  const { value, error, isLoading } = useAnswer<AdviceList>("advice", filtersIn(params), { refreshMs: REFRESH_MS });
  useKeys({ j: () => moveFocus(1), k: () => moveFocus(-1) });
  const summary = value && `${plural(value.sessions, "session")}: ${describeCost(costOf(value.totals))}`;
  return (
    <PageFrame title="Advice" summary={value && isLoading ? "Loading…" : summary}>
      <FilterBar params={params} facets={facets} />
      {error && (
        <Notice kind="error" title="Cannot advise">
          {error}
        </Notice>
      )}
      {!value && !error && <Indexing title="Looking for patterns…" />}
      {value?.sessions === 0 && <NoSessions whereWeLooked={whereWeLooked} advice="Try fewer filters." />}
      {!!value?.sessions && <AllAdvice {...value} />}
    </PageFrame>
  );
}

function AllAdvice({ items }: AdviceList) {
  const [showsAll, setShowsAll] = useKept("all", false);
  const shown = items.filter(({ minor }) => showsAll || !minor);
  return (
    <>
      {shown.length === 0 && (
        <Notice kind="empty" title="Nothing stands out">
          No change would have saved much in these sessions.
        </Notice>
      )}
      {shown.map((advice) => (
        <AdviceCard key={advice.title} {...advice} />
      ))}
      {shown.length < items.length && (
        <button type="button" class="more" onClick={() => setShowsAll(true)}>
          Show {items.length - shown.length} more that would save less
        </button>
      )}
      {shown.length > 0 && <p class="dim">{ESTIMATE_NOTE}</p>}
    </>
  );
}

function AdviceCard({ kind, title, figures, fix, examples }: ListedAdvice) {
  const { copy, copyStatus } = useCopy("Fix", "Select the text to copy it.");
  const [where = "", ...lines] = fix.split("\n");
  const text = lines.join("\n");
  return (
    <section class="card advice" data-key={`${kind} ${fix}`}>
      <header>
        <h2>
          <WithCode text={title} />
        </h2>
        <span class="dim">{figures}</span>
      </header>
      <p class="fix-head">
        <span>
          <WithCode text={where} />
        </span>
        <span class="dim" role="status">
          {copyStatus}
        </span>
        <button type="button" onClick={() => copy(text)}>
          Copy
        </button>
      </p>
      <pre>{text}</pre>
      <ul class="sessions" aria-label="Examples">
        {examples.map(({ logId, blockId, time, text, title }) => (
          <li key={`${logId} ${blockId}`}>
            <a class="example" href={sessionHref(logId, blockId)}>
              <span>
                <WithCode text={text} />
              </span>
              <span class="origin dim">
                <time dateTime={time}>{formatDay(new Date(time))}</time> · {title || "Untitled session"}
              </span>
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Advice has what it quotes from a log in backticks, and no other markup. */
function WithCode({ text }: { text: string }) {
  return <>{text.split("`").map((part, at) => (at % 2 === 1 ? <code>{part}</code> : part))}</>;
}
