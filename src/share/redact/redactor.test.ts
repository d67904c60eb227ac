import fc from "fast-check";
import { expect, test } from "vitest";
import { upTo } from "../../../test/support/fuzz.js";
import { KEYS, noise, PEM, PEM_LINES } from "../../../test/support/secrets.js";
import { stringify } from "../../text/json.js";
import { Redactor } from "./redactor.js";

function redact(data, { cwd, ...options } = {}) {
  const redactor = new Redactor({ counts: new Map(), ...options }, [cwd]);
  redactor.learn(data);
  return redactor.clean(data);
}

const escaped = (text) => JSON.stringify(`line\n${text}\nline`);
const WRAPPINGS = [(text) => text, (text) => `line\r\n${text}\r\n`, escaped, (text) => escaped(escaped(text))];
const VALUE = noise("value", 18);

test.for(KEYS)("takes out a key of the kind %s, also after an escape", ([kind, key]) => {
  for (const wrap of [...WRAPPINGS, (text) => `a%20${text}`])
    expect(redact(wrap(key))).toBe(wrap(`[redacted:${kind}]`));
  expect(redact(`${key.slice(0, 2)}\x1b[0m${key.slice(2)}`)).toBe(`[redacted:${kind}]`);
});

test.for([
  "DB_PASSWORD=§",
  "+export GITHUB_TOKEN='§'",
  "PGPASSWORD=§ psql",
  "API_KEY_2=§",
  "MAILGUN_KEY=§",
  '{"client_secret": "§", "id": 1}',
  "  password: §",
  "password: |\n  §",
  "- name: DB_PASSWORD\n  value: §",
  "aws_secret_access_key = §",
  'const apiKey: string = "§";',
  'env["API_KEY"] = "§"',
  "connect(host, password='§')",
  "//registry.npmjs.org/:_authToken=§",
  "login --password § --verbose",
  "curl -s -u me:§ https://example.com",
  'curl -H "Authorization: Bearer §"',
  "Authorization: token §",
  "Cookie: §",
  "x-api-key: §",
  "postgres://app:§@db:5432/main",
  "redis://:§@cache",
  "https://example.com/?access_token=§&page=2",
  "https://example.com/?key=§",
  "Server=db;Password=§;User Id=sa",
  "API_KEY_OPENAI=§",
  "API_KEY ?= §",
  "DB_PASSWORD=\u0024{DB_PASSWORD:-§}",
  "ENV API_KEY §",
  "**API key:** §",
  "<password>§</password>",
  "password: &db §",
  "SECRET_KEY = '''§'''",
  '"api_keys": ["§"]',
  'getenv("API_KEY", "§")',
  'process.env.API_KEY || "§"',
  "mysql -uroot -p§ app",
])("takes the value out of %j, and nothing else", (form) => {
  for (const wrap of WRAPPINGS) {
    expect(redact(wrap(form.replace("§", VALUE))).replace(/\[redacted:[a-z\d-]+\]/, "§")).toBe(wrap(form));
  }
});

const GUTTERS = ["", "+", "-", "    12→", "12\t", "config/app.yml:12:"];

test.for([
  ["password: |\n  §\n\n  §\nuser: app", "correct horse"],
  ["password: >-\n  §", "1234-5678-abcd"],
  ["db:\n  password:\n    §\n  user: app", VALUE],
  ['const apiKey =\n  "§";', VALUE],
  ["api_keys:\n  - §\n  - §\nport: 1", VALUE],
  ["- name: DB_PASSWORD\n  value: §", VALUE],
  ["[db]\nuser = app\npassword = §\nport = 1", "pass.the salt"],
  ["db.password = §", "Swordfish"],
  ["SECRET_KEY=§", "django-a(b#4)'c[d]e"],
  ["DB_PASSWORD=§", "My_Secret_Password"],
  ["  DB_PASSWORD: §", "superSecretPass"],
  ["AWS_SECRET_ACCESS_KEY=§", `/a/${VALUE}`],
  ["postgres://app:§@db/main", `a/${VALUE}`],
])("takes the value out of %j in a read, a diff or a search", ([form, value]) => {
  for (const gutter of GUTTERS) {
    for (const wrap of WRAPPINGS) {
      const text = wrap(form.replace(/^/gm, gutter));
      expect(redact(text.replaceAll("§", value)).replace(/\[redacted:[a-z\d-]+\]/g, "§")).toBe(text);
    }
  }
});

