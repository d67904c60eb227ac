// Secrets in decoded data, which a field's name or its neighbours give away.
import { asFields, asText, type Fields } from "../../transcript/values.js";
import type { Place } from "../strings.js";
import { findInArguments } from "./commands.js";
import { type Finding, merged } from "./finding.js";
import type { KnownSecrets } from "./known-secrets.js";
import { isSecretValue, SCHEME, type Secrecy, secrecyOf } from "./names.js";
import { findInAnswer } from "./nearby.js";
import { isGenerated } from "./values.js";

const MAX_ARGUMENTS = 100;
const MAX_ARGUMENT = 4096;
const inArguments = new WeakMap<Fields, Finding[][]>();

export function findInField(text: string, place: Place): Finding[] {
  const secrecy = secrecyAt(place);
  const start = secrecy ? (SCHEME.exec(text)?.[0].length ?? 0) : 0;
  const isNamed = secrecy && isSecretValue(secrecy, text.slice(start));
  return isNamed ? [{ kind: "named-value", start, end: text.length }] : inCommand(place).concat(inResult(text, place));
}

/** A PIN. Smaller numbers under such a name are counts and codes. */
export const isSecretNumber = (value: number, place: Place) => value >= 1000 && secrecyAt(place) === "certain";

/** What an edit puts in the place of a known secret is one too, unless it is code that fetches the secret. */
export function findReplacement(text: string, { key, holder }: Place, known: KnownSecrets): Finding[] {
  const old = /^new(?:_?str(?:ing)?|_?text)?$/i.test(key) ? holder[`old${key.slice(3)}`] : undefined;
  const [secret] = typeof old === "string" ? merged(known.find(old)) : [];
  if (!secret || typeof old !== "string") return [];
  const [before, after] = [old.slice(0, secret.start), old.slice(secret.end)];
  const [start, end] = [before.length, text.length - after.length];
  const value = text.startsWith(before) && text.endsWith(after) ? text.slice(start, end) : "";
  const isSecret = isSecretValue("likely", value) && (isGenerated(value) || !/[\s([{]|env\./.test(value));
  return isSecret ? [{ kind: secret.kind, start, end }] : [];
}

function secrecyAt(place: Place): Secrecy | undefined {
  const { key, holder, parent } = place;
  const isKubernetes = /^(?:data|stringData)$/.test(parent?.key ?? "") && parent?.holder.kind === "Secret";
  const isSensitive = /^value$/i.test(key) && (holder.sensitive === true || holder.Type === "SecureString");
  return isKubernetes || isSensitive ? "certain" : secrecyOf(nameAt(place));
}

/** Also in `{name, value}`, in a header's pair, in a list under the name, and after a command's flag. */
function nameAt({ key, holder, parent }: Place): string {
  if (/^value$/i.test(key))
    return (
      [holder.name, holder.key, holder.Name, holder.Key, parent?.key].find((name) => typeof name === "string") ?? key
    );
  if (!Array.isArray(holder)) return key;
  const before: unknown = holder[Number(key) - 1];
  const isPair = holder.length === 2 && Array.isArray(parent?.holder);
  return typeof before === "string" && (isPair || before.startsWith("--")) ? before : (parent?.key ?? "");
}

/** In a list of a command's words. Its program can be in a field beside the list. */
function inCommand({ key, holder, parent }: Place): Finding[] {
  if (!Array.isArray(holder) || holder.length > MAX_ARGUMENTS) return [];
  let findings = inArguments.get(holder);
  if (!findings) {
    const words = [parent?.holder.command, ...holder].map((word) =>
      typeof word === "string" && word.length <= MAX_ARGUMENT ? word : "",
    );
    findings = words.some((word) => word.startsWith("-")) ? findInArguments(words) : [];
    inArguments.set(holder, findings);
  }
  return findings[Number(key) + 1] ?? [];
}

/** A log keeps a call apart from its result, as it does `printenv API_TOKEN` from the token. */
function inResult(text: string, { key, holder }: Place): Finding[] {
  if (key !== "result" || !Array.isArray(holder.actions)) return [];
  const { command, path } = asFields(holder.actions.at(-1));
  return findInAnswer(asText(command) ?? asText(path) ?? "", text);
}
