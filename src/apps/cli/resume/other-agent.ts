import { rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { briefOf } from "../../../history/brief.js";
import { type Located, locate, stateIfRunning } from "../../../history/resumable.js";
import { Redactor } from "../../../share/redact/redactor.js";
import { makeTemporaryFolder } from "../../../storage/temporary-folder.js";
import { plural } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import { oneLine } from "../../../text/sanitize.js";
import { note, print } from "../output.js";
import { splitPluginFlags } from "../plugins.js";
import { lookedUp, sessionSource } from "../session-source.js";
import { withLogFile } from "../sessions/log-file.js";
import { quote } from "../sessions/next-steps.js";
import { withProgress } from "../with-progress.js";
import { BRIEF_KB, type ResumeFlags } from "./flags.js";
import { folderFor, launch, programFor } from "./launch.js";

export async function goOnFromBrief(given: string | undefined, flags: ResumeFlags): Promise<void> {
  const source = await sessionSource(given, flags.root);
  await withLogFile(source, async (log) => {
    const session = await locate(log);
    const isPiped = typeof source !== "string";
    const write = () => writeBrief(session, isPiped ? undefined : argumentsFor(session, flags), flags);
    const receiver = flags.in;
    if (!receiver?.start || flags.print || flags.json || flags.brief)
      return printBrief(isPiped ? { ...session, path: "-" } : session, await write(), flags);

    const folder = folderFor(session, flags.cwd);
    const program = programFor(receiver.start("")[0] ?? "", receiver.name);
    const text = await write();
    const secrets = text.match(/\[redacted:/g)?.length ?? 0;
    if ((await stateIfRunning(session)) === "working")
      note("this session seems to be working still, so two agents may edit the same files");
    const redacted = secrets > 0 ? `, with ${plural(secrets, "secret")} redacted` : "";
    const size = `${(Buffer.byteLength(text) / 1024).toFixed(1)} KB`;
    note(`starting ${receiver.name} in ${oneLine(folder)}, on a brief of ${size}${redacted}`);
    const start = (prompt: string) => launch([program, ...(receiver.start?.(prompt).slice(1) ?? [])], folder);
    await (/\.(cmd|bat)$/i.test(program) ? throughFile(text, start) : start(text));
  });
}

async function writeBrief(session: Located, lookUp: string | undefined, { size, redact }: ResumeFlags) {
  const patterns = Array.isArray(redact) ? redact : [];
  const redactor =
    redact === false ? undefined : new Redactor({ home: homedir(), patterns, counts: new Map() }, [session.folder]);
  const options = { bytes: size ?? BRIEF_KB.usual * 1024, agentName: session.agent?.name, lookUp, redactor };
  return withProgress((log, reading) => briefOf(log, reading, options), session.path, session.folder);
}

/** What names the session to another command, from any folder. */
function argumentsFor({ id, path, subagent }: Located, { root }: ResumeFlags): string {
  const isFoundById = lookedUp.has(path) && !root && !subagent && !path.includes("#") && /^\w[\w-]{0,99}$/.test(id);
  const { modules } = splitPluginFlags(process.argv.slice(2));
  const plugins = modules.map((name) => ` --plugin ${quote(name.startsWith(".") ? resolve(name) : name)}`);
  return quote(isFoundById ? id : path) + plugins.join("");
}

function printBrief(session: Located, text: string, flags: ResumeFlags): void {
  const { id, agent, path, folder } = session;
  const cwd = flags.cwd === undefined ? folder : folderFor(session, flags.cwd);
  const facts = { id, agent: agent?.id, path, cwd, in: flags.in?.id, command: flags.in?.start?.(text), brief: text };
  print(flags.json ? jsonLine(facts) : `${text}\n`);
}

/** Windows runs such a program through `cmd`, which must get no text of a log, and would stop at its first line's end. */
async function throughFile(brief: string, start: (prompt: string) => Promise<void>): Promise<void> {
  const folder = makeTemporaryFolder("brief");
  try {
    const file = join(folder, "brief.md");
    writeFileSync(file, brief, { mode: 0o600 });
    await start(`Read the brief in ${file} and go on from it.`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
