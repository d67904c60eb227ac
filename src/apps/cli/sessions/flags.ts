import { homedir } from "node:os";
import { type Command, InvalidArgumentError } from "commander";
import { agentIds, agentNamed } from "../../../agents/registry.js";
import type { Filters } from "../../../sessions/filters.js";
import { parsePeriod } from "../../../text/dates.js";
import { rootOption } from "../arguments.js";

export const GROUPINGS = [
  "day",
  "week",
  "month",
  "project",
  "model",
  "agent",
  "session",
  "tool",
  "branch",
  "command",
  "mcp",
  "subagent",
  "machine",
] as const;

export interface FilterFlags extends Pick<Filters, "project" | "agent" | "model"> {
  since?: string;
  until?: string;
  timezone?: string;
  root?: string[];
  json?: boolean;
}

export interface ListFlags extends FilterFlags {
  limit?: number;
  all?: boolean;
}

export interface SearchFlags extends ListFlags {
  tool?: string[];
  errors?: boolean;
  file?: string;
  regex?: boolean;
  prompts?: boolean;
  exact?: boolean;
  loose?: boolean;
}

export interface StatsFlags extends FilterFlags {
  by?: (typeof GROUPINGS)[number];
  csv?: boolean;
  from?: string;
  updatePrices?: boolean;
}

export interface AdviseFlags extends FilterFlags {
  allProjects?: boolean;
  all?: boolean;
}

export interface ArchiveFlags extends FilterFlags {
  extract?: string;
  quiet?: boolean;
}

export function addFilterFlags(command: Command): Command {
  return command
    .option("--project <dir>", "only sessions in this folder, or with this in their folder's path")
    .option("--agent <name>", `only this agent's: ${agentIds().join(", ")}`, parseAgent)
    .option("--model <name>", "only models with this in their name")
    .option("--since <when>", "from 7d, 12h, yesterday, today, 2026-03 or 2026-03-15", checkPeriod)
    .option("--until <when>", "up to and including that", checkPeriod)
    .option("--timezone <zone>", "where days begin, such as UTC or Asia/Tokyo (default: here)", checkZone)
    .addOption(rootOption());
}

/** Also makes `--timezone` this process's own, so that all dates follow it. */
export function filtersOf({ project, agent, model, since, until, timezone }: FilterFlags): Filters {
  if (timezone) process.env.TZ = timezone;
  const now = new Date();
  return {
    // `stats` shows folders so, and a shell leaves the tilde in `--project=~/app`.
    project: project?.replace(/^~(?=\/|$)/, () => homedir()),
    agent,
    model,
    since: parsePeriod(since ?? "", now)?.start,
    until: parsePeriod(until ?? "", now)?.end,
  };
}

function parseAgent(text: string): Filters["agent"] {
  const agent = agentNamed(text)?.id;
  if (!agent) throw new InvalidArgumentError(`Choose from ${agentIds().join(", ")}.`);
  return agent;
}

function checkPeriod(text: string): string {
  if (parsePeriod(text, new Date())) return text;
  throw new InvalidArgumentError(
    "Give a time ago (30m, 12h, 7d, 2w), today, yesterday, or a date: 2026-03, 2026-03-15, 2026-03-15T09:00.",
  );
}

function checkZone(timeZone: string): string {
  try {
    const { timeZone: known } = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions();
    if (/^[A-Z]/.test(known)) return known;
  } catch {
    // Refused below, as is a bare offset, which `TZ` would read with the opposite sign.
  }
  throw new InvalidArgumentError("Give a time zone's name, such as UTC or Europe/Paris.");
}
