import {
  type Command,
  type CommandArgument,
  forEachChild,
  type ParsedScript,
  parse,
  type Statement,
  type SyntaxNode,
} from "unbash";
import { addCommand } from "./command.js";
import { arithmeticText, isNumber, noteAssignment, scanArithmetic, scanExpansions } from "./expansions.js";
import { withKnownPaths, withLoop } from "./known-paths.js";
import { type Folders, type Part, reads } from "./parts.js";
import { addRedirects, inputOf, replacesInput } from "./redirects.js";
import { addStep, addUnknown, after, anywhere, either, type Outcome, type Scope, union, within } from "./scope.js";
import { uncheckedIn } from "./unchecked.js";
import { ShellVariables } from "./variables.js";
import { expandWord } from "./words.js";

const MAX_LENGTH = 10_000;
/** Up to here an overlong script is still searched for what a rule denies. */
const MAX_SEARCHED_LENGTH = 50_000;
const MAX_NESTED_SCRIPTS = 200;
/** The analysis relies on what these commands do. */
const FOLLOWED_BY_NAME = /^(?:cd|pushd|seq)$/;

/** Everything that a script would run or open, in order. */
export function analyseScript(script: string, cwd: string, home: string): Part[] {
  let scripts = 0;
  const analyse = (text: string, inner: Scope) => {
    if (++scripts > MAX_NESTED_SCRIPTS) throw new RangeError("too many scripts");
    // Another shell does not have this one's variables.
    return visitScript(parse(text), { ...inner, loops: undefined }, text);
  };
  const scope: Scope = { parts: [], variables: new ShellVariables(), home, folders: [cwd], isCovered: false, analyse };
  if (script.length > MAX_LENGTH) addUnknown(scope, script, "it is over 10,000 characters long");
  if (script.includes("\0")) addUnknown(scope, script, "it holds a NUL character");
  try {
    if (script.length <= MAX_SEARCHED_LENGTH) {
      const parsed = parse(script);
      visitScript(parsed, scope, script);
      scope.parts.push(...uncheckedIn(parsed, script));
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    addUnknown(scope, script, "it is too intricate to follow");
  }
  for (const subject of scope.variables.doubtful()) {
    addUnknown(scope, subject, "arithmetic on a variable that may hold text can run commands");
  }
  return scope.parts;
}

function visitScript(script: ParsedScript, scope: Scope, subject: string): Folders {
  const folders = after(visitList(script.commands, scope));
  const [error] = script.errors ?? [];
  if (error) addUnknown(scope, subject, `it cannot be parsed (${error.message})`);
  return folders;
}

const scan = (node: SyntaxNode, scope: Scope) => scanExpansions(node, scope, visitScript);

function visitList(statements: readonly Statement[], scope: Scope): Outcome {
  let outcome = either(scope.folders);
  for (const { command, background } of statements) {
    const folders = after(outcome);
    const result = visit(command, within(scope, folders));
    outcome = background ? either(folders) : result;
  }
  return outcome;
}

function visit(node: SyntaxNode, scope: Scope): Outcome {
  const unmoved = either(scope.folders);
  switch (node.type) {
    case "Command":
      return visitCommand(node, scope);
    case "CompoundList":
      return visitList(node.commands, scope);
    case "BraceGroup":
      return visit(node.body, scope);
    case "Subshell":
      visit(node.body, scope);
      return unmoved;
    case "Pipeline": {
      const partsBefore = scope.parts.length;
      const outcomes = node.commands.map((command, index) =>
        command.type === "Command" ? visitCommand(command, scope, index > 0) : visit(command, scope),
      );
      if (node.prefixes.some(({ type }) => type === "Time")) {
        for (const part of scope.parts.slice(partsBefore)) if (part.type === "command") part.isTimed = true;
      }
      const last = outcomes.at(-1) ?? unmoved;
      // Some shells run the last command of a pipeline in the shell itself.
      return either(union(scope.folders, after(last)));
    }
    case "AndOr":
      return node.commands.reduce((before, command, index) => {
        const isOr = node.operators[index - 1] === "||";
        const { passed, failed } = visit(command, within(scope, isOr ? before.failed : before.passed));
        if (index === 0) return { passed, failed };
        return isOr
          ? { passed: union(before.passed, passed), failed }
          : { passed, failed: union(before.failed, failed) };
      }, unmoved);
    case "Redirected":
      for (const redirect of node.redirects) scan(redirect, scope);
      addRedirects(scope, node.redirects);
      return either(union(scope.folders, after(visit(node.command, scope))));
    case "If": {
      let rest = scope.folders;
      const ends = [node, ...node.elif].map((branch) => {
        const { passed, failed } = visit(branch.clause, within(scope, rest));
        rest = failed;
        return after(visit(branch.then, within(scope, passed)));
      });
      return either(union(...ends, node.else ? after(visit(node.else, within(scope, rest))) : rest));
    }
    case "Case": {
      scan(node.word, scope);
      for (const pattern of node.items.flatMap((item) => item.pattern)) scan(pattern, scope);
      return either(
        visitInTurn(
          node.items.map(({ body }) => body),
          scope,
        ),
      );
    }
    case "While":
      return visitLoop([node.clause, node.body], scope);
    case "For":
    case "Select": {
      const values = node.wordlist ?? [];
      for (const word of values) scan(word, scope);
      const isNumeric = values.length > 0 && values.every(({ text }) => isNumber(text));
      noteAssignment(scope, node.name.value, `for ${node.name.text}`, isNumeric);
      return visitFor(node.name.value, values, node.body, scope);
    }
    case "ArithmeticFor":
    case "ArithmeticCommand": {
      const expressions = node.type === "ArithmeticFor" ? [node.initialize, node.test, node.update] : [node.expression];
      for (const expression of expressions) if (expression) scan(expression, scope);
      const text = node.type === "ArithmeticFor" ? expressions.map(arithmeticText).join("; ") : node.body;
      scanArithmetic(text, scope, `((${text}))`);
      return node.type === "ArithmeticFor" ? visitLoop([node.body], scope) : unmoved;
    }
    case "TestCommand":
      scan(node.expression, scope);
      addTestedFiles(node.expression, scope);
      return unmoved;
    case "Function": {
      addStep(scope, `${node.name.text}()`, "it defines a function");
      if (FOLLOWED_BY_NAME.test(node.name.value)) addUnknown(scope, node.name.text, "it redefines a command", true);
      // It may be called from any folder, and leave the shell in another.
      const start = anywhere(scope.folders);
      return after(visit(node.body, within(scope, start))) === start ? unmoved : either(start);
    }
    case "Coproc":
      addUnknown(scope, "coproc", "coprocesses are not understood");
      if (node.name) scan(node.name, scope);
      visit(node.body, scope);
      return unmoved;
    default:
      addUnknown(scope, node.type, "this construct is not understood");
      return unmoved;
  }
}

/** Each body may run or not. */
function visitInTurn(bodies: readonly SyntaxNode[], scope: Scope): Folders {
  return bodies.reduce((folders, body) => union(folders, after(visit(body, within(scope, folders)))), scope.folders);
}

/** A loop that changes folder starts its later rounds in folders that cannot be told. */
function visitLoop(bodies: readonly SyntaxNode[], scope: Scope): Outcome {
  const partsBefore = scope.parts.length;
  const folders = visitInTurn(bodies, scope);
  if (scope.folders.includes(undefined) || folders.length === scope.folders.length) return either(folders);
  scope.parts.length = partsBefore;
  return either(visitInTurn(bodies, within(scope, anywhere(scope.folders))));
}

function visitFor(name: string, values: readonly CommandArgument[], body: SyntaxNode, scope: Scope): Outcome {
  const partsBefore = scope.parts.length;
  const assignments = scope.variables.timesAssigned(name);
  const words = values.flatMap((value) => expandWord(value, scope.home));
  const outcome = visitLoop([body], { ...scope, loops: withLoop(scope, name, words) });
  if (scope.variables.timesAssigned(name) === assignments) return outcome;
  // The body sets the variable too, so it could hold anything.
  for (const part of scope.parts.slice(partsBefore)) {
    if (part.type === "command") for (const word of part.words) word.paths = undefined;
  }
  return outcome;
}

function visitCommand(node: Command, scope: Scope, isPiped = false): Outcome {
  forEachChild(node, (child) => scan(child, scope));
  const assignments = node.prefix.filter((item) => item.type === "Assignment");
  // `flatMap` costs several times as much as this loop.
  const words = node.name ? expandWord(node.name, scope.home) : [];
  for (const argument of node.name ? node.args : []) {
    for (const word of expandWord(argument, scope.home)) words.push(withKnownPaths(word, scope));
  }
  for (const { name, text, value } of assignments) {
    const isNumeric = value.type === "Word" && isNumber(value.text);
    if (words.length === 0) noteAssignment(scope, name, text, isNumeric);
    else scope.variables.assign(name, isNumeric);
  }
  const readsPipe = isPiped && !node.redirects.some(replacesInput);
  const outcome = addCommand(scope, { assignments, words, input: inputOf(node.redirects, scope.home), readsPipe });
  addRedirects(scope, node.redirects);
  return outcome;
}

function addTestedFiles(node: SyntaxNode, scope: Scope): void {
  const { folders, isCovered } = scope;
  let files: CommandArgument[] = [];
  if (node.type === "TestUnary" && !/^-[nzvRot]$/.test(node.operator)) files = [node.operand];
  else if (node.type === "TestBinary" && /^-(?:nt|ot|ef)$/.test(node.operator)) files = [node.left, node.right];
  else if (node.type === "TestBinary" && /[*?[]/.test(node.right.text) && node.operator !== "=~") {
    scope.parts.push({ type: "unchecked", subject: node.right.text, what: "a pattern in a test", passesBy: "blanket" });
  } else if (node.type !== "Word") forEachChild(node, (child) => addTestedFiles(child, scope));
  for (const word of files.flatMap((file) => expandWord(file, scope.home))) {
    scope.parts.push({ type: "redirect", subject: word.text, access: reads(word), folders, isCovered });
  }
}
