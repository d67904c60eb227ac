// What this machine has pushed to one destination. It only saves work: without it, a push compares all rows again.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { keyOf } from "../../sessions/index/keys.js";
import type { SessionRevision } from "../../sessions/tables/sessions.js";
import { isSystemError } from "../../sources/errors.js";
import { cacheFolder } from "../../storage/folders.js";
import { writePrivateFile } from "../../storage/private-file.js";
import type { Destination } from "./destination.js";
import { isTableFile, ownPrefix, TOP } from "./layout.js";

export class Receipts {
  private readonly path: string;
  /** By a hash of the session's key. */
  private revisions = new Map<number, number>();
  private partitions = new Set<string>();

  /** `rowOptions` spells the options that change what a row holds. */
  constructor(
    private readonly destination: Destination,
    private readonly machine: string,
    private readonly rowOptions: string,
  ) {
    const name = createHash("sha256").update(JSON.stringify([TOP, destination.identity, machine]));
    this.path = join(cacheFolder(), "pushes", `${name.digest("hex").slice(0, 32)}.json`);
  }

  /** They count only while the destination still has this machine's files. */
  async load(): Promise<void> {
    try {
      const { revisions, partitions } = JSON.parse(readFileSync(this.path, "utf8"));
      [this.revisions, this.partitions] = [new Map(revisions), new Set(partitions)];
    } catch {
      return;
    }
    // Each look at a bucket is a request that is paid for, and its old months may have been let expire.
    const all = [...this.partitions].sort();
    for (const partition of this.destination.isLocal ? all : all.slice(-1)) {
      const files = await this.destination.list(ownPrefix(partition, this.machine));
      if (files.some(({ name }) => isTableFile(name))) continue;
      [this.revisions, this.partitions] = [new Map(), new Set()];
      return;
    }
  }

  has({ key, revision }: SessionRevision): boolean {
    return this.revisions.get(keyOf(key)) === keyOf(`${revision} ${this.rowOptions}`);
  }

  add(sessions: SessionRevision[], partitions: string[]): void {
    for (const { key, revision } of sessions) this.revisions.set(keyOf(key), keyOf(`${revision} ${this.rowOptions}`));
    for (const partition of partitions) this.partitions.add(partition);
    try {
      writePrivateFile(this.path, JSON.stringify({ revisions: [...this.revisions], partitions: [...this.partitions] }));
    } catch (error) {
      if (!isSystemError(error)) throw error;
    }
  }
}
