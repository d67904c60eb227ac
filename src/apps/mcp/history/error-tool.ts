import { z } from "zod";
import { type ErrorPattern, lineWith } from "../../../history/recall/error-pattern.js";
import type { Repair } from "../../../history/recall/repairs.js";
import { plural } from "../../../text/format.js";
import { sanitize } from "../../../text/sanitize.js";
import { truncate } from "../../../text/truncate.js";
import type { ToolCallBlock } from "../../../transcript/blocks.js";
import type { Cleaner } from "./secrets.js";
import { defineTool } from "./tool.js";
import { callText, folderOf, headOf, joined, MAY_BE_OWN, squeezed } from "./wording.js";

/** Among this many logs, the failures that were mended come first. */
const BATCH = 8;
const ERROR_LINES = 3;
const PASSES = {
  same: "passed again",
  narrower: "only a narrower run passed",
  alike: "a similar call worked",
  gone: "the error went away, but no later run is known to have passed",
};

const LAST_STEPS = { same: "Passed", narrower: "Passed", alike: "Worked", gone: "Ran again" };

export const errorTool = defineTool({
  name: "history_error",
  title: "Has this error happened before?",
  description:
    "Find out whether an error has happened before, and what fixed it: the edits and commands between that failure and " +
    "the next pass. Use it when a build, a test or a command fails. Paths, line numbers and ids may differ.",
  input: {
    error: z.string().trim().min(1).max(100_000).describe("The line or lines that say what went wrong, as printed"),
  },
  async answer({ error }, { asker, recall, secrets, from }) {
    const { pattern, logs } = await recall("failures", [asker, error]);
    async function* entries() {
      let position = 0;
      for (let start = 0; pattern && start < logs.length; start += BATCH) {
        const found = [];
        for (const { blockIds, ...place } of logs.slice(start, start + BATCH))
          for (const repair of (await recall("repairs", [place.log, place.session.cwd, blockIds])).reverse())
            found.push({ ...place, repair });
        const rank = ({ pass }: Repair) => (pass ? Object.keys(PASSES).indexOf(pass.is) : Number.MAX_SAFE_INTEGER);
        for (const { session, log, mayBeAsking, repair } of found.sort((a, b) => rank(a.repair) - rank(b.repair))) {
          if (position++ < from) continue;
          const { failure, repeats, pass } = repair;
          const cleaner = await secrets.of(session, log);
          const end = pass ? `${PASSES[pass.is]} in turn ${pass.call.turn}` : "the log shows no later pass";
          const text = repairText(repair, pattern, cleaner, folderOf(session, cleaner));
          const times = repeats > 0 ? `failed ${repeats + 1} times` : "failed";
          yield text
            ? {
                head: headOf(session, failure.turn, failure.time, `${times}, and ${end}`, mayBeAsking && MAY_BE_OWN),
                text,
              }
            : undefined;
        }
      }
    }
    const sessions = plural(new Set(logs.map(({ session }) => session.row)).size, "session");
    return {
      lead: pattern?.isSimilar
        ? `That very error was in no other session. The same message about other names is in ${sessions}.`
        : `It was found in ${sessions}. What came before a pass is not proved to have caused it.`,
      none: "No earlier failure has that error. history_search also finds it where no call failed, as in a prompt.",
      entries: entries(),
    };
  },
});

/** Nothing if the error's words were a secret's. */
function repairText(repair: Repair, pattern: ErrorPattern, cleaner: Cleaner, folder: string | undefined) {
  const { steps, omittedSteps, repeats, lastFailure, pass, reply } = repair;
  const failure = cleaner.block(repair.failure);
  const lines = sanitize(failure.output ?? failure.result ?? "").split("\n");
  const at = lineWith(pattern, lines);
  if (at < 0) return undefined;
  const told = (call: ToolCallBlock, length: number) => callText(cleaner.block(call), folder, length);
  const [tried, since] = [
    steps.filter(({ index }) => index < lastFailure),
    steps.filter(({ index }) => index > lastFailure),
  ];
  const nothing = pass?.is === "same" && steps.length === 0 && "The log shows no edit or command in between.";
  return joined(
    `Failed: ${callText({ ...failure, changes: undefined }, folder, 300)}`,
    ...lines.slice(at, at + ERROR_LINES).map((line) => line.trim() && truncate(line, 240)),
    pass && omittedSteps > 0 && `[${plural(omittedSteps, "earlier step")} left out]`,
    tried.length > 0 && "Tried, and the error came again:",
    ...tried.map((step) => told(step, 150)),
    since.length > 0 && (pass ? `Then${repeats > 0 ? ", after its last failure" : ""}:` : "Tried next:"),
    ...since.map((step) => told(step, pass ? 500 : 200)),
    nothing,
    pass && `${LAST_STEPS[pass.is]}: ${told(pass.call, 300)}`,
    reply && `Agent, next: ${truncate(squeezed(cleaner.block(reply).text), 240)}`,
  );
}
