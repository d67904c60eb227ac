import { basename, dirname } from "node:path";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { readFields } from "../shared/json-file.js";
import { isoTime, Writer } from "../shared/writer.js";
import { idInFolder, MAIN, STATE } from "./folders.js";
import { Subagents } from "./subagents.js";
import { Thread } from "./thread.js";

export function createReader(context: ReaderContext): Reader {
  const { companions, alone } = context;
  const agents = companions && basename(dirname(companions.folder)) === "agents" ? companions.above(1) : undefined;
  const agent = companions && agents ? basename(companions.folder) : MAIN;
  const session = agents?.above(1);
  const state = readFields(session, [STATE]);

  const writer = new Writer(context);
  const subagents = new Subagents(context, agent === MAIN && !alone ? agents : undefined);
  const thread = new Thread(context, writer, agent, subagents);
  const id = idInFolder(session?.folder ?? "") ?? idInState(state);
  // Its own title is otherwise the first prompt, or a placeholder.
  const title =
    agent === MAIN && (state.isCustomTitle || state.titleKind === "custom" || state.titleKind === "generated")
      ? asText(state.title)
      : undefined;
  const stateCwd = asText(state.cwd ?? state.workDir);
  writer.session({ agent: "kimi", id, title, cwd: stateCwd });

  function describe({ type, cwd, environmentDisclosure, profileName, created_at, time }: Fields): void {
    if (type === "metadata" || type === "forked") writer.session({ created: isoTime(created_at ?? time) });
    if (type !== "config.update" && type !== "profile.bind") return;
    const subagentType = agent === MAIN ? undefined : asText(profileName);
    writer.session({ cwd: stateCwd ?? asText(cwd ?? asFields(environmentDisclosure).cwd), subagentType });
  }

  return {
    read(record) {
      describe(record);
      thread.read(record);
    },
    pause: () => subagents.readOn(),
    end: () => subagents.end(writer),
  };
}

/** Early versions name it only in the paths of its agents. */
function idInState({ id, agents }: Fields): string | undefined {
  const home = asText(asFields(asFields(agents)[MAIN]).homedir);
  return asText(id) ?? idInFolder(home?.split(/[/\\]/).at(-3) ?? "");
}
