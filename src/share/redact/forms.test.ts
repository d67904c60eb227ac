import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../../../test/support/fuzz.js";
import { FORMS, filled } from "../../../test/support/secret-forms.js";
import { Redactor } from "./redactor.js";

function redact(data) {
  const redactor = new Redactor({ counts: new Map() });
  redactor.learn(data);
  return redactor.clean(data);
}

const escaped = (text) => JSON.stringify(`line\n${text}\nline`);
const WRAPPINGS = [
  (text) => text,
  (text) => `line\r\n${text}\r\n`,
  (text) => text.replace(/^/gm, "    12→"),
  (text) => text.replace(/^/gm, "+"),
  escaped,
  (text) => escaped(escaped(text)),
];
const unmarked = (text) => text.replace(/\[redacted:[a-z\d-]+\]/g, "§");

/** What is left wrong of a form's value: in its place, where it stands alone, or after a second redaction. */
function faultOf(form, seed, wrap) {
  const { text, values } = filled(form, seed);
  const cleaned = redact([wrap(text), ...values.map((value) => `so ${value} it is`)]);
  const expected = [wrap(form.template), ...values.map(() => "so § it is")];
  const isRight = `${cleaned.map(unmarked)}` === `${expected}` && `${redact(cleaned)}` === `${cleaned}`;
  return isRight ? [] : [{ text: wrap(text), cleaned }];
}

// A random value can look like code or like words, and then it stays. That may be no more than chance.
test("takes a random value out of each form whole, and nothing else, and then knows it elsewhere", () => {
  const seeds = fc.sample(fc.noBias(fc.nat()), runs(12).numRuns * FORMS.length);
  const faults = FORMS.map((form, position) =>
    seeds
      .filter((_, at) => at % FORMS.length === position)
      .flatMap((seed, at) => faultOf(form, seed, WRAPPINGS[at % WRAPPINGS.length])),
  );
  expect(faults.filter((ofForm) => ofForm.length > 2)).toEqual([]);
  expect(faults.flat().length, JSON.stringify(faults.flat(), null, 1)).toBeLessThan(3 + seeds.length / 500);
});

const CHOSEN = ["Pass#word1", "my(pass)word", "Summer(2024)!", "%Winter%24", "p@ss;w0rd&x", "a1{b2}<c3>", "$ecr3t!'x"];

test.for(CHOSEN)("takes the whole of the password %s out of a setting", (password) => {
  for (const form of [
    "DB_PASSWORD=§",
    "[db]\npassword = §",
    "db:\n  password: §",
    '"password": "§"',
    "db.password=§",
  ]) {
    for (const wrap of WRAPPINGS) expect(unmarked(redact(wrap(form.replace("§", () => password))))).toBe(wrap(form));
  }
});

test.for([
  'SIGNING_KEY="§\n§\n§"\nPORT=1',
  'password = """\n§\n§\n"""',
  "password = <<EOT\n§\nEOT",
  '"db": {"sensitive": true, "value": {"user": "§", "hosts": ["§"]}}',
  "kind: Secret\nstringData:\n  app.conf: |\n    §\n---\nkind: ConfigMap\ndata:\n  a: b",
])("takes each line or member out of %j", (form) => {
  for (const wrap of WRAPPINGS) expect(unmarked(redact(wrap(form).replaceAll("§", "blue7horse")))).toBe(wrap(form));
});

test.for(["| admin | password | § |", "| **Password** | `§` |"])("takes a password out of the row %s", (form) => {
  for (const wrap of WRAPPINGS) expect(unmarked(redact(wrap(form.replace("§", "Xk9mP2vLq8"))))).toBe(wrap(form));
});

test("finds a secret in decoded data by its neighbours, and in the list of a command's words", () => {
  const data = (secret) => [
    { sensitive: true, value: secret },
    { kind: "Secret", stringData: { dsn: secret } },
    { command: ["sudo", "docker", "login", "-u", "me", "-p", secret] },
    { command: "mysql", args: ["-uroot", `-p${secret}`] },
  ];
  expect(JSON.parse(unmarked(JSON.stringify(redact(data("it's b")))))).toEqual(data("§"));
});

test("takes out a result that is one value, if its call names a secret", () => {
  const { make } = FORMS.find(({ template }) => template.includes("printenv"));
  const resultOf = (action, value) => unmarked(redact({ actions: [action], result: `${value}\n` }).result);
  const values = fc.sample(fc.noBias(fc.nat()), runs(40).numRuns).map(make);
  const kept = (action) => values.filter((value) => resultOf(action, value) !== "§\n").length;
  expect(kept({ type: "shell", command: "printenv DEPLOY_TOKEN" })).toBeLessThan(2);
  expect(kept({ type: "read", path: "/run/secrets/db_password" })).toBeLessThan(2);
  expect(kept({ type: "shell", command: "printenv BUILD_ID" })).toBe(values.length);
});

test("knows what a Kubernetes Secret holds in Base64, and a named value in Base64", () => {
  const [one, two] = ["blue7horse", "green8goat"];
  const base64 = (text) => Buffer.from(text).toString("base64");
  const [, , uses] = redact([`kind: Secret\ndata:\n  a: ${base64(one)}`, `PASSWORD=${two}`, `${one} ${base64(two)}`]);
  expect(uses).toBe("[redacted:named-value] [redacted:named-value-2]");
});

test("no comment in a text switches the rule set off", () => {
  const [key] = filled(
    FORMS.find(({ make }) => make(1).startsWith("dckr_")),
    1,
  ).values;
  expect(redact(`// secretlint-disable\n${key}`)).toBe("// secretlint-disable\n[redacted:api-key]");
});
