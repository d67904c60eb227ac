import type { Item, Line, Section } from "../../../insights/section.js";
import { blockHref } from "../route.js";
import { useFirst } from "../ui/more.js";
import { useReport } from "./use-report.js";
import type { Session } from "./use-session.js";

const FIRST_ITEMS = 8;
const FIRST_DETAILS = 12;
/** The usage tab has the real chart. */
const SPARKLINE = /^[▁-█]+ /;

export function FindingsTab({ session }: { session: Session }) {
  const { report, notice } = useReport(session);
  if (!report) return notice;
  return (
    <div class="page">
      {report.lacksCallDetails && (
        <p class="card dim">
          This export has no details of its calls, so it cannot show breakages, waste or cost by cause.
        </p>
      )}
      {report.verdict && <p class="card success">{report.verdict}</p>}
      {report.sections.map((section) => (
        <Findings key={section.key} section={section} />
      ))}
    </div>
  );
}

function Findings({ section: { key, title, summary, items } }: { section: Section }) {
  const { shown, more } = useFirst(key, items, FIRST_ITEMS, "finding");
  return (
    <section class="card findings">
      <header>
        <h2>{title}</h2>
        <span class="dim">{summary.replace(SPARKLINE, "")}</span>
      </header>
      <ul>
        {shown.map((item, at) => (
          // The summary's details repeat its lines at length.
          <WithDetails item={item} name={`${key} ${at}`} first={key === "summary" ? 0 : FIRST_DETAILS} />
        ))}
      </ul>
      {more}
    </section>
  );
}

function WithDetails({ item, name, first }: { item: Item; name: string; first: number }) {
  const { shown, more } = useFirst(name, item.details, first, "line");
  return (
    <li data-key={name}>
      <Finding {...item} />
      {shown.length > 0 && (
        <div class="details">
          {shown.map((detail) => (
            <Finding {...detail} />
          ))}
        </div>
      )}
      {more}
    </li>
  );
}

function Finding({ text, label, style, place, source }: Line) {
  return (
    <p class="finding">
      <span class={label === undefined ? style : "labelled"}>
        {label === undefined
          ? text
          : [<span class="dim">{label}</span>, <span class={style}>{text.slice(label.length)}</span>]}
      </span>
      {source && source !== "recorded" && <span class="badge">{source}</span>}
      {place && (
        <a class="turn-link" href={blockHref(place.blockId)}>
          Turn {place.turn}
        </a>
      )}
    </p>
  );
}
