import { withOwnPresenter } from "../../../render/presenters/presented.js";
import type { Block } from "../../../transcript/blocks.js";
import { apiUrl, getJson } from "../client.js";
import type { SessionListener, SessionSource } from "./source.js";

/** `id` is as it stands in an address. */
export function servedSource(id: string): SessionSource {
  const path = `sessions/${id.replaceAll("/", "%2F")}`;
  return {
    watch: (listener) => watch(path, listener),
    blocks: async (indices) =>
      (await getJson<{ items: Block[] }>(`${path}/blocks`, { indices: indices.join() })).items.map(withOwnPresenter),
    find: async (id, signal) => (await getJson<{ items: Block[] }>(`${path}/blocks`, { id }, signal)).items.length > 0,
    search: (q, signal) => getJson(`${path}/search`, { q }, signal),
    report: (signal) => getJson(`${path}/report`, {}, signal),
    blame: {
      id,
      of: (file, signal) => getJson(`${path}/blame`, { file }, signal),
      storyOf: ({ logId, blockId: block, time }, signal) =>
        getJson(`sessions/${encodeURIComponent(logId)}/story`, { block, time }, signal),
    },
  };
}

function watch(path: string, listener: SessionListener): () => void {
  let events: EventSource | undefined;
  let after: string | undefined;
  const connect = () => {
    events = new EventSource(apiUrl(`${path}/events`, { after }));
    events.onopen = () => listener.connection("open");
    events.onmessage = ({ data, lastEventId }) => {
      after = lastEventId;
      listener.update(JSON.parse(data));
    };
    events.onerror = () => {
      if (events?.readyState !== EventSource.CLOSED) return listener.connection("reconnecting");
      // An event source does not tell why it was refused.
      getJson(path, {}).then(onVisibility, ({ message }: Error) => listener.connection({ error: message }));
    };
  };
  // A browser allows six connections to a host, so tabs in the background give theirs up.
  const onVisibility = () => {
    events?.close();
    if (!document.hidden && !stopped.signal.aborted) connect();
  };
  const stopped = new AbortController();
  document.addEventListener("visibilitychange", onVisibility, { signal: stopped.signal });
  onVisibility();
  return () => {
    stopped.abort();
    events?.close();
  };
}
