import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { causeOf, isSystemError } from "../../sources/errors.js";
import { Sqlite, sqliteCode, withLock } from "../../sources/sqlite.js";
import { dataFolder } from "../../storage/folders.js";
import { OtlpError } from "./settings.js";
import type { Counts } from "./span.js";

const VERSION = 1;

/** `request` is 0 once the collector has answered. Before that, it is the number of the request that had the row. */
const SCHEMA = `
  BEGIN;
  CREATE TABLE sent (
    id INTEGER, request INTEGER, start INTEGER, duration INTEGER, is_open INTEGER,
    input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER,
    PRIMARY KEY (id, request)
  ) WITHOUT ROWID;
  CREATE INDEX unconfirmed ON sent (request) WHERE request > 0;
  PRAGMA user_version = ${VERSION};
  COMMIT`;
const INSERT = `INSERT OR REPLACE INTO sent
  SELECT value->>0, ?, value->>1, value->>2, value->>3, value->>4, value->>5, value->>6, value->>7 FROM json_each(?)`;
const SELECT = `SELECT
  json_group_array(json_array(key, request, start, duration, is_open, input, output, cache_read, cache_write))
  FROM json_each(?) CROSS JOIN sent ON sent.id = CAST(value AS INTEGER) WHERE request = 0 OR ?`;
type Row = [position: number, request: number, start: number, duration: number, isOpen: 0 | 1, ...(number | null)[]];

/** What a place has of a span, of a response in any span, or of the tokens of a log. */
export interface Mark {
  /** Eight bytes, in hexadecimal. */
  id: string;
  start: number;
  end: number;
  isOpen?: boolean;
  /** The tokens that the place has for it. */
  counts?: Counts;
  /** It went out, and no answer came. */
  isUnconfirmed?: boolean;
}

/** SQLite's integers have 64 bits and JavaScript's do not, so they go as text. */
const integerOf = (id: string) => String(BigInt.asIntN(64, BigInt(`0x${id}`)));

/** What this machine has sent to one place: a row for each span, response and log, with no text in it. */
export class SentRecord {
  private readonly database: Sqlite;

  constructor(private readonly path = ":memory:") {
    this.database = new Sqlite(path);
    try {
      const version = this.database.value<number>("PRAGMA user_version") ?? 0;
      if (version > VERSION) throw new OtlpError(`${path} is from a newer toolreel, so update this one`);
      if (version === 0) this.database.exec(SCHEMA);
    } catch (error) {
      this.database.close();
      throw error;
    }
  }

  /** The latest mark of each of these that has one. */
  find(ids: string[], withUnconfirmed: boolean): Map<string, Mark> {
    const list = JSON.stringify(ids.map(integerOf));
    const found = this.explaining(() => this.database.value<string>(SELECT, list, Number(withUnconfirmed)));
    const rows = (JSON.parse(found ?? "[]") as Row[]).sort((a, b) => a[1] - b[1]);
    return new Map(
      rows.map(([position, request, start, duration, isOpen, ...numbers]) => {
        const id = ids[position] as string;
        const [input, output, cacheRead, cacheWrite] = numbers.map((count) => count ?? undefined);
        const counts = output === undefined ? undefined : { input, output, cacheRead, cacheWrite };
        return [id, { id, start, end: start + duration, isOpen: isOpen === 1, counts, isUnconfirmed: request > 0 }];
      }),
    );
  }

  /** Before a request goes out, as a collector keeps its spans even if we are killed. Returns the request's number. */
  begin(marks: Mark[]): number {
    return this.explaining(() => {
      const request = (this.database.value<number>("SELECT max(request) FROM sent WHERE request > 0") ?? 0) + 1;
      const rows = marks.map(({ id, start, end, isOpen, counts: { input, output, cacheRead, cacheWrite } = {} }) => {
        return [integerOf(id), start, end - start, isOpen ? 1 : 0, input, output, cacheRead, cacheWrite];
      });
      this.database.run(INSERT, request, JSON.stringify(rows));
      return request;
    });
  }

  confirm(request: number): void {
    const ids = `SELECT id FROM sent WHERE request > 0 AND request = ${request}`;
    this.explaining(() =>
      this.database.exec(`
        BEGIN;
        DELETE FROM sent WHERE id IN (${ids}) AND request <> ${request};
        UPDATE sent SET request = 0 WHERE request > 0 AND request = ${request};
        COMMIT`),
    );
  }

  withdraw(request: number): void {
    this.explaining(() => this.database.run("DELETE FROM sent WHERE request > 0 AND request = ?", request));
  }

  close(): void {
    this.database.close();
  }

  private explaining<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw explained(error, this.path);
    }
  }
}

function explained(error: unknown, path: string): unknown {
  const code = sqliteCode(error);
  if (code === "CORRUPT" || code === "NOTADB") {
    return new OtlpError(`${path}, the record of what was sent, is damaged. Without it, everything is sent again`);
  }
  if (!code && !isSystemError(error)) return error;
  return new OtlpError(`cannot keep a record of what was sent in ${path}: ${causeOf(error as Error)}`);
}

/** Works with a place's record, once no other process does. */
export async function withSentRecord<T>(
  place: string,
  note: (message: string) => void,
  work: (record: SentRecord) => Promise<T>,
): Promise<T> {
  const path = join(dataFolder(), "otlp", `${place}.sqlite`);
  const using = (record: SentRecord) => work(record).finally(() => record.close());
  const lock = `${path}.lock`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // SQLite would make them readable by all.
    for (const file of [lock, path]) closeSync(openSync(file, "a", 0o600));
  } catch (error) {
    if (existsSync(path) || !isSystemError(error)) throw explained(error, path);
    // A container with a read-only home can still send.
    note(`cannot write ${path} (${causeOf(error)}), so the next export will send these spans again`);
    return using(new SentRecord());
  }

  let hasWaited = false;
  const onWait = () => {
    if (!hasWaited) note("waiting for another export to the same place");
    hasWaited = true;
  };
  return withLock(lock, onWait, async () => {
    let record: SentRecord;
    try {
      record = new SentRecord(path);
    } catch (error) {
      throw explained(error, path);
    }
    return using(record);
  });
}
