// `<id>.json`, beside a session's log, has all that is known of the session but its messages.
import type { Companions } from "../../sources/companions.js";
import type { SessionInfo } from "../../transcript/events.js";
import { asFields, asFieldsList, asList, asNumber, asText } from "../../transcript/values.js";
import { readFields } from "../shared/json-file.js";
import { isoTime } from "../shared/writer.js";

export interface Details {
  info: SessionInfo;
  /** The turns that have ended, by the id of each of their messages. */
  turns: Map<unknown, { lastId: unknown; end?: string; durationMs: number }>;
}

export function detailsOf(companions: Companions | undefined, name = companions?.logName): Details {
  const details = readFields(companions, [`${name}.json`]);
  const id = asText(details.session_id);
  if (!id) return { info: {}, turns: new Map() };
  // Every session gives `subagent` as its reason, and one that was rewound names its origin as its parent.
  const parentId = details.session_created_reason === "rewind" ? undefined : asText(details.parent_session_id);
  const turns = asFieldsList(asFields(asFields(details.session_state).conversation_metadata).user_turn_metadatas);
  const byMessage = turns.flatMap(({ message_ids: ids, end_timestamp: end, turn_duration: duration }) => {
    const { secs, nanos } = asFields(duration);
    const durationMs = Math.round((asNumber(secs) ?? 0) * 1000 + (asNumber(nanos) ?? 0) / 1e6);
    const turn = { lastId: asList(ids).at(-1), end: isoTime(end), durationMs };
    return asList(ids).map((id) => [id, turn] as const);
  });
  return {
    info: {
      id,
      parentId,
      cwd: asText(details.cwd),
      title: asText(details.title),
      created: isoTime(details.created_at),
    },
    turns: new Map(byMessage),
  };
}

/** The sessions beside this one that it started as subagents, the earliest first, with their files' names. */
export function childrenOf(companions: Companions, id: string): (Details & { name: string })[] {
  return companions
    .names([])
    .flatMap((file) => /^(.+)\.json(\.gz)?$/.exec(file)?.[1] ?? [])
    .map((name) => ({ ...detailsOf(companions, name), name }))
    .filter(({ info }) => info.parentId === id && info.id !== id)
    .sort((a, b) => (a.info.created ?? "").localeCompare(b.info.created ?? ""));
}
