// Values that look like a secret and stand near a word for one, whatever the grammar between them: a sentence, an
// expression, a call's arguments, or a command and its output.
import type { Finding } from "./finding.js";
import { GUTTER, matchAt, matchesIn } from "./lines.js";
import { type Secrecy, secrecyOf } from "./names.js";
import { isChosen, isCode, isGenerated, isLocation, isOpaque, isPlaceholder, isRandom } from "./values.js";

/** What a word announces, besides a random key. */
interface Cue {
  allowsPassword: boolean;
  /** Otherwise it is more likely a hash or an id. */
  allowsHex: boolean;
  needsQuotes: boolean;
}

/** Counted in words, so that a placeholder in the place of a longer text brings nothing new into reach. */
const MAX_WORDS = 14;
const MAX_CHARACTERS = 600;
const MAX_QUESTION = 200;

/** The words for a secret, and the stems of the names in `TAKES_SECRET`. */
const CUE =
  /(?:pass|pwd|secret|token|key|cred|log ?in|sign ?in|connect|auth|client|mysqli|pdo|sign|hmac|cipher|crypt|fernet)[\w-]{0,24}/gi;
const NAME_START = /(?<=([\w-]{0,64}))/y;
const ACCOUNT = /^(?:creds|credentials?|log ?in|sign ?in)$/i;
const ANNOUNCED = /(?<=\b(?:api|access|secret|private|license|signing|encryption|my|our|your|new|this) )/iy;
/** A function that opens a connection, logs in, signs or encrypts takes its secret without a name. */
const TAKES_SECRET =
  /(?:connect(?:ion)?|log_?in|sign_?in|auth(?:enticate)?|client|credentials?|mysqli|pdo|\bsign|hmac|cipher(?:iv)?|crypt|fernet)$/i;
