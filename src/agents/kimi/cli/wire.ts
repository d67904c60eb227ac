import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import type { Companions } from "../../../sources/companions.js";
import { asFieldsList, asText } from "../../../transcript/values.js";
import type { Reader, ReaderContext } from "../../shared/format.js";
import { readFields } from "../../shared/json-file.js";
import { Writer } from "../../shared/writer.js";
import { STATE, WORK_DIRS } from "../folders.js";
import { CliThread } from "./thread.js";

export function createReader(context: ReaderContext): Reader {
  const writer = new Writer(context);
  const thread = new CliThread(context, writer);
  writer.session({ agent: "kimi", ...describe(context.companions) });
  return { read: (record) => thread.read(record), pause: () => thread.pause(), end: () => thread.end() };
}

/** A session lies in `sessions/<MD5 of its folder>/<id>/`. */
function describe(companions: Companions | undefined) {
  const hash = companions && /(?:^|_)([\da-f]{32})$/.exec(basename(dirname(companions.folder)))?.[1];
  if (!companions || !hash) return {};
  const { custom_title } = readFields(companions, [STATE]);
  const { work_dirs } = readFields(companions.above(3), [WORK_DIRS]);
  const cwd = asFieldsList(work_dirs)
    .flatMap(({ path }) => asText(path) ?? [])
    .find((path) => createHash("md5").update(path).digest("hex") === hash);
  return { id: basename(companions.folder), title: asText(custom_title), cwd };
}
