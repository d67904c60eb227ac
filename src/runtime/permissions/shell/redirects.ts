import type { Redirection } from "unbash";
import { noteAssignment } from "./expansions.js";
import { reads, writes } from "./parts.js";
import { addUnknown, type Scope } from "./scope.js";
import { computed, expandWord, literal, type Word } from "./words.js";

/** Adds the files that redirects open. */
export function addRedirects(scope: Scope, redirects: readonly Redirection[]): void {
  const { folders, isCovered } = scope;
  for (const redirect of redirects) {
    const { descriptor, operator } = redirect;
    if (descriptor?.type === "FileDescriptorVariable") {
      noteAssignment(scope, descriptor.name, `{${descriptor.name}}${operator}`, false);
      if (descriptor.name.includes("[")) addUnknown(scope, descriptor.name, "the shell evaluates this name");
    }
    if (redirect.type !== "Redirect" || !redirect.target) continue;
    if (operator.endsWith("&") && /^(?:\d+-?|-)$/.test(redirect.target.text)) continue;
    const subject = `${descriptor?.type === "FileDescriptor" ? descriptor.value : ""}${operator} ${redirect.target.text}`;
    // Bash expands the target of `>&` a second time.
    if (operator === ">&" && /[$`]/.test(redirect.target.text))
      addUnknown(scope, subject, "its target is expanded twice");
    for (const word of expandWord(redirect.target, scope.home)) {
      const accesses =
        operator === "<>" ? [reads(word), writes(word)] : [operator[0] === "<" ? reads(word) : writes(word)];
      for (const access of accesses) scope.parts.push({ type: "redirect", subject, access, folders, isCovered });
    }
  }
}

export const replacesInput = ({ operator, descriptor }: Redirection): boolean =>
  descriptor ? descriptor.type === "FileDescriptor" && descriptor.value === 0 : operator.startsWith("<");

/** The text on a command's standard input, where a here-document or here-string gives it. */
export function inputOf(redirects: readonly Redirection[], home: string): Word | undefined {
  const last = redirects.findLast(replacesInput);
  if (last?.type === "HereString") return last.target && expandWord(last.target, home)[0];
  if (last?.type !== "HereDoc") return undefined;
  const text = last.operator === "<<-" ? last.body.text.replace(/^\t+/gm, "") : last.body.text;
  return last.delimiter?.quoted || !/[$`\\]/.test(text) ? literal(text) : computed(text);
}
