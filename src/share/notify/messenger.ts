import type { Board } from "../../history/watch/board.js";
import { News, type NewsOptions } from "../../history/watch/news.js";
import { baseName } from "../../render/presenters/parts.js";
import { ExplainedError } from "../../text/explained-error.js";
import { stateText } from "../../transcript/state.js";
import { type RedactionOptions, Redactor } from "../redact/redactor.js";
import { cleanLine, noticeOf } from "./notices.js";
import { Outbox } from "./outbox.js";
import { Relay } from "./relay.js";
import { Settings } from "./settings.js";
import { targetOf } from "./targets.js";

/** For the last messages, when the user leaves. */
const CLOSING_MS = 3000;

export interface MessengerOptions extends Pick<NewsOptions, "budget" | "longTurnMs"> {
  notify: string[];
  relay?: { target: string; log: string };
  redaction: RedactionOptions;
}

/** Sends a board's news and a session's transcript to the user's targets. Returns what ends that. */
export async function startMessenger(board: Board, options: MessengerOptions): Promise<() => Promise<void>> {
  const settings = new Settings();
  // It serves many sessions, each of which may have run under another home.
  const redactor = new Redactor({ ...options.redaction, hidesEveryHome: true });
  for (const secret of settings.secrets) redactor.remember(secret, "named-value");
  // One for each target, so that notices and a transcript keep to its pace together.
  const outboxes = new Map<string, Outbox>();
  const outboxFor = async (text: string) => {
    const outbox = outboxes.get(text) ?? new Outbox(await targetOf(text, settings), board.warn);
    outboxes.set(text, outbox);
    return outbox;
  };
  for (const text of options.notify) await outboxFor(text);
  const notified = [...outboxes.values()];
  const relay = options.relay && startRelay(board, await outboxFor(options.relay.target), options.relay.log, redactor);

  const news = new News({
    ...options,
    tell(happening, session) {
      const notice = noticeOf(happening, session, redactor);
      const key = `${happening === "budget" ? "budget" : "state"} ${session.id}`;
      for (const outbox of notified) outbox.put(key, (signal) => outbox.target.notify(notice, signal));
    },
    outdate({ id }) {
      for (const outbox of notified) outbox.withdraw(`state ${id}`);
    },
    renew({ id }) {
      for (const outbox of notified) outbox.restore(`state ${id}`);
    },
  });
  board.subscribe(({ rows, isReady }) => isReady && news.take(rows));
  return async () => {
    news.close();
    relay?.stop();
    await Promise.all([...outboxes.values()].map((outbox) => outbox.close(CLOSING_MS)));
  };
}

function startRelay(board: Board, outbox: Outbox, log: string, redactor: Redactor): Relay {
  const { chat, name } = outbox.target;
  if (!chat)
    throw new ExplainedError(
      `--relay needs slack:CHANNEL or telegram:CHAT, since ${name} cannot edit a message this way`,
    );
  const relay = new Relay(outbox, chat, redactor);
  board.subscribe(({ rows: [session] }) => {
    if (!session) return;
    const { agent, project, title, state, reason } = session;
    const doing = state === "working" || state === "waiting" ? reason : "";
    const [heading = "", footer = ""] = [
      [agent, baseName(project), title],
      [stateText(session), doing],
    ].map((parts) => cleanLine(parts.filter(Boolean).join(" · "), redactor));
    relay.describe(heading, `[${footer}]`);
  });
  relay.follow(log).catch((error: Error) => board.warn(`the relay has stopped: ${error.message}`));
  return relay;
}
