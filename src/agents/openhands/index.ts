import { asFields, asList, type Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { layout, roots } from "./folders.js";
import { CONVERSATION, EVENT, isEvent, isOldEvent } from "./records.js";
import { conversations } from "./store.js";
import { tools } from "./tools.js";

const load = () => import("./log.js");

/** A line of an evaluation's `output.jsonl` has a whole conversation. */
const orItsHistory = (is: (record: Fields) => boolean) => (record: Fields) =>
  is(record) || ("instance_id" in record && is(asFields(asList(record.history)[0])));

export const openhands: AgentAdapter = {
  id: "openhands",
  name: "OpenHands",
  version: 2,
  roots,
  formats: [
    { name: "OpenHands conversation", recognises: ({ type }) => type === CONVERSATION || type === EVENT, load },
    { name: "OpenHands events", recognises: orItsHistory(isEvent), load },
    { name: "OpenHands 0 events", recognises: orItsHistory(isOldEvent), load },
  ],
  tools,
  stores: [conversations],
  layout,
  resume: (id) => ["openhands", "--resume", id],
  remedies: { instructions: "AGENTS.md" },
  coverage: {
    results: true,
    tokens: true,
    edits: true,
    subagents: true,
    times: "without a zone",
    provedWith: "files",
    provedLess: "tokens in base_state.json, subagents, and folders of version 0",
  },
};