/** The name is a function's, or is given what one returns. */
const CALL = /(?: ?:?= ?(?:new |await )?[\w.:]{1,64})?\(/y;
/** Counts, and what is of no use without a session's cookie. */
const HARMLESS = /tokens$|[cx]srf/i;

const BARE = /[^\s"'`\\()[\]{}<>,;:=|]+(?:={1,2}(?![\w"'=]))?/.source;
const WORD = new RegExp(`(["'\`])([^\\s"'\`\\\\]{8,})\\1|${BARE}|\\n|\\\\[nr]`, "g");
const MARGIN = `${GUTTER}[-+]?[ \\t]{0,16}`;
/** After a blank line or a fence, and perhaps as in "New value: …". */
const ALONE = new RegExp(
  `(?:${MARGIN}(?:\`\`\`\\w{0,16})?\\r?\\n){0,2}${MARGIN}(?:(?:[A-Za-z]{1,16} )?[Vv]alue: )?([^\\s"'\`\\\\]{8,})[ \\t]{0,16}(?=$|[\\r\\n])`,
  "y",
);
/** A few words earlier, as in "use … as the token" or `setValue("…", forHeader: "X-Api-Key")`. */
const BEFORE = /(?<=(?:^|[\s"'`])([\w+/=-]{20,200})(?:["'`],?)? (?:[A-Za-z]{1,24}:? ){1,4}["'`]?[\w.]{0,24})/dy;
/** Alone, `key` is any map's. It counts only where it is given a long value at once. */
const GIVEN_LONG_VALUE = /["']? ?[:=] ?["']?[\w+/-]{32}/y;
const OWN_NAME = /([\w-]+)(?:["'] ?: ?["']?|: ?["'`]| ?= ?["'`]?)$/;
const NO_NAME = /^(?:default\w*|fallback|value|text|str|string)$/i;
const SAID_TO_BE_PUBLIC =
  /(?:(?<![a-z])(?:id|sha\d*|md5|rev|ref|kid)|uuid|hash|commit|digest|checksum|fingerprint|nonce|version|request|session|public key)(?: is)?[^\w,]{1,4}$/i;
/** The ids of the model APIs, and the hashes of lock files. */
const PUBLIC = /^(?:(?:srv)?toolu|msg|req|resp|call|chatcmpl|sha\d{1,3}|rs|fc|pk|user|org|acct|cus)[_-]/;
/** The name of an algorithm, such as `PBKDF2WithHmacSHA256`, changes case as often as a key does. */
const ALGORITHM = /PBKDF2|Hmac|SHA(?:256|384|512)|AES_?(?:128|256)/;
/** Not 40 digits, which are a commit's. */
const HEX = /^(?![\da-f]{40}$)(?=.*[a-f])[\da-f]{32,128}$/;

export function findNearby(text: string): Finding[] {
  const findings: Finding[] = [];
  for (const { 0: tail, index } of matchesIn(text, CUE)) {
    const end = index + tail.length;
    const nameAt = index - (matchAt(NAME_START, text, index)?.[1]?.length ?? 0);
    const cue = cueOf(text, nameAt, end);
    if (!cue) continue;
    const after = valueAfter(text.slice(end, end + MAX_CHARACTERS), cue);
    const before = /[=:]/.test(text.charAt(end)) ? null : matchAt(BEFORE, text, nameAt);
    const [start, stop] = before?.indices?.[1] ?? [0, 0];
    if (after) findings.push(guess(end + after.at, end + after.at + after.value.length));
    if (isKey(text.slice(start, stop), cue) && !isSomethingElse(text, start)) findings.push(guess(start, stop));
  }
  return findings;
}

/** An output that is one value, where the command or the file's path that was asked for names a secret. */
export function findInAnswer(question: string, answer: string): Finding[] {
  if (answer.length > MAX_CHARACTERS) return [];
  const asked = `${question.trimEnd().slice(-MAX_QUESTION)}\n`;
  return findNearby(asked + answer)
    .filter(({ start }) => start >= asked.length)
    .map(({ start, end }) => guess(start - asked.length, end - asked.length));
}

const guess = (start: number, end: number): Finding => ({ kind: "named-value", start, end, isGuess: true });

function cueOf(text: string, start: number, end: number): Cue | undefined {
  const name = text.slice(start, end);
  // A folder, a placeholder, or letters that a random text has by chance.
  if (/[\w/]/.test(text.charAt(end)) || text.endsWith("[redacted:", start) || isRandom(name)) return undefined;
  // One of several columns or parameters, whose values come in their own order.
  if (/[,)]/.test(text.charAt(end)) && /[(,] ?$/.test(text.slice(Math.max(0, start - 2), start))) return undefined;
  if (TAKES_SECRET.test(name) && matchAt(CALL, text, end))
    return { allowsPassword: true, allowsHex: true, needsQuotes: true };
  if (ACCOUNT.test(name)) return { allowsPassword: true, allowsHex: false, needsQuotes: false };
  const secrecy = /^key$/i.test(name) ? secrecyOfKey(text, start, end) : secrecyOf(name);
  if (!secrecy || HARMLESS.test(name)) return undefined;
  return {
    allowsPassword: secrecy === "certain" && /pass|pw|secret$/i.test(name),
    allowsHex: secrecy !== "possible",
    needsQuotes: false,
  };
}

function secrecyOfKey(text: string, start: number, end: number): Secrecy | undefined {
  if (matchAt(ANNOUNCED, text, start)) return "certain";
  return matchAt(GIVEN_LONG_VALUE, text, end) ? "possible" : undefined;
}

/** The first that fits in the rest of the line, or else one that has the next line to itself. */
function valueAfter(rest: string, cue: Cue): { at: number; value: string } | undefined {
  let word = matchAt(WORD, rest, 0);
  for (let count = 0; word && count < MAX_WORDS; count++, word = WORD.exec(rest)) {
    const { 0: whole, 2: quoted, index } = word;
    if (whole.startsWith("\\") || whole === "redacted" || index + whole.length === MAX_CHARACTERS) break;
    if (whole === "\n") {
      const { 0: lines = "", 1: value = "" } = matchAt(ALONE, rest, index + 1) ?? [];
      const isFit = !cue.needsQuotes && index + 1 + lines.length < MAX_CHARACTERS && fits(value, cue);
      return isFit ? { at: index + 1 + lines.lastIndexOf(value), value } : undefined;
    }
    if (whole.length < 8 || (!quoted && (cue.needsQuotes || /[([]/.test(rest.charAt(index + whole.length))))) continue;
    const [at, value] = quoted ? [index + 1, quoted] : [index, whole.replace(/[.?]$/, "")];
    if (fits(value, cue) && !isSomethingElse(rest, at)) return { at, value };
  }
  return undefined;
}

/** What stands right before it gives it a name of its own, which is no secret's. */
function isSomethingElse(text: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - 40), at);
  const name = OWN_NAME.exec(before)?.[1];
  return (
    (name !== undefined && !NO_NAME.test(name)) || SAID_TO_BE_PUBLIC.test(before.replace(/(?<=[a-z])(?=[A-Z])/g, "_"))
  );
}

function fits(value: string, cue: Cue): boolean {
  if (isPlaceholder(value) || isLocation(value) || PUBLIC.test(value) || ALGORITHM.test(value)) return false;
  return isKey(value, cue) || (cue.allowsPassword && (isChosen(value) || looksGenerated(value)));
}

function isKey(value: string, { allowsHex }: Cue): boolean {
  if (value.length < 20 || PUBLIC.test(value) || ALGORITHM.test(value) || isPath(value)) return false;
  // Dashes can break a long one into short pieces.
  const unbroken =
    value.length >= 32 && /\d/.test(value) && /[a-z][A-Z]/.test(value) ? value.replace(/[-_]/g, "") : value;
  return isRandom(unbroken) || (allowsHex && isOpaque(value) && HEX.test(value));
}

/** No alphabet of Base64 has both a slash and a dash. */
const isPath = (value: string) => /\.[a-z]{1,5}$/.test(value) || (value.includes("/") && /[-_.]/.test(value));

/** Stricter than under a name: it has both cases, and is no piece of code, path or address. */
function looksGenerated(value: string): boolean {
  if (value.length < 12 || /[./]/.test(value) || !/[a-z]/.test(value) || !/[A-Z]/.test(value)) return false;
  return isRandom(value) || (isGenerated(value) && (/\d/.test(value) || !isCode(value)));
}
