const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/**
 * The stretch of local time that a text names: `2026-03`, `2026-03-15`, `today` or `yesterday`. A moment, such as
 * `7d` for seven days ago or `2026-03-15T10:00`, is a stretch without length.
 */
export function parsePeriod(text: string, now: Date): { start: number; end: number } | undefined {
  const [, count, unit = ""] = /^(\d+(?:\.\d+)?)([mhdw])$/.exec(text) ?? [];
  const moment = count
    ? now.getTime() - Number(count) * (UNIT_MS[unit] ?? 0)
    : /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text) && parsePeriod(text.slice(0, 10), now)
      ? Date.parse(text)
      : Number.NaN;
  if (!Number.isNaN(moment)) return { start: moment, end: moment };

  const days = (year: number, month: number, day: number) => ({
    start: new Date(year, month, day).getTime(),
    end: new Date(year, month, day + 1).getTime(),
  });
  const daysAgo = ["today", "yesterday"].indexOf(text.toLowerCase());
  if (daysAgo >= 0) return days(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);

  const [, year, month, day] = (/^(\d{4})-?(\d\d)(?:-?(\d\d))?$/.exec(text) ?? []).map((part) => part && Number(part));
  if (!year || !month || day === 0 || new Date(year, month - 1, day || 1).getMonth() !== month - 1) return undefined;
  return day
    ? days(year, month - 1, day)
    : { start: new Date(year, month - 1).getTime(), end: new Date(year, month).getTime() };
}

/** A logged time in milliseconds since 1970. Nothing if it is missing or no time. */
export function millisecondsOf(time: string | undefined): number | undefined {
  return (time && Date.parse(time)) || undefined;
}

const two = (number: number) => String(number).padStart(2, "0");

/** `2026-03-15`, in local time. */
export function formatDay(date: Date): string {
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** `5m ago` for the last week, and then the day. */
export function formatWhen(time: number, now: number): string {
  const minutes = Math.floor((now - time) / 60_000);
  if (minutes < -1 || minutes >= 7 * 24 * 60) return formatDay(new Date(time));
  if (minutes < 60) return minutes < 1 ? "just now" : `${minutes}m ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}
