import type { Headers } from "../../agents/recording/exchange.js";

export interface RecorderData {
  path: string;
}

/** Bodies are as they were on the wire. */
export type ToRecorder = { id: number } & (
  | { type: "request"; time: number; method: string; url: string; headers: Headers; body: Uint8Array | undefined }
  | { type: "response"; ms: number; status: number; headers: Headers }
  | { type: "chunk"; ms: number; bytes: Uint8Array }
  | { type: "end"; ms: number; cut: string | undefined }
);

export type FromRecorder = { type: "written"; id: number; isLost: boolean } | { type: "warning"; message: string };
