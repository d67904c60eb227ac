import { basename, isAbsolute, resolve } from "node:path";
import { joinAsWritten } from "../paths.js";
import { describeFind } from "./find.js";
import { fromSubcommand } from "./git.js";
import { type Behaviour, type Folders, reads, setOf } from "./parts.js";
import { assignsByPrintf, describe, mayTestVariable } from "./programs.js";
import { addUnknown, anywhere, either, type Outcome, type Scope, union } from "./scope.js";
import { isHarmlessExport, steersShell } from "./variables.js";
import { computed, isCertain, literal, type Word } from "./words.js";
import { FED_ARGUMENTS, launchedBy, NEEDS_EXACT_RULE, SHELLS, shellCall, unwrap } from "./wrappers.js";

export interface SimpleCommand {
  assignments: readonly { name: string; text: string }[];
  words: readonly Word[];
  /** Its here-document or here-string. */
  input?: Word;
}

const MAX_PARTS = 2000;
const MAX_WRAPPERS = 16;
const POSIX_SHELLS = setOf("sh bash dash");
/** Given no file, these run their input, so a rule for their words alone would allow any code. */
const INTERPRETER = /^(?:python[\d.]*|node|deno|bun|ruby|perl|php|lua|psql|mysql|sqlite3|osascript)$/;
/** These change what later words mean. */
const REDEFINERS = setOf("alias shopt hash enable bind complete compgen fc let");
/** These take names of variables, and evaluate a subscript in one. */
const ASSIGNERS = setOf("declare typeset local export readonly read mapfile readarray getopts unset wait printf");

