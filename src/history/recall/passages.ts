import type { IndexFile } from "../../sessions/index/index-file.js";
import { documentsWith, SessionTexts } from "../../sessions/queries/session-texts.js";
import { parseQuery } from "../../sessions/search/query.js";
import { type Hit, type SearchOptions, search } from "../../sessions/search/search.js";
import type { Session } from "../../sessions/session.js";
import { escapeRegex } from "../../text/escape-regex.js";
import { entryOf } from "../../text/groups.js";
import { type Asker, ownBlocksIn } from "./asker.js";
import { mentionsOf, unnamedValuesIn } from "./mentions.js";

const LENGTH = 320;
const LEAD = 100;
/** A secret that crosses an edge is looked up by more than the part inside. */
const MARGIN = 16;
const PER_SESSION = 3;
/** The first line of a call's text is its command or its file. */
const OPENING = 200;

/** It cannot go stale, as a connection is used only while the index stays as it was. */
const knownOfIndex = new WeakMap<IndexFile, { suspects: number[]; unnamed: Map<number, string[]> }>();

export interface PassageQuery extends Omit<SearchOptions, "limit" | "perSession" | "project" | "elsewhere"> {
  words: string;
  offset: number;
  count: number;
}

/** A hit with its whole text, so that it can be redacted before it is cut. */
export interface Passage extends Pick<Hit, "kind" | "tool" | "isFailure" | "time" | "viewPath"> {
  session: Session;
  turn: number;
  text: string;
  /** The part of the text to show, and the words in that which were found. */
  range: [start: number, end: number];
  found: string[];
  /** It is a call of a tool that takes any fields, or repeats a value of one. Their names can tell a secret, and only the log has them. */
  hasUnnamedValues: boolean;
}

/** There is a gap for each hit that is the asker's own, so that an offset stays true. `mentions` are by session. */
export function findPassages(index: IndexFile, query: PassageQuery & Pick<SearchOptions, "project">, asker: Asker) {
  const { words, offset, count, ...options } = query;
  const { suspects, unnamed } = knownOfIndex.get(index) ?? {
    suspects: documentsWith(index, [...asker.tools, asker.mark]),
    unnamed: new Map<number, string[]>(),
  };
  knownOfIndex.set(index, { suspects, unnamed });
  const known = new Map<number, { texts: SessionTexts; isOwn: ReturnType<typeof ownBlocksIn> }>();
  const textsOf = (session: Session) =>
    entryOf(known, session.row, () => {
      const texts = new SessionTexts(index, session);
      return { texts, isOwn: ownBlocksIn(texts, suspects, asker) };
    });
  const look = (until: number | undefined) => {
    const limit = offset + count + 1;
    const settings = { ...options, until, limit, perSession: PER_SESSION, withoutTools: asker.tools, loose: true };
    const { groups, fallback } = search(index, parseQuery(words), settings);
    return { fallback, hits: groups.flatMap(({ hits, ...group }) => hits.map((hit) => ({ hit, ...group }))) };
  };
  const shownBlock = ({ hit, session }: { hit: Hit; session: Session }) => {
    const { texts, isOwn } = textsOf(session);
    const document = texts.find(hit);
    return document && !isOwn(document) ? document : undefined;
  };

  let { hits, fallback } = look(options.until);
  // If only the question itself has all the words, the looser search has yet to be tried on what came before it.
  if (hits.length > 0 && !hits.some(shownBlock))
    ({ hits, fallback } = look(Math.min(...hits.map(({ hit, session }) => hit.time ?? session.start))));

  const excerpts = new Map<Session, string[]>();
  const passages = hits.slice(offset, offset + count).map((each): Passage | undefined => {
    const stored = shownBlock(each);
    if (!stored) return undefined;
    const { hit, session } = each;
    const { kind, tool, isFailure, time, viewPath, snippet } = hit;
    const { texts } = textsOf(session);
    const { text } = texts.textOf(stored);
    const range = rangeOf(text, snippet.text);
    const opening = tool ? text.slice(0, OPENING).split("\n", 1) : [];
    entryOf(excerpts, session, () => []).push(
      ...opening,
      text.slice(Math.max(0, range[0] - MARGIN), range[1] + MARGIN),
    );
    return {
      ...{ session, kind, tool, isFailure, time, viewPath, text, range },
      turn: texts.turnOf(stored),
      found: snippet.highlights.map(([start, end]) => snippet.text.slice(start, end)),
      hasUnnamedValues:
        (kind === "tool_call" && (texts.actionOf(stored) ?? "mcp") === "mcp") ||
        entryOf(unnamed, session.row, () => unnamedValuesIn(texts)).some((value) => text.includes(value)),
    };
  });
  const mentions = new Map(
    [...excerpts].map(([session, own]) => [session.row, mentionsOf(own.join("\n"), textsOf(session).texts)]),
  );
  return { passages, mentions, fallback, hasMore: hits.length > offset + count };
}

/** A model can use more of the text than a line of a terminal holds. It ends between words where it can. */
function rangeOf(text: string, snippet: string): [number, number] {
  const words = snippet.replace(/^…|…$/g, "").trim().split(" ");
  const at = Math.max(0, text.search(words.map(escapeRegex).join("\\s+")));
  const before = text.slice(Math.max(0, at - LEAD), at);
  const lineStart = before.lastIndexOf("\n") + 1;
  const start = at - before.length + (lineStart || (at > LEAD ? before.indexOf(" ") + 1 : 0));
  if (start + LENGTH >= text.length) return [start, text.length];
  const space = text.slice(start + LENGTH - 40, start + LENGTH).search(/\s\S*$/);
  return [start, start + LENGTH - (space < 0 ? 0 : 40 - space)];
}
