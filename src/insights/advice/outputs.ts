// What fills the context: commands that print much, and files that each session reads anew.
import { commandsOf } from "../../shell/commands.js";
import { formatShortCount, plural } from "../../text/format.js";
import { entryOf, groupBy } from "../../text/groups.js";
import { isOutside, relativeTo } from "../../text/paths.js";
import { tokens } from "../section.js";
import type { Advice } from "./advice.js";
import type { AdviceFacts, CallFact } from "./facts.js";
import {
  code,
  inProject,
  instruction,
  instructionsFile,
  MIN_SESSIONS,
  median,
  projectName,
  sessionCount,
} from "./wording.js";

/** What a narrowed command would still print. */
const NEEDED_TOKENS = 1000;
/** A file is read "in every session" from this share of its project's on. */
const MIN_READING_SHARE = 0.3;
const MIN_FILE_TOKENS = 2000;

const ASIDE = /^(?:cd|pwd|echo|printf|true)$/;
/** They print the file that was asked for. */
const READER = /^(?:cat|sed|nl|head|tail|awk|Get-Content)$/;
const HAS_VERBS = /^(?:git|gh|go|npm|pnpm|yarn|bun|cargo|docker|kubectl|mix|dotnet|make|just|mise|gradlew?|mvnw?)$/;
const NARROWER: [RegExp, string][] = [
  [/^git (?:diff|show)$/, "Run it with `--stat` first, and then for the files that matter."],
  [/^gh pr diff$/, "Run it with `--name-only` first, and then read the files that matter."],
  [/^git log$/, "Give it `--oneline -n 20`."],
  [/^(?:rg|grep)$/, "List the files with `-l` first, and then search those that matter."],
  [/^(?:find|ls|tree)$/, "Give it a narrower folder, or pipe it through `head -n 50`."],
];
const IN_GENERAL = "Send its output to a file, and read the end of that or search it.";

/** `git diff`, `npm run test`. Nothing for a script whose output could be from several commands. */
function programOf(script: string): string | undefined {
  const names = commandsOf(script, undefined).flatMap(({ words: [program = "", ...rest], isFilter }) => {
    if (isFilter || ASIDE.test(program)) return [];
    const verbs = HAS_VERBS.test(program) ? rest.slice(0, rest[0] === "run" || program === "gh" ? 2 : 1) : [];
    return [program, ...verbs.filter((verb) => /^[a-z][\w:-]*$/.test(verb))].join(" ");
  });
  return new Set(names).size === 1 && !READER.test(names[0] ?? "") ? names[0] : undefined;
}

export function hugeOutputs(facts: AdviceFacts): Advice[] {
  const programs = new Map<string, string | undefined>();
  const sourceOf = ({ command, tool }: CallFact) => (command === null ? tool : entryOf(programs, command, programOf));
  return [...groupBy(facts.largeOutputs, sourceOf)].flatMap(([source, calls]): Advice | [] => {
    if (!source || sessionCount(calls) < MIN_SESSIONS) return [];
    const usual = tokens(median(calls.map((call) => call.tokens ?? 0)));
    const how = calls[0]?.server
      ? "Ask it for fewer results or fields."
      : (NARROWER.find(([pattern]) => pattern.test(source))?.[1] ?? IN_GENERAL);
    return {
      kind: "huge_output",
      title: `${code(source)} put about ${usual} into the context, ${plural(calls.length, "time")}`,
      fix: instruction(facts, calls, `${code(source)} can print a great deal. ${how}`),
      occasions: calls.map((call) => ({
        ...call,
        text: `${tokens(call.tokens ?? 0)} from ${code(inProject(facts, call, call.command ?? call.tool))}`,
        amount: facts.ledger.claimCarrying({ ...call, tokens: (call.tokens ?? 0) - NEEDED_TOKENS }),
      })),
    };
  });
}

export function rereadFiles(facts: AdviceFacts): Advice[] {
  const { sessions, ledger } = facts;
  const pathOf = ({ session, target }: CallFact) => {
    const { cwd, project } = sessions.get(session) ?? {};
    return relativeTo(cwd, relativeTo(project, target ?? ""));
  };
  const ofProjects = groupBy(sessions.keys(), (session) => projectName(facts, { session }));
  const groups = groupBy(facts.reads, (read) => `${projectName(facts, read)}\n${pathOf(read)}`);
  return [...groups.values()].flatMap((reads): Advice | [] => {
    const first = reads[0] as CallFact;
    const [path, readers] = [pathOf(first), groupBy(reads, ({ session }) => session)];
    const all = ofProjects.get(projectName(facts, first))?.length ?? 0;
    const usual = median(Array.from(readers.values(), (own) => own.reduce((sum, read) => sum + (read.tokens ?? 0), 0)));
    const isOften = readers.size >= Math.max(MIN_SESSIONS, all * MIN_READING_SHARE);
    if (!isOften || usual < MIN_FILE_TOKENS || isOutside(path) || path.endsWith("SKILL.md")) return [];
    const isLoaded = reads.every((read) => path === instructionsFile(facts, read));
    return {
      kind: "reread_file",
      title: `${code(path)} was read in ${readers.size} of ${plural(all, "session")} without being changed, about ${tokens(usual)} each time`,
      fix: instruction(
        facts,
        reads,
        isLoaded
          ? `${code(path)} is already in your context. Do not read it again.`
          : `Reading ${code(path)} takes about ${formatShortCount(usual)} tokens. Search it, and read only the lines that you need.`,
      ),
      occasions: reads.map((read) => ({
        ...read,
        text: `${tokens(read.tokens ?? 0)} of ${code(path)}`,
        amount: ledger.claimCarrying(read),
      })),
    };
  });
}
