// What the main thread and the script's thread say to each other.

export const MAX_MEMORY_BYTES = 256 * 2 ** 20;
// These four are for each block.
export const MAX_CALLS = 1000;
export const MAX_INPUT_LENGTH = 64 * 2 ** 20;
export const MAX_PRINTED_LENGTH = 2 ** 20;
export const MAX_PRINTS = 20_000;

export interface WorkerData {
  /** Set to 1 to interrupt the script. It is shared memory, since a busy thread reads no messages. */
  stopFlag: Int32Array;
}

export interface Answer {
  id: number;
  text: string;
  /** The text as a tag's output would be. */
  cut: string;
  isError: boolean;
}

export type ToWorker = { type: "run"; code: string } | { type: "answer"; answer: Answer } | { type: "stop" };

export type Limit = "calls" | "input" | "memory";

export type FromWorker =
  | { type: "busy" | "idle" }
  | { type: "print"; text: string }
  | { type: "call"; id: number; name: string; inputJson: string }
  | { type: "limit"; limit: Limit }
  | { type: "done"; error?: string; isOutputDropped: boolean };
