import type { Companions } from "../../sources/companions.js";
import type { FileChange } from "../../transcript/blocks.js";
import type { FileText } from "../../transcript/facts.js";
import { asFields, asFieldsList, asText } from "../../transcript/values.js";
import { readFields } from "../shared/json-file.js";
import { SNAPSHOTS } from "./folders.js";

/** For `/rewind`, the agent saves each file as a turn's first edit of it found it. */
export class Snapshots {
  /** The copies' names, by the prompt's event and the file. */
  private readonly names = new Map<string, string | undefined>();

  constructor(private readonly companions: Companions) {
    const { snapshots } = readFields(companions, [SNAPSHOTS, "index.json"]);
    for (const { eventId, files } of asFieldsList(snapshots))
      for (const { path, preimage } of asFieldsList(Object.values(asFields(files))))
        this.names.set(`${asText(eventId)} ${asText(path)}`, asText(asFields(preimage).backupFile));
  }

  /** The whole texts that these changes started from. Each is given once, for the first. */
  takeOriginals(promptId: string | undefined, changes: FileChange[] = []): FileText[] | undefined {
    const texts = changes.flatMap(({ path }): FileText[] => {
      const key = `${promptId} ${path}`;
      const name = this.names.get(key);
      this.names.delete(key);
      const text = name && this.companions.readText([SNAPSHOTS, "backups", name]);
      if (text === undefined) return [];
      return [
        { path, text, firstLine: 1, reachesEnd: true, fidelity: text.includes("\ufffd") ? "decoded" : undefined },
      ];
    });
    return texts.length > 0 ? texts : undefined;
  }
}
