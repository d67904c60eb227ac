import { asFields, asFieldsList, asText, type Fields } from "../../../transcript/values.js";
import type { Reader, ReaderContext } from "../../shared/format.js";
import { Writer } from "../../shared/writer.js";
import { HISTORY, ITEM, METADATA, PANEL } from "./files.js";
import { TaskFolder } from "./folder.js";
import { messagesIn } from "./panel.js";
import { type Dialect, Task } from "./task.js";

/** The modules of the formats of a task's two files. */
export function readersOf(dialect: Dialect) {
  return {
    history: { createReader: (context: ReaderContext) => historyReader(context, dialect) },
    panel: { createReader: (context: ReaderContext) => panelReader(context, dialect) },
  };
}

/** Under another name, the file is a copy, and what lies beside it may be of any task. */
function begin(context: ReaderContext, { agent }: Dialect, name: string): [Writer, TaskFolder | undefined] {
  const { companions } = context;
  const folder = companions && `${companions.logName}.json` === name ? TaskFolder.around(companions) : undefined;
  const { parentTaskId, workspace, mode } = asFields(folder?.read(ITEM));
  const [environment] = asFieldsList(asFields(folder?.read(METADATA)).environment_history);
  const writer = new Writer(context);
  const parentId = asText(parentTaskId);
  const subagent = { parentId, subagentType: parentId && asText(mode) };
  writer.session({
    agent,
    id: folder?.id,
    cwd: asText(workspace),
    version: asText(environment?.cline_version),
    ...subagent,
  });
  return [writer, folder];
}

function historyReader(context: ReaderContext, dialect: Dialect): Reader {
  const task = new Task(context, dialect, ...begin(context, dialect, HISTORY));
  return {
    read: (record) => task.write(record),
    pause: () => task.finish(),
    end: () => task.end(),
  };
}

/** Its entries change while they are shown, so it is read once it is whole. */
function panelReader(context: ReaderContext, dialect: Dialect): Reader {
  const [writer, folder] = begin(context, dialect, PANEL);
  const entries: Fields[] = [];
  return {
    read(record) {
      if (record.type === "say" || record.type === "ask") entries.push(record);
      else context.unknown(record.type);
    },
    end() {
      const history = folder?.history() ?? [];
      const task = new Task(context, dialect, writer, folder, entries);
      for (const message of history.length > 0 ? history : messagesIn(entries, context)) task.write(message);
      task.end();
    },
  };
}
