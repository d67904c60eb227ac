// Secrets that are known by their shape. Each pattern here has a fixed start and, once it has read a bounded stretch,
// either fails or consumes all that it reads. That keeps it linear.

import type { Finding } from "./finding.js";
import { matchesIn } from "./lines.js";
import { findByRuleSet } from "./rule-set.js";

/** What the rule set lacks. */
const LACKING: [kind: string, pattern: RegExp][] = [
  ["anthropic-key", /sk-ant-[a-z]{2,8}\d{0,2}-[\w-]{8}[\w-]*/],
  ["openai-key", /sk-(?:(?:proj|svcacct|admin|None)-[\w-]{16}|[A-Za-z0-9]{20})[\w-]*/],
  ["google-key", /(?:AIza[\w-]{30}|GOCSPX-[\w-]{20}|ya29\.(?:c\.)?[\w-]{20}|1\/\/0[\w-]{30})[\w-]*/],
  ["aws-key", /A(?:KI|SI|BI|CC)A[A-Z0-9]{16}(?![A-Za-z0-9])/],
  ["gitlab-token", /gl(?:rt|dt|ptt|cbt|oas|agent)-[\w-]{20}[\w-]*/],
  ["slack-token", /(?:xox[es]-|xoxe\.xox[bp]-)[A-Za-z0-9-]{10}[A-Za-z0-9-]*/],
  ["slack-token", /hooks\.slack\.com\/(?:services|workflows|triggers)\/[\w/]{20}[\w/]*/],
  ["stripe-key", /whsec_[A-Za-z0-9]{16}[A-Za-z0-9]*/],
  // Age, and a PEM key in Base64.
  ["private-key", /AGE-SECRET-KEY-1[A-Z0-9]{20}[A-Z0-9]*/],
  ["private-key", /LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVEU)[A-Za-z0-9+/]*={0,2}/],
  // xAI, OpenRouter, DigitalOcean, Supabase, Perplexity, Replicate, Doppler, Pulumi, RubyGems and Vault's short tokens.
  [
    "api-key",
    /(?:xai-|sk-or-v1-|do[opr]_v1_|sbp_|pplx-|r8_|dp\.(?:[pc]t|s[at])\.(?:[\w-]{2,35}\.)?|pul-|rubygems_)[A-Za-z0-9]{30}[\w-]*|hv[sbr]\.[A-Za-z0-9]{24}[\w-]*/,
  ],
  // PyPI, Atlassian, Sentry, Supabase and Postman; SendGrid's with dashes; Terraform Cloud; Microsoft Entra.
  ["api-key", /(?:pypi-AgE|ATATT3|sntry[su]_|sb_secret_|PMAK-)[\w-]{30}[\w=+/-]*|SG\.[\w-]{22}\.[\w-]{43}/],
  ["api-key", /[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60}[\w=-]*|[\w~.]{3}\dQ~[\w~.-]{31,34}/],
  // The rule set takes these only at today's length, but output is often cut in the middle of one.
  ["github-token", /(?:gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{20})\w*/],
  ["stripe-key", /[sr]k_(?:live|test)_[A-Za-z0-9]{16}[A-Za-z0-9]*/],
  ["npm-token", /npm_[A-Za-z0-9]{30}[A-Za-z0-9]*/],
  ["api-key", /(?:hf_|gsk_)[A-Za-z0-9]{30}[\w-]*/],
];

/** A key starts a word, or follows an escape: `\n`, `\u000a`, `%20`, a colour. */
const ESCAPE = /\\[nrtbf0]|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|%[\dA-Fa-f]{2}|\[[\d;]{0,12}m/.source;
const ANY_KEY = new RegExp(`(?<![A-Za-z0-9])(?:${LACKING.map(([, { source }]) => `(${source})`).join("|")})`, "g");
const LONG_WORD = /(?<![\w.+/~-])[\w.+/~-]{16}[\w.+/~=-]*/g;
const ESCAPE_AT_START = new RegExp(`^(?:${ESCAPE})`);
/** Paths and names from code seldom have any of these. */
const KEY_LIKE = /\d[A-Za-z]|[A-Za-z]\d|[A-Z]{2}|[A-Z][a-z]?[A-Z]|\d{8}|[a-z]{16}/;

/** The rules see only the words that could be keys. That is quicker, and no escape before a key hides it. */
export function findShapes(text: string): Finding[] {
  const words: { at: number; start: number }[] = [];
  let list = "";
  for (const { 0: word, index } of matchesIn(text, LONG_WORD)) {
    if (!KEY_LIKE.test(word)) continue;
    const escaped = (ESCAPE_AT_START.exec(text.charAt(index - 1) + word.slice(0, 8))?.[0].length ?? 1) - 1;
    for (const skipped of escaped > 0 ? [0, escaped] : [0]) {
      words.push({ at: list.length, start: index + skipped });
      list += `${word.slice(skipped)}\0`;
    }
  }
  if (!list) return [];

  const lacking = matchesIn(list, ANY_KEY).map((match) => {
    const kind = LACKING[match.indexOf(match[0], 1) - 1]?.[0] as string;
    return { kind, start: match.index, end: match.index + match[0].length };
  });
  let next = 0;
  return [...findByRuleSet(list), ...lacking]
    .sort((a, b) => a.start - b.start)
    .map(({ kind, start, end }) => {
      while ((words[next + 1]?.at ?? list.length) <= start) next++;
      const shift = (words[next]?.start ?? 0) - (words[next]?.at ?? 0);
      return { kind, start: start + shift, end: end + shift };
    });
}
