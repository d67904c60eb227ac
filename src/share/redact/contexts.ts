// Secrets that their place gives away: in an address, a header, a statement, a sentence or a file of a known format.
// Each pattern reads only a bounded stretch before it either fails or consumes what it reads.

import type { Finding } from "./finding.js";
import { GUTTER, matchesIn } from "./lines.js";
import {
  isChosen,
  isCode,
  isLocation,
  isOdd,
  isOpaque,
  isPassword,
  isPlaceholder,
  isRandom,
  isWords,
} from "./values.js";

type Context = [kind: string, pattern: RegExp, isSecret: (value: string) => boolean];

const LINE_START = `(?:^|\\n)${GUTTER}[-+]?[ \\t]{0,16}`;
const always = () => true;
const isNoWords = (value: string) => !isWords(value);
const decode = (base64: string) => Buffer.from(base64, "base64").toString("latin1");
const pattern = (source: string, flags = "g") => new RegExp(source, flags);
/** As in "the password for staging is …". */
const inSentence = (names: string) =>
  pattern(
    `(?:${names})(?: for [^\\s]{1,40})? (?:is now|is|to|was):? (?:\`([^\\s\`]{6,200})|["'*]{0,2}([^\\s"'\`\\\\]{5,199}[^\\s"'\`\\\\.,*)]))`,
    "gi",
  );

