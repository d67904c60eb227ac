// Values whose name stands apart from them: in another field of their record, in an attribute, or above them.
import type { Assignment } from "./assignments.js";
import type { Finding } from "./finding.js";
import { linesUnder, matchAt, matchesIn } from "./lines.js";
import { valuesOf } from "./named-values.js";
import { isSecretValue, type Secrecy, secrecyOf } from "./names.js";
import { isPlaceholder } from "./values.js";

/** How far from a value its record is read. */
const REACH = 400;
const MAX_NESTED = 8192;

const VALUE_FIELD = /(?:[Vv]alue|default)(?<=(?:\b|Parameter)[A-Za-z]{5}|\bdefault)["']? {0,16}[:=] ?(?=["'{[])/g;
const NAME_FIELD = /(?:\b|Parameter)(?:name|key)["']? {0,16}[:=] ?["']([^"'\n]{1,100})["']/i;
const SENSITIVE = /\b(?:sensitive|secret|is_?secret|masked)["']? {0,16}[:=] ?true|"SecureString"/i;
const OWN_NAME = /([\w.-]{1,64})["']?(?: ?[:=])? ?$/;
const NESTED = /"((?:[^"\\\n]|\\.){0,4096})"( ?:)?|[[\]{}]/g;
const XML_TEXT =
  /(?:\b(?:name|key)="([\w.:-]{1,100})">|<(?:name|key)>([\w. -]{1,100})<\/(?:name|key)>[^<]{0,80}<(?:value|string)>|<([\w.:-]{1,100})><!\[CDATA\[)([^<\n]{1,4096}?)(?=(?:\]\]>)?<\/)/g;

const SECRET_KIND = /kind"?: ?"?Secret\b/;
const DOCUMENT_EDGE = /apiVersion"?:|---\r?\n/g;
const DATA = /\b(?:data|stringData)(?:": ?(?=\{)|:(?=[ \t]{0,8}\r?\n))/g;
const ENTRY = /^(["']?[\w.-]{1,253}["']?: +["']?)(.*?)(?:(?<=: +["'].*)["'])?$/;

const named = (start: number, end: number): Finding => ({ kind: "named-value", start, end });
const lastPartOf = (name = "") => name.replace(/^.*[/:]/, "").replaceAll(" ", "_");

export function findInRecords(text: string): Finding[] {
  return valueFields(text).concat(xmlTexts(text), SECRET_KIND.test(text) ? kubernetesData(text) : []);
}

/** `value` beside a secret's name or `"sensitive": true`, or in a record that stands under such a name. */
function valueFields(text: string): Finding[] {
  const fields = matchesIn(text, VALUE_FIELD);
  let done = 0;
  return fields.flatMap(({ 0: field, index }, position) => {
    const at = index + field.length;
    if (at < done) return [];
    // A list of types, as Terraform prints it, opens no record.
    const before = text
      .slice(Math.max(index - REACH, fields[position - 1]?.index ?? 0), index)
      .replace(/"type": ?\[[^\]]*\]/, "");
    const opening = Math.max(before.lastIndexOf("{"), before.lastIndexOf("<"), before.lastIndexOf("}"));
    if (opening < 0 || before[opening] === "}") return [];
    const after = text.slice(at, Math.min(at + REACH, fields[position + 1]?.index ?? text.length));
    const record = before.slice(opening) + (/^(?:"(?:[^"\\]|\\.)*"|[^{}<>"])*/.exec(after)?.[0] ?? "");
    const name = lastPartOf(
      (NAME_FIELD.exec(record) ?? OWN_NAME.exec(before.slice(Math.max(0, opening - 70), opening)))?.[1],
    );
    const secrecy: Secrecy | undefined = SENSITIVE.test(record) ? "certain" : secrecyOf(name);
    if (!secrecy) return [];

    const assignment: Assignment = { name, nameAt: index, secrecy, sign: ":", isLoose: false, isInAddress: false, at };
    const findings = /[[{]/.test(text.charAt(at))
      ? stringsIn(text, at).filter(({ start, end }) => isSecretValue(secrecy, text.slice(start, end)))
      : valuesOf(text, assignment).flatMap(({ start, end, isSecret }) => (isSecret ? [named(start, end)] : []));
    done = findings.at(-1)?.end ?? done;
    return findings;
  });
}

/** The strings, but not the keys, of the JSON object or list that starts here. */
function stringsIn(text: string, at: number): Finding[] {
  const json = text.slice(at, at + MAX_NESTED);
  const findings: Finding[] = [];
  let depth = 0;
  for (let token = matchAt(NESTED, json, 0); token && depth < 8; token = NESTED.exec(json)) {
    const { 0: whole, 1: value, 2: colon, index } = token;
    if (value === undefined) depth += /[[{]/.test(whole) ? 1 : -1;
    else if (!colon && !isPlaceholder(value)) findings.push(named(at + index + 1, at + index + 1 + value.length));
    if (depth === 0) break;
  }
  return findings;
}

function xmlTexts(text: string): Finding[] {
  return matchesIn(text, XML_TEXT).flatMap(({ 0: whole, 1: attribute, 2: sibling, 3: tag, 4: value = "", index }) => {
    const secrecy = secrecyOf(lastPartOf(attribute ?? sibling ?? tag));
    const end = index + whole.length;
    return secrecy && isSecretValue(secrecy, value) ? [named(end - value.length, end)] : [];
  });
}

/** All that a Kubernetes Secret holds, whatever its names. */
function kubernetesData(text: string): Finding[] {
  const edges = [0, ...matchesIn(text, DOCUMENT_EDGE).map(({ index }) => index)];
  return edges.flatMap((edge, position) => {
    const document = text.slice(edge, edges[position + 1]);
    if (!SECRET_KIND.test(document)) return [];
    // It has `data` and `stringData`, once more each in a diff.
    return matchesIn(document, DATA)
      .slice(0, 4)
      .flatMap(({ 0: header, index }) => {
        const at = index + header.length;
        return document[at] === "{" ? stringsIn(document, at) : entriesUnder(document, index, at);
      })
      .map(({ start, end }) => {
        const value = document.slice(start, end);
        return { ...named(edge + start, edge + end), secret: decoded(value) };
      });
  });
}

function entriesUnder(text: string, nameAt: number, at: number): Finding[] {
  const findings: Finding[] = [];
  for (const { start, content } of linesUnder(text, nameAt, at)) {
    const [, name = "", value = content] = ENTRY.exec(content) ?? [];
    if (isPlaceholder(value) || /^#|^[\w.-]+:$|^-----/.test(content)) continue;
    findings.push(named(start + name.length, start + name.length + value.length));
  }
  return findings;
}

/** The text that Base64 stands for, which is the secret as the rest of the session has it. */
function decoded(value: string): string | undefined {
  const bytes = Buffer.from(value, "base64");
  const text = bytes.toString("latin1");
  return bytes.toString("base64") === value && /^[ -~]+\n?$/.test(text) ? text.replace("\n", "") : undefined;
}
