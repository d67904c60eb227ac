// Made-up secrets, built at run time so that no scanner finds one in the repository.
import { createHash } from "node:crypto";

/** Letters and digits that look random, the same for the same seed. */
export function noise(seed, length) {
  const digest = createHash("shake256", { outputLength: 2 * length })
    .update(seed)
    .digest("base64");
  return `7${digest.replace(/[^A-Za-z0-9]/g, "")}`.slice(0, length);
}

const key = (parts, joiner, length) => [...parts, noise(parts.join(), length)].join(joiner);
const base64url = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

export const KEYS = [
  ["anthropic-key", key(["sk", "ant", "api03"], "-", 95)],
  ["anthropic-key", key(["sk", "ant", "oat01"], "-", 95)],
  ["openai-key", key(["sk", "proj"], "-", 120)],
  ["openai-key", key(["sk"], "-", 48)],
  ["google-key", key(["AI", "za"], "", 35)],
  ["google-key", key(["ya29"], ".", 90)],
  ["aws-key", key(["AK", "IA"], "", 16).toUpperCase()],
  ["github-token", key(["ghp"], "_", 36)],
  ["github-token", key(["github", "pat"], "_", 82)],
  ["slack-token", key(["xoxb", "1234567890"], "-", 24)],
  ["stripe-key", key(["sk", "live"], "_", 24)],
  ["npm-token", key(["npm"], "_", 36)],
  ["jwt", [base64url({ alg: "HS256" }), base64url({ sub: "me" }), noise("jwt", 43)].join(".")],
];

export const PEM_LINES = [noise("one", 64), noise("two", 64), `${noise("three", 10)}==`];
const armour = (edge) => `-----${edge} RSA ${"PRIVATE"} KEY-----`;
export const PEM = [armour("BEGIN"), ...PEM_LINES, armour("END")].join("\n");
