import { isGenerated, isLocation, isOpaque, isPlaceholder, isRandom, isWords } from "./values.js";

/** How far a name vouches for its value. A `token` may be a parser's, and a `SORT_KEY` is rarely secret. */
export type Secrecy = "certain" | "likely" | "possible";

const CERTAIN =
  /(?:passw(?:or)?d|passphrase|_pass|_pwd?|passcode|(?:db|require|store|key)pass|masterauth|(?:^|_)psk|secret|secret_key_base|(?:api|access|secret|private|signing|encryption|master|license|account|auth|subscription|preshared|unseal)_?key|(?:api|access|auth|refresh|session|bearer|bot|private)_?token)$/;
const LIKELY = /(?:token|(?:^|_)(?:authorization|cookie|pwd|pass))$/;
const POSSIBLE = /(?:_key|_key_data|(?:^|_)(?:auth|credentials?|secrets|passwords|tokens|api_keys|pat|sig|salt))$/;
/** `API_KEY_OPENAI`, but not `SECRET_ID`. */
const WITHIN = /(?:^|_)(?:password|secret|token|api_?key)_/;
const ABOUT =
  /_(?:ids?|uuid|name|arn|ur[il]|path|file|dir|ref|type|version|sha|hash|digest|commit|rev|address|endpoint)$/;
const INNOCENT =
  /(?:^|_)(?:(?:page|next|continuation|cancel|cancellation|progress|sync|eos|bos|pad|first|last|per)_token|(?:public|cache|primary|foreign|sort|partition|idempotency|dedupe?)_key|(?:is|has|show|use|require|needs)_\w+|(?:first|second|single|must|should|tests?|all)_pass)$/;
/** `DB_PASSWORD_PROD` and `API_KEY_2` are as secret as without their ends. */
const VARIANT = /_?(?:\d+|_(?:prod|production|dev|staging|test|live|old|new|value|string|b64|base64))$/;

export function secrecyOf(name: string): Secrecy | undefined {
  if (name.length > 100) return undefined;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[.-]/g, "_")
    .replace(VARIANT, "");
  if (INNOCENT.test(words)) return undefined;
  if (CERTAIN.test(words)) return "certain";
  if (LIKELY.test(words)) return /^[A-Z\d_]+_TOKEN$/.test(name) ? "certain" : "likely";
  const isPossible = POSSIBLE.test(words) || name === "KEY" || (WITHIN.test(words) && !ABOUT.test(words));
  return isPossible ? "possible" : undefined;
}

/** With signs that no identifier, path or address of words has. */
const isScrambled = (value: string) =>
  value.length >= 12 && /[^\w.:/%=-]/.test(value) && /\d/.test(value) && isGenerated(value);

/** For a value that is known to be data, not code: it is quoted, or in an environment, or a field's. */
export function isSecretValue(secrecy: Secrecy, value: string): boolean {
  if (isPlaceholder(value) || (isLocation(value) && !isRandom(value) && !isScrambled(value))) return false;
  if (secrecy === "possible") return isOpaque(value) || isScrambled(value);
  if (secrecy === "likely") return value.length >= 8 && !isWords(value);
  // A label, a message or a variable's name: "Password is required", "ANTHROPIC_API_KEY".
  return !(/ |^_|^[A-Z]*_[A-Z_]*$/.test(value) && /password|secret|token|key/i.test(value) && isWords(value));
}

/** The part of a header's value after its scheme. */
export const SCHEME = /^(?:bearer|basic|token|digest|apikey|bot) +/i;
