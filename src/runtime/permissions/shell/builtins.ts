import { setOf } from "./parts.js";
import { assignsByPrintf, mayTestVariable } from "./programs.js";
import { type ShellVariables, steersShell } from "./variables.js";
import { isCertain, type Word } from "./words.js";

/** These change what later words mean, or evaluate their arguments. */
const REDEFINERS = setOf("alias shopt hash enable bind complete compgen fc let");
/** These take names of variables, and evaluate a subscript in one. */
const ASSIGNERS = setOf("declare typeset local export readonly read mapfile readarray getopts unset");
const QUOTED_CODE = /(?:\[|=\().*(?:\$\(|`)/s;

/** Whether the shell may run text from the arguments, now or later. Notes the variables that they set. */
export function mayEvaluate(program: string, args: readonly Word[], variables: ShellVariables): boolean {
  if (program === "test" || program === "[") return mayTestVariable(args);
  if (program === "set")
    return args.some(({ value }) => /^-[a-z]*[kH]|^(?:keyword|history|physical)$|^-\w*P/.test(value));
  if (program === "env") {
    const names = args.flatMap(({ value }) => /^([^=]+)=/.exec(value)?.[1] ?? []);
    for (const name of names) variables.assign(name, false);
    return names.some(steersShell);
  }
  const assigns =
    ASSIGNERS.has(program) ||
    (program === "printf" && assignsByPrintf(args)) ||
    (program === "wait" && args.some(({ value }) => /^-\w*p/.test(value)));
  if (!assigns) return REDEFINERS.has(program);
  return args.map((word) => isObscureName(program, word, variables)).includes(true);
}

function isObscureName(program: string, word: Word, variables: ShellVariables): boolean {
  const { value } = word;
  const name = /^(?:-\w*?[av])?(\w+)(?:\+?=|$)/.exec(value)?.[1];
  if (name) variables.assign(name, /^\w+=\d+$/.test(value));
  if (QUOTED_CODE.test(value)) return true;
  if (name) return steersShell(name);
  const setsAttribute = /^-\w*[inC]/.test(value) && program !== "read";
  return setsAttribute || value.includes("[") || !isCertain(word);
}
