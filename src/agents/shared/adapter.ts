import type { SessionStore } from "../../sources/store.js";
import type { Remedies } from "../../transcript/remedies.js";
import type { Format } from "./format.js";
import type { Live } from "./live.js";
import type { ProxyClient } from "./proxy-client.js";
import type { Tools } from "./tool-spec.js";

export type Env = Readonly<Record<string, string | undefined>>;

/** All that is known of one agent. */
export interface AgentAdapter {
  /** As `--agent` takes it, and as its readers give it in a `session` event. */
  id: string;
  name: string;
  /** Other words that `--agent` takes for it. */
  aliases?: string[];
  /** Raise it when what the readers make of a log changes. This agent's sessions are then indexed anew. */
  version: number;
  /** The folders and stores where it keeps sessions. They need not exist. */
  roots(env: Env): string[];
  formats: Format[];
  /** By name. A name means nothing outside its agent. */
  tools: Tools;
  /** For sessions that are not one file each. */
  stores?: SessionStore[];
  layout?: Layout;
  /** The words of the command that goes on with a session. */
  resume?(id: string): string[];
  /** @internal The words of the command that starts a new session on a prompt, which no text may turn into a flag. */
  start?(prompt: string): string[];
  /** The bytes of a backup that the log names, if it is still there. */
  readBackup?(log: string, name: string): Buffer | undefined;
  /** For an agent that deletes old logs: under which folders, and after how many days. */
  retention?(env: Env): { folder: string; days: number }[];
  /** Whether the session is running, for an agent that leaves a sign of that. */
  isRunning?(log: string): boolean;
  /** @internal Its status files and hooks. Without them, a session's state follows from its log. */
  live?(): Promise<Live>;
  /** What it takes to send its traffic through the proxy, if the program with this name is this agent. */
  proxyClient?(program: string, args: string[], env: Env): Promise<ProxyClient | undefined>;
  /** @internal The fixes that `advise` gives for its sessions. */
  remedies?: Remedies;
  /** @internal For an agent that writes another's formats: that one's id, and which of those logs are this one's. */
  dialect?: { of: string; owns(address: string): boolean };
  /** @internal Its row in docs/agents.md. */
  coverage?: Coverage;
  /** Its sessions are other agents' work. So they call any agent's tools, and what they repeat counts for the other. */
  isSecondHand?: true;
  /** It is no agent, and no session is its own. Its stores hold copies of other agents' logs, which give way to those. */
  keepsCopies?: true;
}

/** What an agent's logs give, and how we know. `true` is all of it, a text says which part, and nothing is none. */
export interface Coverage {
  /** Results, with which calls failed. */
  results?: true | string;
  tokens?: true | string;
  /** The text that calls changed. */
  edits?: true | string;
  subagents?: true | string;
  times?: true | string;
  /** The best that it was tested against: the agent itself, logs that it wrote, or only its or a peer's source code. */
  provedWith: "client" | "files" | "source";
  /** The stores or versions that have less proof than that. */
  provedLess?: string;
}

/** What paths alone tell of an agent's files. A folder may hold logs of any agent, so every layout is asked. */
export interface Layout {
  /** Names of its logs, where they do not end in `.jsonl` or `.json`. */
  logNames?: RegExp;
  /** Names of files that look like logs and are none. */
  otherFiles?: RegExp;
  /** Names of folders that hold no logs. */
  otherFolders?: string[];
  /** @internal For a folder of its own that holds other things too: the only names in it that are logs or lead to some. */
  wantedIn?(folder: string): RegExp | undefined;
  /** @internal The session's id, for a log whose own name does not have it. */
  idOf?(log: string): string | undefined;
  /** @internal The files that are read with a log, and may not exist. A change to one is a change to the log, and the archive keeps them. */
  sidecarsOf?(log: string): string[] | undefined;
  /** Nothing unless the file is a subagent's log. */
  parentOf?(log: string): ParentPlace | undefined;
  /**
   * The files and folders with the logs of a log's subagents, and its other segments. They need not exist. Where the log
   * is given as a root, all that they hold is listed with it, and `sessionId` is known only if its name has one.
   */
  subagentsOf?(log: string, sessionId: string | undefined): string[];
  /** The project's own folder, for a folder in a worktree that the agent made of it. */
  projectOf?(folder: string): string | undefined;
  /** For an agent that can go on with a session in a new file: what its files share, and what sorts them. Each opens them all. */
  segmentOf?(log: string): { session: string; position: string } | undefined;
  /** The titles that it keeps outside the logs of this folder, by the `session` of `segmentOf`. A log is read anew when its title changes. */
  titlesIn?(folder: string): ReadonlyMap<string, string | undefined>;
  /** The agent's own folder, if the log lies where the agent puts it. The archive keeps paths from there. */
  homeOf?(log: string): string | undefined;
  /** The files and folders that belong with a log, and may not exist. `home` is from `homeOf`, or the log's folder. */
  filesWith?(log: string, sessionId: string | undefined, home: string): string[];
}

/** The path of the parent's log without its extensions, or else only the folder that it is in. */
export type ParentPlace = { stem: string } | { folder: string; sessionId?: string };
