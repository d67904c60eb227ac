// Where well-known commands take a secret. A flag such as `--password` tells that by its name, and needs no rule.

export interface CommandRule {
  /** The words that it starts with. What comes before them, such as `sudo` or `docker exec db`, does not matter. */
  start: RegExp;
  /** The rule holds only for a command that matches. */
  only?: RegExp;
  /** The word after one of these is the secret, or the rest of the same word. */
  flags?: RegExp;
  /** Only the rest of the same word is: after `mysql -p ` comes a database. */
  attached?: RegExp;
  /** The later words are another command's. */
  firstOnly?: true;
  /** Picks the secrets among the later words that are no flags. */
  operands?: <Word>(words: Word[]) => Word[];
  /** It reads the secret from its standard input, if the command matches. */
  input?: RegExp;
  /** What stands before the secret in its word. A word without that has none. */
  after?: RegExp;
  /** What follows it there. */
  before?: RegExp;
}

const ALWAYS = /^/;
const ASSIGNED = /^[\w.-]+=(?!@[\w./-]+\.[a-z]{2,4}$)/;
const USER = /^[^:]*:/;
const first = <Word>(words: Word[]) => words.slice(0, 1);
const second = <Word>(words: Word[]) => words.slice(1, 2);
const last = <Word>(words: Word[]) => words.slice(-1);
const all = <Word>(words: Word[]) => words;

export const COMMAND_RULES: CommandRule[] = [
  // Logging in.
  {
    start: /(?:docker|podman|buildah|skopeo|nerdctl|oras|crane|cosign|registry|auth|acr|az|oc|cf) login/,
    flags: /-p/,
    input: /--password-stdin|--with-token|--stdin/,
  },
  {
    start: /(?:vault|bao|cargo) login|snyk auth|ngrok authtoken|config add-authtoken|operator unseal/,
    operands: first,
    after: /^(?:token=|(?!(?:username|role|path|method)=))/,
  },
  { start: /sshpass/, only: /^\S+(?: -v)? -p/, flags: /-p/, firstOnly: true },
  { start: /sudo -k?S|passwd --stdin/, input: ALWAYS },
  { start: /chpasswd/, input: ALWAYS, after: USER },
  { start: /htpasswd/, only: /^\S+(?: -\w+)*? -\w*b/, operands: last },
  { start: /ConvertTo-SecureString/, operands: first },
  { start: /net user|wpa_passphrase/, operands: second },
  { start: /[wx]freerdp3?/, attached: /\/p:/ },
  { start: /cloudflared service install/, operands: first },
  { start: /wifi connect/, flags: /password/ },
  { start: /twine upload/, flags: /-p/ },
  { start: /nuget push/, flags: /-k/ },

  // Databases and brokers.
  {
    start: /mysql(?:dump|admin|import|check|sh)?|mariadb(?:-dump|-admin)?/,
    attached: /-p(?!(?:rint0?|rune|ath|erm)$)/,
  },
  { start: /(?:redis|valkey|keydb)-(?:cli|benchmark)/, flags: /-a|AUTH|auth/ },
  { start: /mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell/, flags: /-p/ },
  { start: /sqlcmd|bcp|mosquitto_[ps]ub|ipmitool/, flags: /-P/ },
  { start: /ldap(?:search|add|modify|delete|whoami|passwd)/, flags: /-w/ },
  { start: /sqlplus|expdp|impdp/, operands: first, after: /^\w+\//, before: /@[^@]*$/ },
  { start: /rabbitmqctl (?:add_user|change_password)/, operands: second },
  { start: /mc alias set/, operands: (words) => words.slice(3, 4) },

  // Transfers.
  { start: /curl/, flags: /-[sSLkvfiI]{0,6}[uU]|--user|--proxy-user/, after: USER },
  { start: /curl/, flags: /-[sSLkvfiI]{0,6}b|--cookie/, after: /^[\w.-]+=/ },
  { start: /(?:http|https|xh)(?= )/, flags: /-a|--auth/, after: USER },
  { start: /lftp/, flags: /-u/, after: /^[^,]*,/ },
  { start: /smbclient|rpcclient/, flags: /-U|--user/, after: /^[^%]*%/ },

  // Keys and archives.
  { start: /openssl/, flags: /-pass(?:in|out|word)?/, after: /^pass:/ },
  { start: /openssl (?:enc|aes-\d{3}-\w{3})/, flags: /-[kK](?!\w)/ },
  { start: /keytool|jarsigner/, flags: /-(?:src|dest)?(?:store|key)pass(?!\w)/ },
  { start: /ssh-keygen/, flags: /-[NP]/ },
  { start: /(?:un)?zip/, flags: /-P/ },
  { start: /7z[az]?|(?:un)?rar/, attached: /-p/ },
  { start: /gpg2?/, input: /--passphrase-fd[ =]0/ },

  // Storing a secret.
  {
    start: /secret (?:set|put|create)|secrets (?:create|versions add)|vercel env add/,
    flags: /-b|--body|--value/,
    input: ALWAYS,
  },
  { start: /secrets set|kv (?:put|patch)/, operands: all, after: ASSIGNED },
  { start: /user-secrets set/, operands: second },
  { start: /create secret generic/, flags: /--from-literal/, after: ASSIGNED },
  { start: /(?:create|update)-secret|put-secret-value/, flags: /--secret-string/ },
  { start: /put-parameter/, only: /SecureString/, flags: /--value/ },
  { start: /pulumi config set/, only: /--secret/, operands: second },
  { start: /add-(?:generic|internet)-password/, flags: /-w/ },
];

/** These take a setting's name and then its value, which is a secret if the name says so. */
export const SETTERS = /config(?:ure)? set|(?:git|poetry|composer) config|setx|env:set/;