/** Each takes the secret as the last group that matched, which ends the match. */
const IN_ADDRESSES: Context[] = [
  // A password can hold an `@` of its own, so it runs to the last one before the path.
  ["url-password", /:\\?\/\\?\/[^\s:/\\"'<>]{0,128}:((?:[^\s/\\"'<>`]|\\(?![nrt/])){1,512})(?=@[\w[$])/g, always],
  // A generated one can hold a slash, which after a host's name and a port would start the path.
  ["url-password", /:\/\/[\w-]{1,64}:(?!\d{1,5}\/)([\w+=-]{0,64}\/[\w+/=-]{1,128})(?=@\w)/g, isNoWords],
  // No path on a database's or a broker's address has an `@`.
  [
    "url-password",
    /:\/\/(?<=(?:postgres|mysql|maria|mongo|redis|amqp|mssql|sqlserver|smtp|ldap)[\w+]{0,16}:\/\/)[\w.%+-]{0,64}:(?!\d{1,5}\/\w{0,64}\?\w{1,32}=)((?:(?!:\/\/)[^\s"'`\\]){1,128})(?=@[\w[$])/g,
    always,
  ],
  ["url-password", /https?:\/\/([\w-]{20,256})(?=@\w)/g, isNoWords],
  ["url-password", /\w:([^\s:"'`]{1,128})(?=@(?:tcp|unix)\()/g, always],
  [
    "api-key",
    /[?&](?:amp;)?(?:code|appid|(?:X-[A-Za-z]{1,8}-)?[Ss]ignature)=([\w%+/=.~-]{16,2048})/g,
    (value) => isOpaque(value.replaceAll("%", "")),
  ],
  ["api-key", /discord(?:app)?\.com\/api\/(?:v\d{1,2}\/)?webhooks\/\d{1,24}\/([\w-]{16,256})/g, isNoWords],
  // Whoever knows a webhook's address can call it.
  ["api-key", /https?:\/\/(?=[^\s"'`]{0,100}hook)[\w.:/-]{1,200}?\/([\w-]{20,256})(?![\w/-]|\.\w)/g, isRandom],
  ["api-key", /\.office\.com\/webhookb2\/([\w@/-]{32,512})/g, isNoWords],
  ["api-key", /(?:infura\.io\/(?:ws\/)?v3|alchemy\.com\/v2)\/([\w-]{20,64})/g, isNoWords],
  ["url-password", /jdbc:oracle:\w{1,8}:\w{1,64}\/([^\s"'@]{1,128})(?=@)/g, always],
  // A Telegram bot's token.
  ["api-key", /(?<!\d)(\d{6,12}:AA[\w-]{30,40})/g, isNoWords],
];

const IN_HEADERS: Context[] = [
  [
    "jwt",
    /(eyJ(?<=(?:^|[^A-Za-z0-9]|\\[nrtbf0]|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|%[\dA-Fa-f]{2}|\[[\d;]{0,12}m)eyJ)[\w-]*(?:\.[\w-]+){0,4})/g,
    (value) => /^[^.]{10}[^.]*\.[^.]{3}/.test(value) && value.length > 30,
  ],
  ["bearer-token", /bearer(?: {1,8}|%20)([\w.~+/-]{8}[\w.~+/-]*={0,2})/gi, isNoWords],
  ["password", /Basic ([A-Za-z0-9+/]{8}[A-Za-z0-9+/]*={0,2})/g, (value) => /^[ -9;-~]+:[ -~]+$/.test(decode(value))],
];

const IN_CODE: Context[] = [
  [
    "password",
    /(?:IDENTIFIED (?:WITH \w{1,40} )?BY|(?:WITH|LOGIN|ENCRYPTED|(?:USER|ROLE) \S{1,64}) PASSWORD) \\?'((?:[^\n'\\]|''){1,256})/gi,
    always,
  ],
  // A user and a password, as two arguments.
  [
    "password",
    /(?:(?:auth ?= ?|Auth|\.login|Credentials?)\(|getConnection\([^,\n]{1,200}, ?)(?:"[^"\n]{1,64}"|'[^'\n]{1,64}'|[\w.]{1,40}), ?(?:"((?:[^"\n\\]|\\.){1,200})(?="\))|'([^'\n]{1,200})(?='\)))/g,
    isNoWords,
  ],
];

const IN_FILES: Context[] = [
  // What a GitHub workflow asks to have hidden.
  ["named-value", /::add-mask::([^\s"'\\]{1,4096})/g, always],
  // The private parts of a JSON Web Key.
  ["private-key", /"(?:[dkpq]|d[pq]|qi)": ?"(?=[\w+/=-]{22})(?<="kty"[^{}]{0,4000})([\w+/=-]{22,2048})/g, isOdd],
  // `.pgpass`: host, port, database, user and password.
  [
    "password",
    pattern(
      `:(?:[56]\\d{3,4}|\\*):(?<=${LINE_START}(?:[\\w.-]{1,253}|\\*):(?:\\d{4,5}|\\*):)(?:[A-Za-z_][\\w-]{0,62}|\\*):(?:[A-Za-z_][\\w.@-]{0,62}|\\*):(\\S{1,256})(?=$|[\\r\\n])`,
    ),
    always,
  ],
  // `.netrc`.
  [
    "password",
    pattern(
      `(?:machine|default)\\b[^\\n]{0,260}?(?:\\s{1,16}${GUTTER}[-+]?\\s{0,16})login \\S{1,128}\\s{1,16}${GUTTER}[-+]?\\s{0,16}password (\\S{1,256})`,
    ),
    always,
  ],
  // A file of cookies, as curl writes it.
  ["named-value", /\t(?:TRUE|FALSE)\t\d{1,12}\t[^\t\n]{1,128}\t([^\s\\]{8,4096})/g, isNoWords],
  // A password's hash, as in `.htpasswd` or `/etc/shadow`.
  ["password", /(\$(?:2[aby]\$\d\d|apr1|[156y]|argon2i?d?)\$[\w./+$=,]{28,200})/g, isNoWords],
];

const IN_SENTENCES: Context[] = [
  ["named-value", inSentence("password|passphrase"), isPassword],
  // A log's line that ends in it, and the answer that a script gives to a prompt.
  [
    "named-value",
    /password [^\n:\\]{1,80}: ([!-~]{8,200})(?=$|[\r\n])/gi,
    (value) => isPassword(value) && !/\)[,;]?$/.test(value),
  ],
  [
    "named-value",
    /assword:?[ *]{0,2}["')]{1,2}[^"'\n]{0,20}\s{1,40}[^"'\n]{0,20}send(?:line)?[ (](?:-- )?["']((?:[^"'\s\\]){1,200})/g,
    isNoWords,
  ],
  // A table's row that has the name in one cell and the value in the next.
  [
    "named-value",
    /\| {0,40}[*`]{0,2}password[*`]{0,2} {0,40}\| {0,40}`?([^\s|`]{8,200})(?=`? {0,40}\|)/gi,
    (value) => isChosen(value) || (isOdd(value) && !isCode(value)),
  ],
  ["named-value", inSentence("token|secret|key"), (value) => isOdd(value) && !isLocation(value)],
  [
    "named-value",
    /(?:密码|密碼|口令|密钥|令牌|パスワード|비밀번호|пароль|contraseña|senha|mot de passe|passwort|kennwort) ?(?:[:：=]|是|为|は) ?[`"']?([!#-&(-[\]-_a-~]{6,200})/gi,
    isPassword,
  ],
];

const CONTEXTS = [...IN_HEADERS, ...IN_ADDRESSES, ...IN_CODE, ...IN_FILES, ...IN_SENTENCES];

export function findInContexts(text: string): Finding[] {
  const findings: Finding[] = [];
  for (const [kind, pattern, isSecret] of CONTEXTS) {
    for (const match of matchesIn(text, pattern)) {
      const value = match.findLast((group) => group !== undefined) ?? "";
      const end = match.index + match[0].length;
      if (isSecret(value) && !isPlaceholder(value)) findings.push({ kind, start: end - value.length, end });
    }
  }
  return findings;
}
