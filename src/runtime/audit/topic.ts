import type { Reason } from "../permissions/types.js";
import { effectBehind, type RecordedCall } from "./calls.js";

const HAS_VERBS = /^(git|gh|go|npm|pnpm|yarn|bun|npx|cargo|docker|kubectl|uv|pip3?|mix|dotnet|make|just|mise|brew)$/;

/** What a question is about, without the details that differ each time: `Bash(git commit)`, `Edit`. */
export function topicOf(call: RecordedCall, { subject, why }: Reason): string {
  const effect = effectBehind(call, subject);
  if (effect?.type === "fetch") return `WebFetch(${subject})`;
  if (effect?.type === "read" || effect?.type === "write") return effect.type === "read" ? "Read" : "Edit";
  if (effect?.type !== "shell") return call.request.names[0] ?? "";
  // The subject is then the whole script, whose first program is not the cause.
  const syntax = /^it has (.+?), (?:so it needs a|which no) rule/.exec(why)?.[1];
  if (syntax) return `Bash(${syntax})`;
  const redirect = /^[\d&]*([<>])/.exec(subject)?.[1];
  if (redirect) return `Bash(${redirect} file)`;
  const [program = "", ...rest] = subject.replace(/^(\w+=\S* +)+(?=\S)/, "").split(/\s+/, 3);
  const verbs = HAS_VERBS.test(program) ? rest.slice(0, rest[0] === "run" || program === "gh" ? 2 : 1) : [];
  return `Bash(${[program.slice(0, 60), ...verbs.filter((verb) => /^[a-z][\w:-]*$/.test(verb))].join(" ")})`;
}
