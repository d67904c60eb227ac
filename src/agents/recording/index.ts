import { recordingsFolder } from "../../storage/folders.js";
import { lockHolder } from "../../storage/lock.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { eventStream, har, recording } from "./formats.js";

/** API traffic, as the proxy or another program recorded it. */
export const recordings: AgentAdapter = {
  id: "recording",
  name: "recorded traffic",
  version: 5,
  roots: (env) => [recordingsFolder(env)],
  formats: [recording, har, eventStream],
  tools: {},
  isRunning: (log) => lockHolder(`${log}.lock`) !== undefined,
  isSecondHand: true,
};
