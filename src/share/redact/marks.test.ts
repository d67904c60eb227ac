import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../../../test/support/fuzz.js";
import { KEYS, noise } from "../../../test/support/secrets.js";
import { Redactor } from "./redactor.js";
import { learnSession } from "./session.js";

function redact(data, patterns) {
  const redactor = new Redactor({ counts: new Map(), patterns });
  redactor.learn(data);
  return redactor.clean(data);
}

const [ONE, TWO, THREE] = ["one", "two", "three"].map((seed) => noise(seed, 20));
const mark = (number) => `[redacted:named-value${number > 1 ? `-${number}` : ""}]`;

test("placeholders tell which secrets are the same, and nothing else of them", () => {
  const secrets = fc.uniqueArray(fc.stringMatching(/^7[a-z]\d[A-Za-z\d]{2,30}$/), { minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(secrets, fc.array(fc.nat(3)), (values, uses) => {
      const order = [0, 1, 2, 3, ...uses];
      expect(redact(order.map((at) => `DB_PASSWORD=${values[at]}`))).toEqual(
        order.map((at) => `DB_PASSWORD=${mark(at + 1)}`),
      );
    }),
    runs(100),
  );
});

test("a secret has one placeholder however it is found, quoted or escaped", () => {
  const secret = `${ONE}"$x`;
  const named = JSON.stringify({ password: secret });
  const texts = [
    `API_KEY=${TWO}`,
    named,
    JSON.stringify(named),
    `sshpass -p '${secret}' ssh a`,
    encodeURIComponent(secret),
  ];
  expect(
    redact(texts)
      .join()
      .match(/\[redacted.*?\]/g),
  ).toEqual([1, 2, 2, 2, 2].map(mark));
  const [kind, key] = KEYS[7];
  expect(redact([`TOKEN=${key}`, key])).toEqual([`TOKEN=[redacted:${kind}]`, `[redacted:${kind}]`]);
});

test("what an edit puts in a secret's place is another secret, but code that fetches it is not", () => {
  const edits = [
    { old_string: ONE, new_string: TWO },
    { old: `f(${ONE})`, new: "f(process.env.DB_2)" },
  ];
  expect(redact([`DB_PASSWORD=${ONE}`, ...edits]).slice(1)).toEqual([
    { old_string: mark(1), new_string: mark(2) },
    { old: `f(${mark(1)})`, new: "f(process.env.DB_2)" },
  ]);
});

test("placeholders that a text has already stay, and no new secret gets one of them", () => {
  const old = [`A_TOKEN=${mark(1)}`, `https://[redacted:url-password]@host`, `redis-cli -a [redacted:password-12] get`];
  expect(redact([`B_TOKEN=${ONE}`, ...old], [/named|\d\d/g]).slice(1)).toEqual(old);
  expect(redact([`B_TOKEN=${ONE}`, ...old])[0]).toBe(`B_TOKEN=${mark(2)}`);
  expect(redact(`a ${mark(1)} b`, [/.+/g])).toBe(`[redacted:pattern]${mark(1)}[redacted:pattern-2]`);
});

test("secrets keep their numbers as a session grows, also where the new parts land before the old", () => {
  const time = (second) => `2026-01-01T00:00:0${second}Z`;
  const call = { kind: "tool_call", time: time(1), input: {} };
  const reply = { kind: "text", time: time(2), text: `${THREE} and A_TOKEN=${ONE}` };
  const textOf = (session, blocks) => {
    const redactor = new Redactor({ counts: new Map() });
    learnSession(redactor, { session, blocks, usage: [] });
    return redactor.clean(reply.text);
  };
  expect(textOf({}, [call, reply])).toBe(`${THREE} and A_TOKEN=${mark(1)}`);
  const ended = { ...call, endTime: time(3), result: `B_TOKEN=${TWO}` };
  expect(textOf({ title: `C_TOKEN=${THREE}` }, [ended, reply])).toBe(`${mark(3)} and A_TOKEN=${mark(1)}`);
});
