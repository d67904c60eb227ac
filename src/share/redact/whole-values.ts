// Values without quotes of their own whose end is plain from the line around them, so that they can hold any character.
import type { Assignment, Value } from "./assignments.js";
import { GUTTER, matchAt } from "./lines.js";
import { isSecretValue } from "./names.js";
import { isCode, isGenerated, isWords } from "./values.js";

/** Nothing stands before the name but a list's dash, a comment's sign or a word that declares it. */
const STARTS_LINE = new RegExp(
  `(?<=(?:^|\\n)${GUTTER}[-+]?[ \\t]{0,40}(?:[-#;|] {0,8})?(?:(?:export|set|SET|ENV|ARG|declare -x) |Environment=)?(?:[A-Za-z]{1,16} (?=[A-Za-z]+:))?)`,
  "y",
);
const ENVIRONMENT_NAME = /^[-+]?[A-Z][A-Z\d_]*$/;
const OPENING_QUOTE = /["'`]|\\{1,7}"(?:[^"\n]{0,200}"(?:$|[\s,;)}\]\\]))/y;
const AFTER_DASH = /(?<=(?:\s-|\s-e|--env|--build-arg|--set) |Environment=)/y;
const RUN = /\S{1,4096}/y;
const SHELL_WORD = /(?:[^\s"'`\\]|\\[^\w\s"'`\\]){1,4096}/y;
const LINE_END = /[ \t]{0,40}(?:$|[\r\n]|(?<=\s)(?:# |\|))/y;
/** Up to the next field of a connection string, or its end. ODBC puts a value with a `;` in braces. */
const CONNECTION_FIELD = /\{([^}\n]{1,200})\}(?=[;"'\s]|$)|[^;\s"'`\\]{1,200}/y;
const IN_CONNECTION = /(?<=[A-Za-z]{2}=[^;\n]{0,200}; ?)/y;
const NEXT_FIELD = /[&;][A-Za-z_]{2,20}(?: [A-Za-z]{2,20})?=/;
const PHRASE = /[\p{L}\d]{2,24}(?: [\p{L}\d]{2,24}){2,23}(?=[ \t]{0,8}(?:$|[\r\n]))/uy;
/** A sentence about a secret has one of these, and so has a command that follows `NAME=value`. */
const IN_NO_PHRASE =
  /\b(?:an?|and|as|be|by|for|from|i[fnst]|not?|o[fnr]|the|this|to|with|your|await|new|pass\w*|secrets?|tokens?|keys?|str\w*|optional|required|npm|npx|pnpm|yarn|bun|node|python\d?|uv|go|cargo|make|docker|psql|mysql|git|gh|bundle|rails|php|java|mvn|terraform|run|sudo)\b/i;
/** The simpler rules read such a value whole. */
const SIMPLE = /^[\w./+=-]*[,;]?$/;

/** `isData` says that its start was taken for a secret already, so that the rest is no code either. */
export function wholeValue(text: string, assignment: Assignment, isData = false): Value | undefined {
  const { secrecy, at, isInAddress, sign } = assignment;
  if (isInAddress || sign === ":-") return undefined;
  const found =
    inElement(text, assignment) ??
    inQuotedPair(text, assignment) ??
    inConnection(text, assignment) ??
    inLine(text, assignment, isData);
  const [start, value] = found ?? [at, ""];
  return value && isSecretValue(secrecy, value) ? { start, end: start + value.length, isSecret: true } : undefined;
}

type Found = [start: number, value: string] | undefined;

const inElement = (text: string, { sign, at }: Assignment): Found =>
  sign === ">" ? [at, matchAt(/[^<]*/y, text, at)?.[0] ?? ""] : undefined;

/** `"DB_PASSWORD=two words"`, as in a compose file or after `docker run -e`. */
function inQuotedPair(text: string, { name, nameAt, sign, at }: Assignment): Found {
  const quote = text.charAt(nameAt - 1);
  if (sign !== "=" || !/["']/.test(quote) || !ENVIRONMENT_NAME.test(name)) return undefined;
  const value = matchAt(quote === '"' ? /(?:[^"\\\n]|\\.){1,200}(?=")/y : /[^'\n]{1,200}(?=')/y, text, at)?.[0];
  // It can also be a command, or the lines of a file.
  if (!value || /(?:^|[^\\])(?:\\\\)*\\[nr]/.test(value)) return undefined;
  return !value.includes(" ") || matchAt(AFTER_DASH, text, nameAt - 1) ? [at, value] : undefined;
}

function inConnection(text: string, { name, nameAt, sign, at }: Assignment): Found {
  if (sign !== "=" || !/^(?:password|pwd)$/i.test(name) || !matchAt(IN_CONNECTION, text, nameAt)) return undefined;
  const { 0: field = "", 1: braced } = matchAt(CONNECTION_FIELD, text, at) ?? [];
  return braced && !isWords(braced) ? [at + 1, braced] : [at, field];
}

function inLine(text: string, assignment: Assignment, isData: boolean): Found {
  const { name, nameAt, secrecy, sign, isLoose, at } = assignment;
  if (matchAt(OPENING_QUOTE, text, at)) return undefined;
  const isEnvironment = sign === "=" && (ENVIRONMENT_NAME.test(name) || name.startsWith("--"));
  const startsLine = matchAt(STARTS_LINE, text, nameAt) !== null || sign.endsWith("value: ");
  if (!startsLine && !isEnvironment && !name.startsWith("--")) return amongWords(text, assignment);

  const phrase = startsLine && !isLoose && secrecy === "certain" ? matchAt(PHRASE, text, at)?.[0] : undefined;
  if (phrase && (isEnvironment || /^[a-z\d ]+$/.test(phrase)) && !IN_NO_PHRASE.test(phrase)) return [at, phrase];

  const value = matchAt(startsLine ? RUN : SHELL_WORD, text, at)?.[0] ?? "";
  if (startsLine && !isEnvironment && !matchAt(LINE_END, text, at + value.length)) return undefined;
  const isOdd = isGenerated(value);
  // After a mere space, a word is more likely prose.
  if (
    isLoose &&
    !(
      /^[\s|=]+$/.test(sign) &&
      (isOdd || (secrecy === "certain" && sign !== "=" && /^(?=.*\d)(?=.*[a-z]{3})[\w!@#$%&*-]+$/i.test(value)))
    )
  )
    return undefined;
  if (isLoose) return [at, value];
  if (!startsLine && /[;)]$/.test(value)) return undefined;
  if (SIMPLE.test(value) && !(isOdd && /[+=]/.test(value))) return undefined;
  if (secrecy !== "certain" && !isOdd) return undefined;
  // The lines of an escaped text, or the fields of a form.
  if (/\\[nr](?:\\n)?(?:$|[A-Z_]{3,}=)/.test(value) || (!isOdd && /\\[nrt]/.test(value))) return undefined;
  if (sign === "=" && !isEnvironment && !name.includes(".") && NEXT_FIELD.test(value)) return undefined;
  if (isData) return startsLine && !/^[\w./+=-]+[)\]}>,;"'`]+$/.test(value) ? [at, value] : undefined;
  // `Summer(2024)` is no call.
  return isCode(value) && !/^[A-Z][a-z]+[([]\d{2,}[)\]]!?$/.test(value) ? undefined : [at, value];
}

/** In the middle of a line, as in `host=db password=… sslmode=require`. Only a generated value is told from code there. */
function amongWords(text: string, { nameAt, secrecy, isLoose, at }: Assignment): Found {
  const value = secrecy === "certain" && !isLoose && text[nameAt - 1] === " " ? matchAt(SHELL_WORD, text, at)?.[0] : "";
  return value &&
    isGenerated(value) &&
    !/[)\]},;]$/.test(value) &&
    !NEXT_FIELD.test(value) &&
    !/^[\w.]+[([]$|^[a-z_.]{3,}[([]/.test(value)
    ? [at, value]
    : undefined;
}
