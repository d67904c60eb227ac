// The places where a text gives a value to a secret's name.
import { GUTTER, LINE_BREAK, matchAt } from "./lines.js";
import { type Secrecy, secrecyOf } from "./names.js";
import { isGenerated } from "./values.js";

export interface Assignment {
  name: string;
  nameAt: number;
  secrecy: Secrecy;
  sign: string;
  /** The sign also stands between words that assign nothing: a space, a comma, a bracket. */
  isLoose: boolean;
  isInAddress: boolean;
  /** Where the value starts. */
  at: number;
}

/** A stretch that was read as the value. */
export interface Value {
  start: number;
  end: number;
  isSecret: boolean;
}

const KEYWORD = /(?:pass|pw|secret|token|key|auth|cookie|credential|pat|sig|psk|salt)[\w.-]{0,24}/.source;
const CLOSING_QUOTE = /(?:\\{0,7}["'`]\]?|\*\*)?/.source;
const SIGNS = [
  // Kubernetes and its like put the name and the value in two fields.
  `,?(?: {0,8}${LINE_BREAK}${GUTTER}[-+]?)?[ \\t]{0,40}(?<=[\\s,])\\\\?"?value\\\\?"?: ?`,
  /: ?(?:str|string|&str) = /.source,
  // A shell's default, and a label in bold.
  /:-(?=[^\s}]{1,200}\})|:\*\* /.source,
  /[ \t]{0,40}(?:[:?]=|=>|[:=])(?![:=])[ \t]{0,40}/.source,
  />(?=[^<\s]{1,200}<\/)/.source,
  // The first of several keys that Vault prints.
  / \d{1,2}: /.source,
];
const LOOSE_SIGN = /(?:, ?|\(| (?:\|\||\?\?|or) )(?=\\{0,7}["'`])|=(?=[:=]\S{7})| {1,40}\| {1,8}|[ \t]{1,40}/.source;
const ASSIGNMENT = new RegExp(`(${KEYWORD})(${CLOSING_QUOTE})(?:(${SIGNS.join("|")})|(${LOOSE_SIGN}))`, "gi");
const NAME_CHARACTER = /[\w.-]/;
const FIRST_WORD = /(?<=(api|access|secret|private|license|unseal|recovery) )/iy;
const FLAG_OR_OPAQUE =
  /(?<=--[\w.-]{1,64} )|\\{0,7}["'`]?[\w+/=.-]{16}|["'][^\s"']{8}|\S{6,200}[ \t|]{0,40}(?:$|[\r\n])/y;
/** A call that sets what its first argument names. */
const SETTER_BEFORE = /(?<=(?:define|[Ss]etenv|[Ss]et(?:Property|Header)?|[Pp]ut|Add|addHeader)\( ?["'])/y;
const RUN = /[^\s]{1,40}/y;
/** As in "the tests pass: …". */
const AFTER_CHECKS = /(?<=(?:tests?|checks?|must|should|all) )/iy;
const MAX_NAME = 64;

export function nextAssignment(text: string, from: number): Assignment | undefined {
  for (let match = matchAt(ASSIGNMENT, text, from); match; match = ASSIGNMENT.exec(text)) {
    const { 0: whole, 1: tail = "", 2: quote, 3: firm, 4: loose = "", index } = match;
    let [sign, at] = [firm ?? loose, index + whole.length];
    // Most texts have `path ` or `key ` many times, and judging a name is slow.
    if (/^\s+$/.test(loose) && !matchAt(FLAG_OR_OPAQUE, text, at)) continue;
    const nameAt = startOfName(text, index);
    const name = text.slice(nameAt, index) + tail;
    // No arrow, but a value that starts with `>`.
    const isNoArrow =
      sign === "=>" &&
      !quote &&
      !/["']/.test(text.charAt(at)) &&
      (/^[A-Z]/.test(name) || isGenerated(matchAt(RUN, text, at)?.[0] ?? ""));
    if (isNoArrow) [sign, at] = ["=", at - 1];
    // A test runner's verdict.
    if ((name === "PASS" && sign !== "=") || (name === "pass" && matchAt(AFTER_CHECKS, text, nameAt))) continue;
    const isInAddress = /[?&]/.test(text.charAt(nameAt - 1));
    // Alone, `key` is any map's, but not in a query or in `API key`.
    const owner = /^key$/i.test(name) && (isInAddress ? "query" : matchAt(FIRST_WORD, text, nameAt)?.[1]);
    const secrecy = owner ? "possible" : secrecyOf(name);
    const isFlag = sign === " " && !quote && name.startsWith("--") && text[at] !== "-";
    if (!secrecy) continue;
    const isSetter =
      sign === "("
        ? /(?:^|\.)(?:set|with)/i.test(name)
        : sign.startsWith(",") && matchAt(SETTER_BEFORE, text, nameAt) !== null;
    const isLoose = !firm && !isFlag && !isSetter;
    // Tests pass plain words to such calls, so there the value must look the part.
    const vouched = isSetter && secrecy === "certain" ? "likely" : secrecy;
    return { name, nameAt, secrecy: vouched, sign, isLoose, isInAddress, at };
  }
  return undefined;
}

function startOfName(text: string, keywordAt: number): number {
  let start = keywordAt;
  while (keywordAt - start < MAX_NAME && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  return text[start - 1] === "\\" && /[nrt]/.test(text.charAt(start)) ? start + 1 : start;
}
