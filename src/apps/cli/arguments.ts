import { InvalidArgumentError, Option } from "commander";

export const SESSION_HELP =
  "a path, - for standard input, an id or its prefix, a commit, or latest (default: this project's newest)";

export const rootOption = () =>
  new Option("--root <dir>", "look for sessions here, not in the agents' folders (repeatable)").argParser(collect);

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number, 1 or more.");
}

export function parseDollars(text: string): number {
  const dollars = Number(text.replace(/^\$/, ""));
  if (dollars > 0 && Number.isFinite(dollars)) return dollars;
  throw new InvalidArgumentError("Give an amount in US dollars, such as 0.50.");
}

export function parseSeconds(text: string): number {
  if (/^\d{1,9}(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds, such as 30.");
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a port from 0 to 65535.");
}

export interface TurnRange {
  first: number;
  last: number;
}

export function parseTurns(text: string): TurnRange[] {
  return text.split(",").map((range) => {
    const [matched, from, dash, to] = /^(\d*)(-?)(\d*)$/.exec(range.trim()) ?? [];
    const first = Number(from || 1);
    const last = dash ? Number(to || Number.POSITIVE_INFINITY) : first;
    if (!matched || matched === "-" || first < 1 || last < first) {
      throw new InvalidArgumentError("Give a turn or a range, counted from 1: 4, 3-7, 3- or 1,5-6.");
    }
    return { first, last };
  });
}
