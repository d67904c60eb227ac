import { basename } from "node:path";
import { mayEvaluate } from "./builtins.js";
import { changeFolder, describeCd, targetOfCd } from "./cd.js";
import { describeFind } from "./find.js";
import { fromSubcommand } from "./git.js";
import { type Behaviour, type Folders, setOf } from "./parts.js";
import { describe } from "./programs.js";
import { addUnknown, anywhere, either, type Outcome, type Scope, union } from "./scope.js";
import { allowSpellings, spell } from "./spellings.js";
import { isHarmlessExport, steersShell } from "./variables.js";
import { isCertain, PLAIN_WORD, type Word } from "./words.js";
import { launchedBy, NEEDS_EXACT_RULE, SHELLS, type ShellCall, shellCall, unwrap } from "./wrappers.js";

export interface SimpleCommand {
  assignments: readonly { name: string; text: string }[];
  words: readonly Word[];
  /** Its here-document or here-string. */
  input?: Word;
  /** Its input is the output of the command before it. */
  readsPipe?: boolean;
}

const MAX_PARTS = 2000;
const MAX_WORDS = 2000;
const MAX_WRAPPERS = 16;
const POSIX_SHELLS = setOf("sh bash dash");
/** Another shell reads these differently: to dash, `echo &>/dev/null rm x` is two commands. */
const BASH_ONLY = /\$['[]|\[\[|(?<!\$)\(\(|&>/;
const COMPUTED_SCRIPT = "its script is known only when it runs";

/** Adds the parts of a simple command, and of all that it starts. */
export function addCommand(scope: Scope, command: SimpleCommand): Outcome {
  if (scope.parts.length > MAX_PARTS || command.words.length > MAX_WORDS) throw new RangeError("too many words");
  const layers = [command.words];
  for (let inner = unwrap(command.words); inner; inner = unwrap(inner)) {
    if (layers.push(inner) > MAX_WRAPPERS) throw new RangeError("too many wrappers");
  }
  const words = layers.at(-1) ?? [];
  const name = words[0];
  if (!name) return either(scope.folders);
  const args = words.slice(1);

  const program = basename(name.value).toLowerCase();
  const prefix = command.assignments.map(({ text }) => text);
  const subject = spell(prefix, command.words);
  // `IFS= read` changes only how that one line is split.
  const assigned = command.assignments.map(({ name }) => name).filter((name) => name !== "IFS" || program !== "read");
  const exported =
    assigned.find((name) => !isHarmlessExport(name)) ??
    command.assignments.find(({ name, text }) => assigned.includes(name) && !PLAIN_WORD.test(text))?.name;
  const isPlain = program === name.value && exported === undefined;
  const shell = SHELLS.has(program) ? shellCall(args) : undefined;
  const isTransparent = Boolean(isPlain && POSIX_SHELLS.has(program) && shell?.isPlain && shell.script);

  let behaviour: Behaviour =
    program === "cd" ? describeCd(args, scope.home) : describe(program, args, command.readsPipe);
  if (isTransparent) behaviour = { effect: "reads", accesses: [] };
  if (!isPlain) behaviour = { ...behaviour, effect: "runs", doubt: exported && `${exported} may change what it does` };
  const { spellings, narrowSpelling } = allowSpellings(
    program,
    exported ? prefix : [],
    words,
    command.input !== undefined,
  );
  // Field by field, as spreading into the middle of an object is slow.
  scope.parts.push({
    type: "command",
    effect: behaviour.effect,
    accesses: behaviour.accesses,
    doubt: behaviour.doubt,
    spellings,
    narrowSpelling,
    subject,
    words,
    folders: scope.folders,
    isCovered: scope.isCovered || !isCertain(name) || program === "eval",
    forms: program === "git" ? [...layers, [name, ...fromSubcommand(args)]] : layers,
    wrappedSpelling: layers.length > 1 || prefix.length > 0 ? subject : undefined,
    needsExactRule: behaviour.needsExactRule || NEEDS_EXACT_RULE.has(program),
  });

  if (!isCertain(name)) {
    addUnknown(scope, subject, "its program is known only when it runs");
    return either(anywhere(scope.folders));
  }
  if (assigned.some(steersShell) || mayEvaluate(program, args, scope.variables)) {
    addUnknown(scope, subject, "a shell may run text from its arguments", true);
  }
  if (shell) addShell(scope, subject, program, shell, isTransparent, command.input);
  addLaunched(scope, subject, program, args, command.input);
  return outcomeOf(scope, subject, program, args, isPlain && layers.length === 1);
}

function addShell(
  scope: Scope,
  subject: string,
  program: string,
  shell: ShellCall,
  isTransparent: boolean,
  input?: Word,
) {
  const { script } = shell;
  if (shell.readsInput) {
    // Even a here-document is unsure: a command in it can eat part of the script, such as a `#`.
    addUnknown(scope, subject, "it runs its input as a script");
    if (input) scope.analyse(input.value, { ...scope, isCovered: true });
  }
  if (!script) return;
  if (!isCertain(script)) addUnknown(scope, subject, COMPUTED_SCRIPT);
  else if (program !== "bash" && BASH_ONLY.test(script.value)) {
    addUnknown(scope, subject, `${program} may read its script otherwise than Bash`, scope.isCovered || !isTransparent);
  }
  // What is known of a computed script may still be enough for a deny rule.
  scope.analyse(script.value, { ...scope, isCovered: scope.isCovered || !isTransparent || !isCertain(script) });
}

/** For text that another part answers for, and that deny rules must still see. */
function addCoveredScript(scope: Scope, subject: string, words: readonly Word[]): Folders {
  if (!words.every(isCertain)) addUnknown(scope, subject, COMPUTED_SCRIPT, true);
  return scope.analyse(words.map(({ value }) => value).join(" "), { ...scope, isCovered: true });
}

function addLaunched(scope: Scope, subject: string, program: string, args: readonly Word[], input?: Word): void {
  const commands = program === "find" ? describeFind(args).commands : launchedBy(program, args);
  if (commands.length === 0) return;
  const moves = program === "chroot" || args.some(({ value }) => /^(?:-[CD]|--chdir|-execdir|-okdir)/.test(value));
  const inner = { ...scope, isCovered: true, folders: moves ? anywhere(scope.folders) : scope.folders };
  for (const words of commands) {
    const isScript = program === "watch" || /[\s;|&]/.test(words[0]?.value ?? "");
    if (isScript) addCoveredScript(inner, subject, words);
    else addCommand(inner, { assignments: [], words, input });
  }
}

/** For the commands that act on the shell itself. */
function outcomeOf(scope: Scope, subject: string, program: string, args: readonly Word[], isDirect: boolean): Outcome {
  const { folders } = scope;
  switch (program) {
    case "eval":
      addUnknown(scope, subject, "eval runs text as code");
      return either(anywhere(addCoveredScript(scope, subject, args)));
    case "source":
    case ".":
      if (shellCall(args).readsInput) addUnknown(scope, subject, COMPUTED_SCRIPT);
      return either(folders);
    case "trap": {
      const action = args.filter(({ value }) => !value.startsWith("-")).slice(0, 1);
      const start = anywhere(folders);
      return either(addCoveredScript({ ...scope, folders: start }, subject, action) === start ? folders : start);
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
