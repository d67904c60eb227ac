import { useLoaded } from "../ui/hooks.js";
import { Notice } from "../ui/notice.js";
import type { Session } from "./use-session.js";

const REFRESH_MS = 5000;

/** The report, and what to show while there is none. */
export function useReport({ source, outline, reports }: Session) {
  const refreshMs = outline.state?.phase === "live" ? REFRESH_MS : undefined;
  const { value: report, error } = useLoaded("", source.report, { refreshMs, cache: reports });
  const notice = error ? (
    <Notice kind="error" title="Cannot analyse this session">
      {error}
    </Notice>
  ) : (
    <Notice kind="loading" title="Analysing…" />
  );
  return { report, notice };
}
