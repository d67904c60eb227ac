import type { LogSource } from "../../agents/reading/read-log.js";
import type { Board } from "../../history/watch/board.js";
import type { ToolRuntime } from "../../runtime/tools/runtime.js";

/** What the commands need of the other front ends. `apps/main.ts` supplies it. */
export interface FrontEnds {
  tui(): Promise<Tui>;
  server(): Promise<Server>;
  mcp(): Promise<Mcp>;
}

/** Starts an agent on the terminal, once a screen has given that back. */
export type HandOver = () => Promise<void>;
type PrepareResume = (log: string) => Promise<HandOver>;

interface Tui {
  /** Starts the board, and resolves when the user leaves. */
  openBoard(board: Board, options: { color: boolean; prepareResume: PrepareResume }): Promise<HandOver | undefined>;
  openPicker(
    roots: string[] | undefined,
    options: { color: boolean; follow?: boolean; prepareResume: PrepareResume },
  ): Promise<HandOver | undefined>;
  openViewer(options: {
    source: LogSource;
    name?: string;
    follow?: boolean;
    at?: string;
    banner?: string;
    color?: boolean;
    signal?: AbortSignal;
    onOpen?(viewer: { warn(message: string): void }): void;
    prepareResume?: PrepareResume;
  }): Promise<HandOver | undefined>;
}

interface Server {
  startServer(options: {
    port?: number;
    roots?: string[];
    log?: string;
    at?: string;
  }): Promise<{ url: string; origin: string; token: string; close(): Promise<void> }>;
}

interface Mcp {
  serveTools(runtime: ToolRuntime, version: string): Promise<void>;
  serveHistory(
    options: { project?: string; roots?: string[]; patterns?: RegExp[]; warn(message: string): void },
    version: string,
  ): Promise<void>;
}
