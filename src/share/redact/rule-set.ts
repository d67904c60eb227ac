// Secretlint's rules for the shapes of keys. Its engine is asynchronous and made for files, so we call the rules ourselves.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Finding } from "./finding.js";

/** The part of Secretlint's interface that its rules for keys use. */
interface Rule {
  meta: { id: string };
  create(
    context: { createTranslator(): () => void; report(found: { range: readonly [number, number] }): void },
    options: object,
  ): { file?(source: { content: string; filePath: string; ext: string }): unknown };
}

/** These need a name, a whole file or an address, or let a comment in the text switch the others off. */
const UNFIT = /^(?:aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;
const KINDS: Record<string, string> = {
  anthropic: "anthropic-key",
  github: "github-token",
  gitlab: "gitlab-token",
  npm: "npm-token",
  openai: "openai-key",
  slack: "slack-token",
  stripe: "stripe-key",
};

let found: Finding[] = [];
const scanners = (rules as Rule[]).flatMap(({ meta, create }) => {
  const name = meta.id.replace(/^.*-rule-/, "");
  const kind = KINDS[name] ?? "api-key";
  const report = ({ range: [start, end] }: { range: readonly [number, number] }) => found.push({ kind, start, end });
  return UNFIT.test(name) ? [] : [create({ createTranslator: () => () => {}, report }, {})];
});

export function findByRuleSet(content: string): Finding[] {
  found = [];
  for (const scanner of scanners) scanner.file?.({ content, filePath: "session.txt", ext: ".txt" });
  return found;
}
