import type { ComponentChildren } from "preact";
import { formatBytes } from "../../../text/format.js";
import type { SessionList, Status } from "../../view-model/api.js";
import { getJson } from "../client.js";
import { hrefTo, type Route, setParams } from "../route.js";
import { useLoaded } from "../ui/hooks.js";
import { Notice } from "../ui/notice.js";
import { filtersIn } from "./filters.js";

const PERIODS = { today: "Today", "7d": "Last 7 days", "30d": "Last 30 days", "90d": "Last 90 days" };

interface FilterBarProps {
  params: Route["params"];
  facets: SessionList["facets"] | undefined;
  children?: ComponentChildren;
}

export function FilterBar({ params, facets, children }: FilterBarProps) {
  const named = (names: string[] = []) => Object.fromEntries(names.map((name) => [name, name]));
  const choice = (name: string, label: string, any: string, options: Record<string, string>) => {
    const value = params[name] ?? "";
    // A chart's link sets both ends of the period.
    const until = name === "since" && params.until !== params.since && params.until;
    const all = Object.entries({
      "": any,
      [value]: value || any,
      ...options,
      ...(until && { [value]: `${value} to ${until}`.trim() }),
    });
    return (
      <select
        aria-label={label}
        value={value}
        onChange={(event) =>
          setParams({ [name]: event.currentTarget.value, page: "", ...(name === "since" && { until: "" }) })
        }
      >
        {all.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    );
  };
  return (
    <div class="filters">
      {choice("project", "Project", "All projects", named(facets?.projects))}
      {choice("agent", "Agent", "All agents", named(facets?.agents))}
      {choice("model", "Model", "All models", named(facets?.models))}
      {choice("since", "Period", "Any time", PERIODS)}
      {children}
      {Object.values(filtersIn(params)).some(Boolean) && (
        <a href={hrefTo({ ...params, ...filtersIn({}), page: "" })}>Clear filters</a>
      )}
    </div>
  );
}

/** The first look at a large library takes a while, so this says how far it has come. */
export function Indexing({ title }: { title: string }) {
  const status = useLoaded("", (signal) => getJson<Status>("status", {}, signal), { delayMs: 300, refreshMs: 300 });
  const indexing = status.value?.indexing;
  return (
    <Notice kind="loading" title={title}>
      {indexing && `Indexing: ${formatBytes(indexing.doneBytes)} of ${formatBytes(indexing.totalBytes)}`}
    </Notice>
  );
}
