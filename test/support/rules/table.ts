import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { inProject } from "../files.js";

/**
 * The tables in test/clients/rules. A case starts with `# its name`. Then come its settings, and a row for each call:
 *
 *     user {"permissions": {"allow": ["Bash(touch *)"]}}      also project, local, flag, managed, managed/NAME.json
 *     PreToolUse {"matcher": "Bash", "command": "exit 2"}     short for a hook in the user's settings
 *     mode acceptEdits                                        also `add-dir PATH`, and `trusted` for the project
 *     runs  stops Bash touch a                                Claude Code's outcome, toolreel's, and the call
 *
 * In toolreel's column, `safe` marks a call that it runs on purpose though Claude Code asks: one that only reads, through
 * `$PWD` or a loop's variable. Only an edit of the table gives a row that mark.
 *
 * A call has its command or path, or its whole input as JSON. `⏎` is a new line, and `{app}` the working folder.
 */
const FOLDER = inProject("test/clients/rules");
const ROW = /^(runs|stops) +(runs|stops|safe) +(.*)$/;

const splitWord = (text) => /^(\S*) ?(.*)$/.exec(text).slice(1);

export const cases = readdirSync(FOLDER).flatMap((name) => readTable(`${FOLDER}/${name}`));

function readTable(path) {
  const found = [];
  for (const [line, text] of readFileSync(path, "utf8").split("\n").entries()) {
    const [, claude, toolreel, call] = ROW.exec(text) ?? [];
    const [key, value] = splitWord(text);
    const current = found.at(-1);
    if (key === "#") found.push({ name: value, path, mode: "default", files: {}, addDirs: [], rows: [] });
    else if (call) current.rows.push({ claude, toolreel, call, line });
    else if (key === "mode") current.mode = value;
    else if (key === "trusted") current.isTrusted = true;
    else if (key === "add-dir") current.addDirs.push(value);
    else if (/^[A-Z]/.test(key)) addHook(current.files, key, JSON.parse(value));
    else if (key) current.files[key] = JSON.parse(value);
  }
  return found;
}

function addHook(files, event, { matcher, ...hook }) {
  files.user ??= {};
  files.user.hooks ??= {};
  files.user.hooks[event] ??= [];
  files.user.hooks[event].push({ matcher, hooks: [{ type: "command", ...hook }] });
}

/** A shell's folder carries over to the next call, so a row that may move it is followed by a step back. */
export const stepsOf = ({ rows }) =>
  rows.flatMap(({ call }, row) => [
    { call, row },
    ...(/^Bash .*\b(cd|pushd)\b/.test(call) ? [{ call: "Bash cd {app}" }] : []),
  ]);

export function toolUse(call, app) {
  const [name, rest] = splitWord(call.replaceAll("{app}", app));
  if (rest.startsWith('{"')) return { name, input: JSON.parse(rest) };
  if (name === "Bash") return { name, input: { command: rest.replaceAll("⏎", "\n") } };
  const path = /^[/~]/.test(rest) ? rest : `${app}/${rest}`;
  const inputs = {
    Read: { file_path: path },
    Write: { file_path: path, content: "new\n" },
    Edit: { file_path: path, old_string: "foo", new_string: "bar" },
    Grep: { pattern: "foo", path },
    Glob: { pattern: "*", path },
  };
  return { name, input: inputs[name] };
}

/** What toolreel did, in the table's words. */
export const markSafe = ({ rows }, outcomes) =>
  outcomes.map((outcome, at) => (outcome === "runs" && rows[at].toolreel === "safe" ? "safe" : outcome));

/** Writes both clients' outcomes into a case's rows. */
export function record({ path, rows }, claude, toolreel) {
  const lines = readFileSync(path, "utf8").split("\n");
  for (const [at, { line, call }] of rows.entries()) {
    lines[line] = `${claude[at].padEnd(5)} ${toolreel[at].padEnd(5)} ${call}`;
  }
  writeFileSync(path, lines.join("\n"));
}
