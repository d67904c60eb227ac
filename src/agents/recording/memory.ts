import { type Item, perObject } from "./dialect.js";

const isFromModel = ({ kind }: Item) => kind === "text" || kind === "thinking" || kind === "call";

/** By id where there is one, as agents rewrite old inputs and clear old results. */
const keyOf = perObject(({ kind, id, text }: Item) => `${kind} ${id ?? text}`);

const squash = (text: string) => text.replace(/\s+/g, "");

/** What one conversation has said so far, to tell what in a request is new. */
export class Memory {
  /** Counts, because the user can say the same thing twice. */
  private readonly counts = new Map<string, number>();
  /** The latest reply, until a request has repeated it. */
  private unechoed: Item[] = [];
  private isUnechoedWhole = false;
  private hasReplied = false;

  /** How well a request fits as this conversation's next. 0 if it does not. */
  fit(items: Item[]): number {
    const fromModel = items.filter(isFromModel);
    // An opening request is a new conversation, unless it tries again where this one has had no reply.
    if (fromModel.length === 0) return this.fitWithoutReply(items);
    const isEcho = this.echoTest();
    const anchors = fromModel.filter((item) => item.kind !== "thinking" && (this.knows(item) || isEcho(item)));
    const others = items.filter((item) => !isFromModel(item) && this.knows(item));
    // Two conversations can both be told "Done.", so a text alone is not enough.
    const isLinked = anchors.length > 0 && (others.length > 0 || anchors.some(({ id }) => (id?.length ?? 0) > 12));
    return isLinked ? anchors.length + others.length : this.fitWithoutReply(items);
  }

  /** Where no reply was seen, as it failed or was not saved, a request must repeat all that was said. */
  private fitWithoutReply(items: Item[]): number {
    if (this.hasReplied) return 0;
    const keys = new Set(items.map(keyOf));
    return [...this.counts.keys()].every((key) => keys.has(key)) ? this.counts.size : 0;
  }

  knows(item: Item): boolean {
    return this.counts.has(keyOf(item));
  }

  /** The items of a fork's first request, without those that it took over from this conversation. */
  withoutInherited(items: Item[]): Item[] {
    const last = items.findLastIndex((item) => isFromModel(item) && this.knows(item));
    const inherited = new Set(items.slice(0, last + 1).filter((item) => this.knows(item)));
    // A fork makes up results for the calls that were still running.
    const callIds = new Set([...inherited].flatMap(({ id }) => id ?? []));
    return items.filter((item) => !inherited.has(item) && !(item.id && callIds.has(item.id)));
  }

  /** Returns the items that were not said before, and remembers them. */
  takeNew(items: Item[]): Item[] {
    const lastOfModel = items.findLastIndex(isFromModel);
    const isEcho = this.echoTest();
    const echoes = new Set(
      items
        .slice(items.findLastIndex((item, at) => at < lastOfModel && !isFromModel(item)) + 1, lastOfModel + 1)
        .filter(isEcho),
    );
    const followsReply = this.isUnechoedWhole && [...echoes].some(({ kind }) => kind !== "thinking");
    const met = new Map<string, number>();
    const fresh = items.filter((item, position) => {
      const key = keyOf(item);
      const count = (met.get(key) ?? 0) + 1;
      met.set(key, count);
      const isUnseen = count > (this.counts.get(key) ?? 0);
      if (isUnseen) this.counts.set(key, count);
      // What follows the latest reply is new even if it was said before, in history that has since been dropped.
      if (position > lastOfModel) return isUnseen || followsReply;
      return isUnseen && !echoes.has(item) && !(item.kind === "thinking" && this.hasReplied);
    });
    if (followsReply) this.unechoed = [];
    return fresh;
  }

  replied(items: Item[], isWhole: boolean): void {
    this.unechoed = items;
    this.isUnechoedWhole = isWhole;
    if (!isWhole) return;
    this.hasReplied = true;
    for (const key of items.map(keyOf)) this.counts.set(key, this.counts.get(key) ?? 1);
  }

  /** A client sends a reply back in its own way: joined or split, trimmed, with ids of its own. */
  private echoTest(): (item: Item) => boolean {
    const { unechoed } = this;
    const said = squash(unechoed.map(({ kind, text }) => (kind === "call" ? "" : text)).join(""));
    return (item) => {
      if (item.kind === "text") return said !== "" && said.includes(squash(item.text));
      if (item.kind !== "call") return unechoed.length > 0;
      return unechoed.some(
        ({ kind, id, name }) => kind === "call" && (id && item.id ? id === item.id : name === item.name),
      );
    };
  }
}