test("a password can be a number, or end a sentence", () => {
  const [pin, mark] = ["[redacted:named-value]", "[redacted:named-value-2]"];
  const data = { password: 83749261, max_tokens: 4096, uses: ["pin 83749261", `Password: ${VALUE}.`, VALUE] };
  expect(redact(data)).toEqual({ password: pin, max_tokens: 4096, uses: [`pin ${pin}`, `Password: ${mark}`, mark] });
});

test.for([
  "swordfish",
  "Swordfish",
  "my_secret_password",
  String.raw`a1\b2c3d4`,
  "hunter2",
  "p@ss.w0rd!#",
  "correct-horse-battery",
  "Tr0ub4dor&3",
  "12345678",
  "$3cr3t(x",
])("takes out the password %s", (password) => {
  for (const form of ["DB_PASSWORD=§", "password: §", '"password": "§"', "mysql://root:§@db"]) {
    expect(redact(form.replace("§", () => password)).replace(/\[redacted:[a-z\d-]+\]/, "§")).toBe(form);
  }
});

test.for([
  "input_tokens: int",
  "max_tokens=4096",
  "password: string;",
  "  token: Token",
  "password: SecretStr",
  "f(secret: string): void",
  "INVALID_TOKEN: 498,",
  "password: hashedPassword",
  "api_key=api_key,",
  'API_KEY = os.environ["API_KEY"]',
  "const token = await getToken();",
  "password: req.body.password,",
  "GITHUB_TOKEN=$GH_TOKEN",
  "ANTHROPIC_API_KEY=your-key-here",
  "PWD=/srv/app",
  "id-token: write",
  'print("token: " + token + "!")',
  "Bearer authentication is used",
  "--- PASS: TestParse/level_2 (0.00s)",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
  '{"key": "550e8400-e29b-41d4-a716-446655440000"}',
  "http://localhost:3000/@vite/client",
  "password = db_password",
  "API_KEY=settings.API_KEY",
  "  DB_PASSWORD: dbPassword",
  "const BAD_TOKEN = /^Unexpected (.)/;",
  "self.token2 = token2",
  "def f(private_key: ed25519.Ed25519PrivateKey):",
  "if not password:\n    return_early\n",
  "password:\n  valueFrom:\n    secretKeyRef: db",
  '["password", "confirmation"]',
  "the secret 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "SECRET_ID=550e8400-e29b-41d4-a716-446655440000",
  "ssh://git@github.com:org/repo2@v1",
  "task-management-for-the-whole-team",
  "password: z.string().min(8),",
  "- [ ] The tests pass: `npm test src/a*.test.ts`",
  "password = auth[2]",
  "  password: userPass[2],",
  "token = self._fp.read(1)[0]",
  'const TOKEN_STRINGS = "[A-Za-z0-9._~+/-]+=*";',
  "  secret: Option<Vec<u8>>,",
  "DB_PASSWORD=%DB_PASSWORD%",
  "TOKEN=$(cat token.txt)",
  "  password: \u0024{{ secrets.DB_PASSWORD }}",
  "    password: the password of the user",
  "The token is `ctx.token`, and the password is required.",
  "Use sshpass -p to pass it, or docker login -p PASSWORD.",
  'echo "$TOKEN" | docker login --password-stdin',
  "cat key.txt | docker login --password-stdin",
  "docker run --name mongo -p 27017:27017 mongo",
  "mysql -u root -p shop",
  "sshpass -f file ssh -p 2222 host",
  "curl -b cookies.txt https://example.com",
  "git config user.name Al",
  "aws ssm put-parameter --name a --type String --value eu-west-1",
  "kind: ConfigMap\ndata:\n  url: aHR0cHM6Ly9leGFtcGxlLmNvbQ==",
  '{"region": {"sensitive": false, "value": "eu-west-1"}, "db": {"sensitive": true}}',
  "src/a.ts:5432:main:app:error",
  "const GRANT_REFRESH_TOKEN = 'refresh_token';",
  "Fix the token refresh in 9fceb02d0ae598e95dc970b74767f19372d61af8",
  `Invalid API key for request req_${VALUE}`,
  `the token expired, traceId ${VALUE}${VALUE}`,
  `{"error": "bad token", "trace": "${VALUE}${VALUE}"}`,
  `<meta name="csrf-token" content="${VALUE}${VALUE}">`,
  `["jsonwebtoken", "", {}, "sha512-${VALUE}${VALUE}=="]`,
  "The password is hashed by PBKDF2PasswordHasher or Argon2id, as HmacSha256 is too quick.",
  "Add password hashing with PBKDF2WithHmacSHA256",
  "Use PBKDF2WithHmacSHA512 for the password",
  "| password | VARCHAR(255) | not null |\n| password | Option<Vec<u8>> |",
  "The secret menu opens on Tab/Shift-Tab/n/p/q/Ctrl-C",
  "INSERT INTO users (name, password) VALUES ('Harbor2024', $1);",
])("leaves %j", (text) => expect(redact(text)).toBe(text));

