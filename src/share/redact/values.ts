// What a value looks like. These tell a secret from the code and the documentation around it.

/** Only the start of a value is judged, which bounds the time for any pattern here. */
const opening = (value: string) => value.slice(0, 100);

const REFERENCE =
  /^(?:\$\{[A-Za-z_]\w*(?:\}|:?[-?=].*\}|:[-?=]|$)|\$?\{\{ |\$\([a-z]{2,}(?: |$)|\$[A-Z_][A-Z_\d]*$|\$[a-z_]+$|\$\d$|\$env:|%s(?:\W%s)*$|<<[-~]?[A-Z]+$|\[redacted|REDACTED$)/;
/** A generated password can start so too. */
const TEMPLATE = /^(?:\$[{(]|#?\{|%\w+%(?:$|[\\/:%])|%\(\w+\)|<.*>$|\$[a-z]+(?:[A-Z][a-z]+)+$)/;
const FILLER = /^(?:[\W_]*|x+|(?:your|insert|enter|replace)[-_ ][a-z_ -]+|[\w-]{0,16}(?:\.{3}|…|\*{3,}|x{6,}))$/i;
const NO_VALUE = /^(?:true|false|null|nil|none|undefined|yes|no|on|off|required|optional|string|str|[01])$/i;

/** It stands for a secret, or for none: `$TOKEN`, `<key>`, `your-key-here`, `***`, `null`. */
export function isPlaceholder(value: string): boolean {
  const text = opening(value);
  return (
    REFERENCE.test(text) || (TEMPLATE.test(text) && !isGenerated(text)) || FILLER.test(text) || NO_VALUE.test(text)
  );
}

export function isPlainWord(value: string): boolean {
  return value.length <= 20 && /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+)$/u.test(value);
}

/** Prose or a name from code: `Bad token`, `userInput`, `self.api_key`. Random letters change case too often. */
export function isWords(value: string): boolean {
  const text = opening(value);
  if (!/^[\p{L}_$.?!,:' -]+$/u.test(text.replace(/(?<=[a-z])(?:256|64|32|2)(?=[A-Z_.])/g, ""))) return false;
  const words = text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}+/gu) ?? [];
  return words.every((word) => word.length <= 20) && (words.length < 4 || text.length / words.length > 3.2);
}

export function isLocation(value: string): boolean {
  return /^(?:(?:~|\.{1,2})\/|\/[a-z.][a-z._-]*(?:\/|$)|\/Users\/|[A-Z]:\\|[a-z]+:\/\/)/.test(opening(value));
}

/** Long, unbroken, and not made of words. */
export function isOpaque(value: string): boolean {
  return (
    value.length >= 16 &&
    /^(?:base64:)?[\w+/=.-]+$/.test(opening(value)) &&
    /[A-Za-z\d+/]{12}/.test(opening(value)) &&
    !isWords(value)
  );
}

/** Opaque, and changes case as no hash, UUID, path or name does. It is enough where a name vouches for little. */
export function isRandom(value: string): boolean {
  const text = opening(value);
  if (!/[a-z]/.test(text) || !/[A-Z]/.test(text) || !isOpaque(value)) return false;
  const runs = text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  return text.length / runs.length < 3.4;
}

/** Five letters that can be spoken, or a name from code. */
const WORD =
  /(?![b-df-hj-np-tv-xz]{4}|.[b-df-hj-np-tv-xz]{4})[a-z]{5}|[A-Z][a-z][aeiou][a-z]{2}|[A-Z][aeiou][a-z]{3}|[A-Z]{3}_[A-Z]{3}|[a-z]{3}[A-Z][a-z]{3}|^(?:self|this|args|conf|opts)\./;

/** Letters, digits and signs in no order, as a password manager makes them. Names and code have longer runs of letters. */
export function isGenerated(value: string): boolean {
  const text = opening(value);
  if (text.length < 8 || !/^[!-~]+ ?[!-~]+$/.test(text) || /a-z|A-Z|0-9\]/.test(text)) return false;
  const runs = text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const isMixed = /[a-z]/.test(text) && /[A-Z]/.test(text);
  const hasOddSign = /[!#$%&*;?@^|~()[\]{}<>]/.test(text);
  if (runs.length < 3 || !(isMixed || hasOddSign) || !/[A-Za-z]/.test(text)) return false;
  return runs.join("").length / runs.length < (/\d/.test(text) && hasOddSign && !WORD.test(text) ? 5 : 2.3);
}

/** A string literal in an expression. A value is cut at a space, so its last one may lack the closing quote. */
const STRING =
  /(?<=^[bfru]|[([{=,+|?:])[bfru]?(?:"[^"]*"|'[^']*'|`[^`]*`)(?!\w)|(?<=^[bfru]|[([{=,])[bfru]?["'`][\w.:/-]*$/g;
const CODE_SIGNS = /^(?:[&*!@:$]{0,2}\w|[([{<]|\/)(?:[\w.,:;?!*&$=+|/()[\]{}<>-])*$/;

/** An expression or a type, or its start: `os.environ["KEY"]`, `Option<Vec<u8>>,`, `read(`. */
export function isCode(value: string): boolean {
  const text = opening(value)
    .replace(STRING, "s")
    .replace(/(?<=[.,(])\\$/, "");
  if (!CODE_SIGNS.test(text) || /[)\]}]\w|\w[$!]\w/.test(text)) return false;
  const open: string[] = [];
  for (const [bracket] of text.matchAll(/[()[\]{}]/g)) {
    if ("([{".includes(bracket)) open.push(bracket);
    else if (open.length > 0 ? open.pop() !== "([{"[")]}".indexOf(bracket)] : !/[)\]}][,;]?$/.test(text)) return false;
  }
  return !isGenerated(value) || WORD.test(value);
}

/** No word or name looks like it. That is enough where little else speaks for a secret, as in a sentence. */
export const isOdd = (value: string) => isGenerated(value) || isRandom(value);

/** Letters and then a number, as in `Summer2024!`. Names from code end in a size or a standard's number. */
export const isChosen = (value: string) =>
  /^(?=.{8,40}$)[A-Za-z][A-Za-z\d@$]{2,}[a-z][!@#$%&*]?\d{2,6}[!@#$%&*?]{0,3}$/.test(value) &&
  /[A-Z!@#$%&*]/.test(value) &&
  !/\D(?:16|32|64|128|256|384|512|[45]0\d|25519|8601)$/.test(value);

/** Generated, or any word with a digit. Looser than `isChosen`, for a place that says "password" outright. */
export const isPassword = (value: string) =>
  isOdd(value) ||
  (/^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s./]{10,}$/.test(opening(value)) && !/[)\]]$/.test(value)) ||
  (/^(?=.*\p{L}{3})(?=.*\d)[\p{L}\d!@#$%&*?+^]{6,}$/u.test(opening(value)) &&
    !/^(?:base|sha|utf|argon|oauth|pbkdf|u?int)\d|^password\d$/i.test(value));
