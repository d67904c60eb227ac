// Values without quotes, which only their look and their place tell from code.
import type { Assignment, Value } from "./assignments.js";
import { isAtMargin, matchAt } from "./lines.js";
import { isSecretValue, SCHEME } from "./names.js";
import { isWords } from "./values.js";

const CODE =
  /[&*!@]{0,2}[A-Za-z_$][\w$.?:]{0,80}(?:[([<]|!\()|[([{<]|\/\^|(?:exports|process\.env|os\.environ|self|this|env|var)\./y;
const UNCLOSED = /(?=[^([{<\s]{0,80}[([{<][^\s([{<])[^\s"'`\\)\]}>,]{1,100}(?:$|[\r\n]|\\{1,4}[nr])/y;
/** A backslash ends it only where it starts an escape. */
const BARE = /[^\s"'`\\]*(?:\\[^\s"'`\\nrtu][^\s"'`\\]*){0,16}/y;
/** Up to the next field of a form or a connection string, so that the value is known by itself. */
const FIELD = /[^\s"'`\\]{1,200}?(?=[&;][A-Za-z_]{2,20}(?: [A-Za-z]{2,20})?=)/y;
const IN_ADDRESS = /[^\s"'`\\&#)]*/y;
const REST_OF_LINE = /[^\n\r"'`\\]*/y;
const LINE_END = /[ \t]{0,8}(?:$|[\r\n#]|\\{1,4}[nr])/y;
/** A generated password can have any brackets and quotes, but code ends in one. */
const GENERATED = /(?!\$[{(])(?=[^\s\\]{0,200}\d)[^\s"\\]{7,200}[^\s"'`\\)\]}>,;([{](?=$|[\r\n]|\\{1,4}[nr])/y;
const SETTING = /[^\s"'`\\()[\]{}#;,]{1,100}(?: [^\s"'`\\()[\]{}#;,]{1,100}){0,8}/y;
const ENVIRONMENT_NAME = /^[-+]?[A-Z\d_]+$/;
const MEMBER = /^[a-z_]\w{0,40}\.[\w.]{0,80}(?:password|secret|token|key)$/i;
const TYPE = /^(?:[iuf](?:nt|loat)?\d*|bool|boolean|number|bytes|any|unknown|object|text|read|write|inherit)$/;
const TYPE_NAME = /(?:Str|String|Text|Bytes|Buffer|Type|Field|Object|Key|Token|Secret)$|^Password$/;

/** The rest of a line of an env, INI or properties file, whatever it looks like. */
export function settingValue(text: string, assignment: Assignment, isInSection: () => boolean): Value | undefined {
  const { name, nameAt, secrecy, sign, at } = assignment;
  if (sign.trim() !== "=" || secrecy !== "certain" || !isAtMargin(text, nameAt)) return undefined;
  const generated = sign === "=" ? matchAt(GENERATED, text, at)?.[0] : undefined;
  const value = generated ?? matchAt(SETTING, text, at)?.[0] ?? "";
  const end = at + value.length;
  if (!matchAt(LINE_END, text, end) || !isSecretValue(secrecy, value)) return undefined;
  // After `NAME=value` a command can follow. Outside a section it can be Python, whose variables say what they hold.
  const isData =
    sign === "="
      ? !value.includes(" ") && !MEMBER.test(value) && (ENVIRONMENT_NAME.test(name) || !matchAt(FIELD, text, at))
      : (value.length > 4 && !/[. ]|pass|pw|secret|token|key/i.test(value)) || isInSection();
  return isData ? { start: at, end, isSecret: true } : undefined;
}

export function bareValue(text: string, assignment: Assignment): Value {
  const { name, secrecy, sign, isInAddress, at } = assignment;
  const start = at + (SCHEME.exec(text.slice(at, at + 16))?.[0].length ?? 0);
  const isEnvironment = sign === "=" && (isInAddress || ENVIRONMENT_NAME.test(name) || name.startsWith("--"));
  const code = matchAt(CODE, text, start)?.[0];
  // A generated password can have a bracket too, but seldom closes it.
  const isCode = code && !(isEnvironment && /\d/.test(code)) && !matchAt(UNCLOSED, text, start);
  if (isCode) return { start, end: start, isSecret: false };

  const field = sign === "=" && !isEnvironment ? matchAt(FIELD, text, start) : null;
  const stop = start + ((field ?? matchAt(extentOf(assignment), text, start))?.[0].length ?? 0);
  let end = stop;
  while (end > start && (isEnvironment ? /[,;]/ : /[,;:)}\]]/).test(text.charAt(end - 1))) end--;
  const value = text.slice(start, end);

  const endsLine = end === stop && matchAt(LINE_END, text, end) !== null;
  const isLiteral = isEnvironment || sign === ":-" || (field !== null && secrecy === "certain");
  // `self.token2 = token2`, and a type such as `ed25519.PrivateKey`.
  const isName = name.endsWith(value) || MEMBER.test(value);
  const isData = isLiteral || (isWords(value) ? endsLine && isSetting(assignment, value) : value.length > 4 && !isName);
  return {
    start,
    end,
    isSecret: isData && !TYPE.test(value) && !value.endsWith(`.${name}`) && isSecretValue(secrecy, value),
  };
}

function extentOf({ name, isInAddress, isLoose }: Assignment): RegExp {
  if (isInAddress) return IN_ADDRESS;
  return /cookie$/i.test(name) && !isLoose ? REST_OF_LINE : BARE;
}

/** Bare words at the end of a line are a value in YAML or a properties file, but a variable or a type in code. */
function isSetting({ name, sign }: Assignment, words: string): boolean {
  if (sign === "=") return /^[a-z-]+$/.test(words) && !/key|token|^password$|^secret$/.test(words);
  if (!sign.includes(":") || sign.trim() === ":=" || /[.?:]/.test(words)) return false;
  // `DB_PASSWORD: dbPassword` is code, but a compose file's value seldom ends as its name does.
  const lastWord = name.slice(name.lastIndexOf("_") + 1).toLowerCase();
  if (ENVIRONMENT_NAME.test(name) && !/Str(?:ing)?$/.test(words) && !words.toLowerCase().endsWith(lastWord))
    return true;
  return !/^[a-z]+[A-Z]/.test(words) && words.toLowerCase() !== name.toLowerCase() && !TYPE_NAME.test(words);
}