/** Adds the parts of a simple command, and of all that it starts. */
export function addCommand(scope: Scope, command: SimpleCommand): Outcome {
  if (scope.parts.length > MAX_PARTS) throw new RangeError("too many commands");
  const layers = [command.words];
  for (let inner = unwrap(command.words); inner; inner = unwrap(inner)) {
    if (layers.push(inner) > MAX_WRAPPERS) throw new RangeError("too many wrappers");
  }
  const words = layers.at(-1) ?? [];
  const [name, ...args] = words;
  if (!name) return either(scope.folders);

  const prefix = command.assignments.map(({ text }) => text);
  const spell = (layer: readonly Word[], before: string[]) => [...before, ...layer.map(({ text }) => text)].join(" ");
  const subject = spell(command.words, prefix);
  const program = basename(name.value).toLowerCase();
  const exported = command.assignments.find((assignment) => !isHarmlessExport(assignment.name));
  const isScopedIfs = program === "read" && prefix.every((text) => text.startsWith("IFS="));
  const isPlain = program === name.value && (!exported || isScopedIfs);

  let behaviour = program === "cd" ? describeCd(args, scope.home) : describe(program, args);
  const call = SHELLS.has(program) ? shellCall(args) : undefined;
  const script = call?.script ?? (call?.readsInput ? (command.input ?? computed("")) : undefined);
  const isTransparent = isPlain && call?.isPlain && script && isCertain(script) && POSIX_SHELLS.has(program);
  if (isTransparent) behaviour = { effect: "reads", accesses: [] };
  if (!isPlain && behaviour.effect !== "runs") {
    behaviour = { ...behaviour, effect: "runs", doubt: exported && `${exported.name} may change what it does` };
  }

  const kept = exported ? prefix : [];
  const spelling = spell(words, kept);
  const spellings = [spelling];
  if (!exported && words.every((word) => isCertain(word) && /^[^\s*?[$]+$/.test(word.value))) {
    spellings.push(words.map(({ value }) => value).join(" "));
  }
  const runsInput =
    INTERPRETER.test(program) && (command.input || args.every(({ value }) => /^-(?!-version)/.test(value)));
  const varies =
    runsInput ||
    words.includes(FED_ARGUMENTS) ||
    [...kept, ...words.filter((word) => word.isComputed).map(({ text }) => text)].some((text) => /\$[^(]/.test(text));
  scope.parts.push({
    type: "command",
    ...behaviour,
    subject,
    folders: scope.folders,
    isCovered: scope.isCovered || Boolean(isTransparent) || !isCertain(name) || program === "eval",
    forms: program === "git" ? [...layers, [name, ...fromSubcommand(args)]] : layers,
    spellings,
    wrappedSpelling: layers.length > 1 || prefix.length > 0 ? subject : undefined,
    narrowSpelling: varies ? undefined : spelling,
    needsExactRule: behaviour.needsExactRule || NEEDS_EXACT_RULE.has(program),
  });

  if (!isCertain(name)) {
    addUnknown(scope, subject, "its program is known only when it runs");
    return either(anywhere(scope.folders));
  }
  if (!isScopedIfs && command.assignments.some((assignment) => steersShell(assignment.name))) {
    addUnknown(scope, subject, "it changes how a shell reads commands", true);
  }
  if (script) addScript({ ...scope, isCovered: scope.isCovered || !isTransparent }, subject, [script], scope.isCovered);
  addLaunched(scope, subject, program, args, command.input);
  addShellChanges(scope, subject, program, args);
  return outcomeOf(scope, subject, program, args, isPlain && layers.length === 1);
}

function addScript(scope: Scope, subject: string, words: readonly Word[], isCovered = scope.isCovered): Folders {
  if (!words.every(isCertain)) addUnknown(scope, subject, "its script is known only when it runs", isCovered);
  // What is known of a computed script may still be enough for a deny rule.
  const known = words.every(isCertain) ? scope : { ...scope, isCovered: true };
  return scope.analyse(words.map(({ value }) => value).join(" "), known);
}

function addLaunched(scope: Scope, subject: string, program: string, args: readonly Word[], input?: Word): void {
  const commands = program === "find" ? describeFind(args).commands : launchedBy(program, args);
  if (commands.length === 0) return;
  const moves = program === "chroot" || args.some(({ value }) => /^(?:-[CD]|--chdir|-execdir|-okdir)/.test(value));
  const inner = { ...scope, isCovered: true, folders: moves ? anywhere(scope.folders) : scope.folders };
  for (const words of commands) {
    const isScript = program === "watch" || /[\s;|&]/.test(words[0]?.value ?? "");
    if (isScript) addScript(inner, subject, words);
    else addCommand(inner, { assignments: [], words, input });
  }
}

function addShellChanges(scope: Scope, subject: string, program: string, args: readonly Word[]): void {
  let isObscure = REDEFINERS.has(program) || ((program === "test" || program === "[") && mayTestVariable(args));
  if (program === "env") isObscure = args.some(({ value }) => steersShell(value.split("=")[0] ?? ""));
  if (ASSIGNERS.has(program) && (program !== "printf" || assignsByPrintf(args))) {
    for (const word of args) {
      const name = /^(?:-[av])?(\w+)(?:\+?=|$)/.exec(word.value)?.[1];
      if (name) scope.numbers.assign(name, /^\w+=\d+$/.test(word.value));
      const evaluates = /^-\w*[inC]/.test(word.value) && program !== "read";
      isObscure ||= name
        ? steersShell(name)
        : evaluates || (word.value.includes("[") && program !== "printf") || (!isCertain(word) && program !== "wait");
      isObscure ||= /\[.*(?:\$\(|`)|=\(.*(?:\$\(|`)/s.test(word.value);
    }
  }
  if (isObscure) addUnknown(scope, subject, "the shell may run text from its arguments", true);
  if ((program === "source" || program === ".") && shellCall(args).readsInput) {
    addUnknown(scope, subject, "its script is known only when it runs");
  }
}

function outcomeOf(scope: Scope, subject: string, program: string, args: readonly Word[], isDirect: boolean): Outcome {
  const { folders } = scope;
  switch (program) {
    case "eval":
      addUnknown(scope, subject, "eval runs text as code");
      return either(anywhere(scope.analyse(args.map(({ value }) => value).join(" "), { ...scope, isCovered: true })));
    case "trap": {
      const action = args.filter(({ value }) => !value.startsWith("-")).slice(0, 1);
      return either(
        union(folders, addScript({ ...scope, isCovered: true, folders: anywhere(folders) }, subject, action)),
      );
    }
    case "cd":
    case "pushd": {
      const moved = changeFolder(folders, targetOfCd(args, scope.home));
      return { passed: isDirect ? moved : union(folders, moved), failed: folders };
    }
    case "popd":
      return either(anywhere(folders));
    default:
      return either(folders);
  }
}

function targetOfCd(args: readonly Word[], home: string): Word {
  const [target = literal(home), extra] = args[0]?.value === "--" ? args.slice(1) : args;
  return extra || /^[-+]/.test(target.value) || !isCertain(target) ? computed(target.text) : target;
}

const describeCd = (args: readonly Word[], home: string): Behaviour => ({
  effect: "reads",
  accesses: [reads(targetOfCd(args, home))],
});

function changeFolder(folders: Folders, target: Word): Folders {
  if (!isCertain(target)) return anywhere(folders);
  const moved = (isAbsolute(target.value) ? ["/"] : folders).map((folder) => {
    if (folder === undefined) return [undefined];
    const path = joinAsWritten(folder, target.value);
    // Bash tidies `..` away first, and asks the kernel if that fails.
    return path.includes("..") ? [resolve(path), path] : [resolve(path)];
  });
  return union([], ...moved);
}
