// The tools that answer from the index.
import { z } from "zod";
import type { Passage } from "../../../history/recall/passages.js";
import { plural } from "../../../text/format.js";
import { entryOf } from "../../../text/groups.js";
import { truncate } from "../../../text/truncate.js";
import type { Entry } from "./pages.js";
import type { Cleaner } from "./secrets.js";
import { type Call, defineTool, FILE, FILTERS, filtersOf } from "./tool.js";
import { headOf, joined, MAY_BE_OWN, squeezed } from "./wording.js";

const TOKENS_PER_HIT = 200;
const TOKENS_PER_SESSION = 100;
const KINDS: Partial<Record<Passage["kind"], string>> = {
  prompt: "the user's prompt",
  command: "the user's command",
  text: "the agent's reply",
  brief: "a subagent's brief",
  title: "its title",
  tool_call: "call",
};

const scopeOf = ({ asker }: Call) => (asker.project === undefined ? "any project" : "this project");

export const searchTool = defineTool({
  name: "history_search",
  title: "Search earlier sessions",
  description:
    "Search what was said and done in earlier coding-agent sessions: prompts, replies, commands, edits and outputs. " +
    "Use it to learn how something was done, why it was decided, or whether it was tried. Each hit names its session and turn.",
  input: {
    query: z.string().trim().min(1).max(1000).describe('A few telling words, or a "phrase"'),
    only: z.enum(["prompts", "failures"]).optional().describe("Only what the user typed, or only what failed"),
    file: FILE.optional().describe("Only sessions that changed this file"),
    ...FILTERS,
  },
  async answer({ query: words, only, file, ...filters }, call) {
    const range = { offset: call.from, count: Math.ceil(call.maxTokens / TOKENS_PER_HIT) };
    const query = { words, file, prompts: only === "prompts", errors: only === "failures", ...filtersOf(filters) };
    const { passages, mentions, fallback, hasMore, sessions } = await call.recall("search", [
      call.asker,
      { ...query, ...range },
    ]);
    const isNarrowed = [only, file, ...Object.values(filters)].some(Boolean);
    const cleaners = new Map<string, Promise<Cleaner>>();
    const cleanerOf = ({ session, viewPath, hasUnnamedValues }: Passage) =>
      entryOf(cleaners, `${hasUnnamedValues} ${viewPath}`, () =>
        call.secrets.ofIndexed(session, viewPath, mentions.get(session.row), hasUnnamedValues),
      );
    async function* entries() {
      for (const passage of passages) yield passage && hitOf(passage, await cleanerOf(passage), call);
    }
    return {
      // What was searched for instead can be a word from a log, and a near spelling of a secret is the secret.
      lead: fallback && "Nothing has all those words, so these have most of them, or near spellings.",
      none: `Nothing matches in the ${plural(sessions, "session")} of ${scopeOf(call)}. Try fewer or other words${isNarrowed ? ", or no filters" : ""}.`,
      entries: entries(),
      hasMore,
    };
  },
});

function hitOf(passage: Passage, cleaner: Cleaner, { asker }: Call): Entry | undefined {
  const { session, turn, time, kind, tool, isFailure, text, range, found } = passage;
  const [before = "", shown = ""] = cleaner.parts(text, range);
  // A hit inside a secret would confirm a guess at it.
  if (found.length > 0 && !found.some((word) => squeezed(shown).includes(word))) return undefined;
  const opening = tool && truncate(before.split("\n", 1)[0] ?? "", 120);
  const excerpt = `${range[0] > 0 ? "…" : ""}${shown.replace(/\n\s*\n/g, "\n").trim()}${range[1] < text.length ? "…" : ""}`;
  return {
    head: headOf(session, turn, time, `${isFailure ? "failed " : ""}${KINDS[kind] ?? kind.replace("_", " ")}`),
    text: joined(
      asker.project === undefined && session.project && `In ${cleaner.text(session.project)}`,
      tool ? `${cleaner.text(tool)}: ${joined(opening, excerpt)}` : excerpt,
    ),
  };
}

export const sessionsTool = defineTool({
  name: "history_sessions",
  title: "List earlier sessions",
  description: "List coding-agent sessions, the latest first, each with its title, branch and how it ended.",
  input: FILTERS,
  async answer(filters, call) {
    const { asker, from: offset, secrets } = call;
    const query = { ...filtersOf(filters), offset, count: Math.ceil(call.maxTokens / TOKENS_PER_SESSION) };
    const { sessions, matching } = await call.recall("list", [asker, query]);
    async function* entries() {
      for (const { session, turns, mentions, hasUnnamedValues, mayBeAsking } of sessions) {
        const { title, calls, outcome, branches, project } = session;
        // A title of plain words has no mentions, and no secret that is known from elsewhere.
        const cleaner =
          mentions.length > 0
            ? await secrets.ofIndexed(session, session.path, mentions, hasUnnamedValues)
            : secrets.fresh(session);
        const notes = [plural(calls, "call"), outcome, mayBeAsking && MAY_BE_OWN];
        const place = [asker.project === undefined && project, branches?.length && `branch ${branches.at(-1)}`];
        const where = cleaner.text(place.filter(Boolean).join(", "));
        yield {
          head: headOf(session, plural(turns, "turn"), session.end, ...notes),
          text: `${cleaner.excerpt(title)}${where && ` (${where})`}`,
        };
      }
    }
    return {
      lead: `${plural(matching, "session")}, the latest first.`,
      none: `No session of ${scopeOf(call)} matches.`,
      entries: entries(),
      hasMore: offset + sessions.length < matching,
    };
  },
});
