/** `45s`, `1m 28s`, `2h 5m 0s`. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m ${seconds % 60}s`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${Math.round(bytes)} B`;
  if (bytes >= 2 ** 30) return `${(bytes / 2 ** 30).toFixed(1)} GB`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/** `12,345`. Not `toLocaleString`, whose first call loads locale data for several milliseconds. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** `a, b and c`. Not `Intl.ListFormat`, which loads locale data too. */
export function formatList(items: string[]): string {
  return [items.slice(0, -1).join(", "), items.at(-1)].filter(Boolean).join(" and ");
}

/** Small amounts keep more digits, so that they do not look free. */
export function formatDollars(amount: number): string {
  if (amount > 0 && amount < 0.00005) return "<$0.0001";
  const [whole, fraction] = amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2).split(".");
  return `$${formatCount(Number(whole))}.${fraction}`;
}

/** `42%`, from a share of 1. Only nothing is 0%, and only everything 100%. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 - 1e-9 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** Finer than `formatDuration`: `42ms`, `1.3s`, `1m 28s`. */
export function formatElapsed(milliseconds: number): string {
  if (milliseconds < 999.5) return `${Math.round(milliseconds)}ms`;
  return milliseconds < 59_950 ? `${(milliseconds / 1000).toFixed(1)}s` : formatDuration(milliseconds);
}

/** `950`, `12.3k`, `304M`. */
export function formatShortCount(count: number): string {
  const power = [1e9, 1e6, 1e3].findIndex((unit) => count >= unit * 0.9995);
  return power < 0 ? `${count}` : `${(count / 1000 ** (3 - power)).toPrecision(count < 1e12 ? 3 : 5)}${"BMk"[power]}`;
}