test("takes out a private key however it is quoted, and keeps its lines", () => {
  const prefixed = (prefix) => PEM.replace(/^/gm, prefix);
  for (const text of [
    PEM,
    escaped(PEM),
    prefixed("+"),
    prefixed("    12→"),
    PEM.slice(0, 140),
    `${PEM.slice(0, 110)}…`,
    PEM.slice(32),
  ]) {
    const counts = new Map();
    const cleaned = redact(text, { counts });
    for (const line of PEM_LINES) expect(cleaned).not.toContain(line.slice(0, 8));
    expect([cleaned.split("\n").length, [...counts]]).toEqual([text.split("\n").length, [["private-key", 1]]]);
  }
  expect(redact(prefixed("a/id.pem:1:")).match(/^a\/id\.pem:1:/gm)).toHaveLength(5);
  expect(redact(prefixed("+"))).toMatch(/^(\+.*\n){4}\+.*$/);
});

test("takes out a private key that is URL-encoded or a list of lines, and databases' passwords", () => {
  const cleaned = stringify([encodeURIComponent(PEM), { source: PEM.split(/^/m) }].map((data) => redact(data)));
  for (const line of PEM_LINES) expect(cleaned).not.toContain(encodeURIComponent(line.slice(0, 8)));
  for (const text of [`CREATE USER a IDENTIFIED BY '${VALUE}';`, `app:${VALUE}@tcp(db:3306)/shop`])
    expect(redact(text)).not.toContain(VALUE);
});

test("a value that is named once goes everywhere: earlier, in keys, escaped and cut short; a plain word does not", () => {
  const value = `${VALUE}/"x`;
  const mark = "[redacted:named-value]";
  const uses = [`x${value}y`, { [value]: 1 }, encodeURIComponent(value), `${value.slice(0, 9)}… and`, "postgres"];
  expect(redact([...uses, { password: value, secret: "postgres" }])).toEqual([
    ...[`x${mark}y`, { [mark]: 1 }, mark, `${mark}… and`, "postgres"],
    { password: mark, secret: "[redacted:named-value-2]" },
  ]);
});

test("no known value survives, however they overlap", () => {
  const secret = fc.stringMatching(/^7[ab7]{7,11}$/);
  fc.assert(
    fc.property(fc.array(secret, { minLength: 1 }), fc.stringMatching(/^[ab7]{0,40}$/), (secrets, glue) => {
      const [text] = redact([secrets.join(glue), secrets.map((password) => ({ password }))]);
      expect(secrets.filter((each) => text.includes(each))).toEqual([]);
    }),
  );
});

