import { hash } from "node:crypto";
import { type Fields, isFields } from "../../transcript/values.js";

/** A shorter value is not worth a record of its own. */
const MIN_PART_LENGTH = 200;
const MAX_REMEMBERED = 30_000;

/** Forgets what has long gone unused, so that memory stays flat. What is forgotten is only stored again. */
class Recent<V> {
  private young = new Map<string, V>();
  private old = new Map<string, V>();

  get(key: string): V | undefined {
    const value = this.young.get(key);
    if (value !== undefined) return value;
    const aged = this.old.get(key);
    if (aged !== undefined) this.set(key, aged);
    return aged;
  }

  set(key: string, value: V): void {
    if (this.young.size >= MAX_REMEMBERED) [this.old, this.young] = [this.young, new Map()];
    this.young.set(key, value);
  }
}

/** The start of a stored list. */
interface Prefix {
  list: number;
  length: number;
  isWhole: boolean;
}

/** Stores each thing that repeats once, and each list as what it adds to an earlier one. */
export class Packer {
  private parts = new Recent<number>();
  /** A trie, keyed by a prefix and the part that follows it. */
  private prefixes = new Recent<Prefix>();
  private count = 0;

  constructor(private readonly write: (record: Fields) => void) {}

  /** A request's body, with references in place of its lists and its long values. */
  packBody(body: unknown, depth = 0): unknown {
    if (Array.isArray(body) && body.length > 0) return { $list: this.listOf(body) };
    if (isFields(body) && depth < 2) return withValues(body, (value) => this.packBody(value, depth + 1));
    return JSON.stringify(body).length < MIN_PART_LENGTH ? this.pack(body) : { $part: this.partOf(body) };
  }

  forget(): void {
    this.parts = new Recent();
    this.prefixes = new Recent();
  }

  partOf(value: unknown): number {
    const key = hash("sha1", JSON.stringify(value), "base64");
    let id = this.parts.get(key);
    if (id === undefined) {
      const packed = typeof value === "string" ? value : this.pack(value);
      id = ++this.count;
      this.write({ type: "part", id, value: packed });
      this.parts.set(key, id);
    }
    return id;
  }

  /** Long strings are parts of their own, since a message is sent both with a cache mark and without. */
  private pack(value: unknown): unknown {
    if (typeof value === "string") return value.length < MIN_PART_LENGTH ? value : { $part: this.partOf(value) };
    if (Array.isArray(value)) return value.map((each) => this.pack(each));
    return isFields(value) ? withValues(value, (each) => this.pack(each)) : value;
  }

  private listOf(members: unknown[]): number {
    const parts = members.map((member) => this.partOf(member));
    const keyOf = ({ list, length }: Prefix) => `${list} ${length} ${parts[length]}`;
    let known: Prefix = { list: 0, length: 0, isWhole: false };
    for (let next = this.prefixes.get(keyOf(known)); next; next = this.prefixes.get(keyOf(known))) known = next;
    if (known.isWhole && known.length === parts.length) return known.list;

    const list = ++this.count;
    this.write({
      type: "list",
      id: list,
      base: known.list || undefined,
      keep: known.length || undefined,
      add: parts.slice(known.length),
    });
    while (known.length < parts.length) {
      const longer = { list, length: known.length + 1, isWhole: known.length + 1 === parts.length };
      this.prefixes.set(keyOf(known), longer);
      known = longer;
    }
    return list;
  }
}

/** A key of the body's own that starts with `$` gets another, so that it is never taken for a reference. */
function withValues(fields: Fields, change: (value: unknown) => unknown): Fields {
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [key.startsWith("$") ? `$${key}` : key, change(value)]),
  );
}
