import type { Board } from "../../history/watch/board.js";
import { ExplainedError } from "../../text/explained-error.js";
import { Picker } from "./picker/picker.js";
import type { Resume } from "./terminal/screen.js";
import { Terminal } from "./terminal/terminal.js";
import { Viewer, type ViewerOptions } from "./viewer/viewer.js";

/** Gives what starts an agent on this log, or rejects with an `ExplainedError` that says why none can. */
type PrepareResume = (log: string) => Promise<HandOver>;
type HandOver = () => Promise<void>;

/**
 * Shows a session on the whole screen. Resolves, with the terminal restored, when the user quits or `signal` aborts.
 * Rejects with a `LogError` if the source is no log. Each screen resolves to a hand-over if the user left for one.
 */
export function openViewer(
  options: ViewerOptions & { signal?: AbortSignal; prepareResume?: PrepareResume },
): Promise<HandOver | undefined> {
  const { source, prepareResume } = options;
  return withTerminal((terminal, resume) => {
    const onResume = prepareResume && typeof source === "string" ? resume.bind(null, source) : undefined;
    return new Viewer(terminal, { ...options, onResume }).run();
  }, options);
}

/** Lists sessions, and shows each that the user picks, until they leave the list. */
export async function openPicker(
  roots: string[] | undefined,
  options: { color: boolean; follow?: boolean; prepareResume: PrepareResume },
): Promise<HandOver | undefined> {
  const catalog = new (await import("./picker/catalog.js")).Catalog(roots);
  return withTerminal(async (terminal, resume) => {
    const picker = new Picker(terminal, catalog, options.color, resume);
    for (let session = await picker.run(); session; session = await picker.run()) {
      const { viewPath: source = session.path, blockId: at } = picker.hitIn(session) ?? {};
      try {
        await new Viewer(terminal, { ...options, source, at, onResume: resume.bind(null, session.path) }).run();
      } catch (error) {
        if (!(error instanceof ExplainedError)) throw error;
        picker.warn(error.message);
      }
    }
  }, options).finally(() => catalog.close());
}

/** Shows the active sessions, and follows each that the user picks, until they leave the board. */
export async function openBoard(
  board: Board,
  options: { color: boolean; prepareResume: PrepareResume },
): Promise<HandOver | undefined> {
  const { BoardScreen } = await import("./board/board-screen.js");
  const { color } = options;
  return withTerminal(async (terminal, resume) => {
    const screen = new BoardScreen(terminal, board, color, resume);
    for (let log = await screen.run(); log; log = await screen.run()) {
      try {
        await new Viewer(terminal, { color, source: log, follow: true, onResume: resume.bind(null, log) }).run();
      } catch (error) {
        if (!(error instanceof ExplainedError)) throw error;
        screen.warn(error.message);
      }
    }
  }, options);
}

async function withTerminal(
  use: (terminal: Terminal, resume: Resume) => Promise<void>,
  { signal, prepareResume }: { signal?: AbortSignal; prepareResume?: PrepareResume },
): Promise<HandOver | undefined> {
  if (signal?.aborted) return undefined;
  const terminal = new Terminal();
  const close = () => terminal.close();
  let handOver: HandOver | undefined;
  const resume: Resume = async (log, warn) => {
    try {
      handOver = await prepareResume?.(log);
      close();
    } catch (error) {
      if (!(error instanceof ExplainedError)) throw error;
      warn(error.message);
    }
  };
  signal?.addEventListener("abort", close);
  try {
    await use(terminal, resume);
    return handOver;
  } finally {
    signal?.removeEventListener("abort", close);
    close();
  }
}