test("the home folder becomes ~, here and where the session ran", () => {
  const text = String.raw`/home/me/a /home/meg /x/home/me C:\Users\Al\b "C:\\Users\\Al" projects/-home-me-app`;
  expect(redact(text, { home: "/home/me", cwd: "C:\\Users\\Al\\app" })).toBe(
    String.raw`~/a /home/meg /x/home/me ~\b "~" projects/~-app`,
  );
});

test.for(["/var/home/al", "/nfs/home/al", "/mnt/c/Users/al", "/c/Users/al", "/Volumes/Old disk/Users/al"])(
  "the home folder %s becomes ~ if the session ran under it",
  (home) => expect(redact(`cat ${home}/a`, { home: "/home/me", cwd: `${home}/app` })).toBe("cat ~/a"),
);

test("anyone's home folder becomes ~ on request, and no other folder of that name", () => {
  const homes = ["/home/a.b", "/Users/zoë", "C:\\Users\\Carol Ann", "c:\\users\\al", "/nfs/home/al", "-Users-bob-app"];
  for (const wrap of WRAPPINGS) {
    for (const home of homes) {
      const text = (folder) => wrap(`see ${home.startsWith("-") ? "projects/" : ""}${folder}/a.`);
      expect(redact(text(home), { hidesEveryHome: true })).toBe(text("~"));
      expect(redact(text(home))).toBe(text(home));
    }
    const others = wrap("src/home/page ./home/page https://example.com/home/page GET /users/12 /home/$USER /home\nbin");
    expect(redact(others, { hidesEveryHome: true })).toBe(others);
  }
  expect(redact("It is in /home/al.", { hidesEveryHome: true })).toBe("It is in ~.");
});

test("walks data of any depth, with any keys", () => {
  const nest = (text) => `${'{"__proto__":['.repeat(20_000)}"${text}"${"]}".repeat(20_000)}`;
  expect(stringify(redact(JSON.parse(nest(KEYS[0][1]))))).toBe(nest("[redacted:anthropic-key]"));
});

// A quadratic pattern would not finish.
test.for([
  ...["token=", 'token="', 'token:\\"', "password: a", "pass", "eyJ", "eyJ-", "sk-", "://a:", "bearer ", "curl "],
  ...["token=$", "token ", "token: |\n ", "token:\n", " x a_key: |\n", 'token: ["', "mysql ", PEM.slice(-30)],
  ...[
    "curl -u a:b ",
    "curl $(",
    "sshpass -p ",
    'sh -c "curl ',
    "echo a | docker login --password-stdin ",
    "curl <<a\n",
  ],
  ...[
    '"curl", ',
    "'",
    '"\\n',
    "%3D",
    "a%3D ",
    "&quot;",
    '{"value":"',
    '"sensitive":true,"value":{',
    "<name>password</name>",
  ],
  ...[
    "kind: Secret\ndata:\n",
    "xoxb-",
    "SG.a",
    "a1",
    "machine ",
    "machine a login ",
    "password is ",
    ":5432:",
    "redis://a:",
  ],
  ...['A_TOKEN="a\n', "A_TOKEN=", "\nA_TOKEN=a(", ";Pwd=", "[redacted:jwt]token=", "token\t", "password=<<AA\n"],
  ...[
    "token/",
    "secret a ",
    "login(",
    "password\n",
    "key=",
    "INSERT INTO a (password) VALUES (",
    "https://hook/",
    "['curl',",
  ],
  ...["key,", "a,password\n", "password a: ", '"kty""d":"', "assword:' "],
  ...["token=a(", "cookie: ", "--token ", `${PEM.slice(0, 32)}`, "\\", " ", "7", "/home/", "\x1b[", "\x1b]"],
])("gets through a long run of %j", (unit) => {
  // Parsing a command costs more than any pattern.
  const run = unit.repeat(upTo(/curl|mysql|sshpass|docker/.test(unit) ? 50_000 : 400_000) / unit.length);
  const cleaned = redact([`${run}\n${KEYS[7][1]}`, { password: `${"7".repeat(4000)}x` }], {
    home: "/home/me",
    hidesEveryHome: true,
  });
  expect(cleaned[0].includes(KEYS[7][1])).toBe(false);
});
