// Commands for the user to paste. All that comes from a log is quoted.
import type { Hit } from "../../library/search/search.js";
import type { Session } from "../../library/sessions.js";
import { shellQuote } from "../../text/shell-quote.js";

const RESUME: Partial<Record<NonNullable<Session["agent"]>, string>> = {
  "claude-code": "claude --resume",
  codex: "codex resume",
  gemini: "gemini --resume",
  toolreel: "toolreel run --resume",
};

/** By its id where that is enough to find it, and else by its path. */
export function viewCommand(
  session: Session,
  { source, blockId }: Hit,
  all: Session[],
  roots: string[] | undefined,
): string {
  const id = session.shortId;
  const isInOwnLog = !session.isOrphan && !source.copyOf?.isEarlier && !source.digest.info.parentId;
  const isClear =
    !roots && /^\w[\w-]*$/.test(id) && all.every((other) => other === session || !other.id.startsWith(id));
  const which = isInOwnLog ? (isClear ? id : session.log.path) : source.path;
  return `toolreel view ${shellQuote(which)} --at ${shellQuote(blockId)}`;
}

/** Nothing for a session that its agent can no longer find. */
export function resumeCommand({ agent, id, project, isOrphan, log }: Session): string | undefined {
  const command = agent && RESUME[agent];
  if (!command || isOrphan || log.copyOf || !/^\w[\w-]*$/.test(id)) return undefined;
  const isElsewhere = project && project !== process.cwd() && /^(\/|\w:)/.test(project);
  return `${isElsewhere ? `cd ${shellQuote(project)} && ` : ""}${command} ${id}`;
}
