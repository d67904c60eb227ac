import { type Flags, flags } from "./options.js";
import { type CommandPart, setOf } from "./parts.js";
import { flagsOfReader } from "./readers.js";
import { isCertain, type Word } from "./words.js";
import { FED_ARGUMENTS } from "./wrappers.js";

// Commands that only read, or only edit, and that Claude Code still runs only under a rule. test/clients/rules has its answers.

const PROGRAMS = setOf(
  ": cksum sha512sum shasum xxd command set export read exit return break continue shift mv sh bash dash",
);
const QUIET_WRAPPERS = setOf("timeout command builtin xargs");

/** Claude Code checks each flag of these programs. Listed are the flags that we know to be safe and it does not. */
const LACKING = new Map(
  Object.entries({
    base64: "",
    date: "--iso-8601",
    file: "-I",
    grep: "-0123456789y",
    hostname: "",
    md5sum: "",
    rg: `-0bINpPsUx.MjrE --count-matches --case-sensitive --files --file --iglob --no-line-number --line-regexp --max-columns
      --max-filesize --multiline --multiline-dotall --no-config --no-filename --with-filename --no-ignore-vcs --no-messages
      --null --pcre2 --pretty --replace --sort --sortr --trim --unrestricted --vimgrep`,
    sha1sum: "",
    sha256sum: "",
    sort: "",
    tree: "",
  }).map(([program, list]) => [program, flags(list)]),
);

const REFS = "--all --branches --tags --remotes";
const DISPLAY = "--oneline --graph --decorate --no-decorate --date= --relative-date";
const FILTERS = "--since= --until= --after= --before= --author= --committer=";
const COUNT = "-n= --max-count=";
const FORMAT = "--format= --pretty= --abbrev-commit";
const STAT =
  "--stat --shortstat --numstat --name-only --name-status --color --no-color --diff-filter= --no-ext-diff -ps";
const PATCH = `${STAT} --patch --no-patch`;
const WALK = `${REFS} ${COUNT} ${FILTERS} ${FORMAT} --grep= --skip= --merges --no-merges --first-parent --reverse
  --ancestry-path --full-history --source`;
const REFLOG = `${REFS} ${DISPLAY} ${COUNT} ${FILTERS} --grep=`;
const SELECTION = "--contains= --no-contains= --merged= --no-merged= --points-at= --sort=";

/** All that Claude Code passes of git without a rule. A flag with `=` must have its value. */
const GIT = new Map(
  Object.entries({
    blame: "-efltswpnMC -L= --porcelain --line-porcelain --date= --show-email",
    branch: `-alrv ${SELECTION} --merged --no-merged --list --color --no-color --all --remotes --verbose --show-current`,
    "cat-file": "-pste",
    "config --get": "--local --show-origin",
    describe: "--tags --always --long --dirty --abbrev= --contains --exact-match --match=",
    diff: `${STAT} -uRMCB -SG= --dirstat --summary --check --cached --staged --color-words --word-diff --ignore-all-space
      --ignore-space-change --ignore-blank-lines --exit-code --quiet --no-renames --find-renames --find-copies --minimal
      --patience --histogram --function-context --full-index --binary --abbrev= --relative=`,
    "for-each-ref": `${SELECTION} --format= --count=`,
    grep: `-nilLcwvEFPhHoq -eABC= --cached --line-number --ignore-case --count --color --no-color --files-with-matches
      --untracked --heading --break`,
    log: `${PATCH} ${WALK} ${DISPLAY} -SG= --follow --topo-order --date-order --left-right --cherry-pick --no-walk`,
    "ls-files": `-cdmoiskutvz --cached --deleted --modified --others --ignored --stage --unmerged --directory
      --exclude-standard --error-unmatch --full-name`,
    "merge-base": "--all --is-ancestor --fork-point",
    reflog: REFLOG,
    "reflog show": REFLOG,
    remote: "-v --verbose",
    "rev-list": `${WALK} --oneline --graph --count`,
    "rev-parse": `--abbrev-ref --short= --verify --show-toplevel --show-prefix --show-cdup --git-dir --git-common-dir
      --absolute-git-dir --is-inside-work-tree --is-bare-repository --symbolic-full-name`,
    shortlog: `${REFS} ${FILTERS} -scne --summary --numbered --email --format= --no-merges`,
    show: `${PATCH} ${DISPLAY} ${FORMAT} -m --raw --color-words --word-diff --quiet --first-parent`,
    "stash list": `${REFS} ${DISPLAY} ${COUNT}`,
    "stash show": `${PATCH} --word-diff`,
    status: "-sbv --short --branch --porcelain --long --verbose --untracked-files= --ignored",
    tag: `-l --list ${SELECTION} --format=`,
    "worktree list": "-v --porcelain",
  }).map(([subcommand, list]) => [subcommand, flags(list)]),
);

const PRINTS_LINES = /^(?:\d+(?:,\d+)?)?p(?:; *(?:\d+(?:,\d+)?)?p)*$/;
const SUBSTITUTES = /^s\/[^/]*\/[^/]*\/[gpiI]*\d?$/;
const UNUSUAL_IN_SED = /[$!{};#,~`]|[^ -~]|\s[wWeE]\b/;
const UNUSUAL_IN_ARGUMENT = /[$`\n]|\{.*(?:,|\.\.)/s;
/** Text around the output of one plain command. */
const QUOTED_OUTPUT = /^"(?:[^"$`\\]|\$\([\w ./=-]+\))*"$/;

const CALCULATION = /^\$\(\([\d +*/%-]+\)\)$/;

const valuesIn = (args: readonly Word[]) => args.map(({ value }) => value);

export function needsRule({ words, forms: [written = words], subject, effect, isTimed }: CommandPart): boolean {
  const [program = "", ...values] = valuesIn(words);
  const args = words.slice(1);
  if (PROGRAMS.has(program) || isTimed) return true;
  if (effect === "edits" && !subject.startsWith(program)) return true;
  const wrappers = written === words ? [] : valuesIn(written.slice(0, written.indexOf(words[0] as Word)));
  if (wrappers.some((word) => /^[a-z]/.test(word) && !QUIET_WRAPPERS.has(word))) return true;
  if (args.includes(FED_ARGUMENTS)) return program !== "echo";
  const isKnown = ({ text, isComputed, paths }: Word) =>
    !isComputed || paths || (program === "echo" && (QUOTED_OUTPUT.test(text) || CALCULATION.test(text)));
  if (!args.every(isKnown)) return true;

  switch (program) {
    case "git":
      return !isPlainGit(args);
    case "sed":
      return !isPlainSed(values);
    case "pwd":
      return args.length > 0;
    case "touch":
      return values.some((value) => value.startsWith("-"));
    case "uniq":
      return values.some((value) => !/^-|^\d+$/.test(value));
    case "jq":
      return !args.every(isCertain);
    case "test":
    case "[":
      return values.some((value) => value === "-a" || value === "-o");
    case "printf":
      return (
        !args.every(isCertain) ||
        (/%[^a-z%]*[^\Wsb\d]/i.test(values[0] ?? "") && !values.slice(1).every((value) => /^\d+$/.test(value)))
      );
    default:
      return !isPlainReader(program.replace(/^[ef]grep$/, "grep"), args);
  }
}

function isPlainReader(program: string, args: readonly Word[]): boolean {
  const lacking = LACKING.get(program);
  if (!lacking) return true;
  if (program !== "grep" && program !== "md5sum" && !args.every(isCertain)) return false;
  const known = flagsOfReader(program);
  const kindOf = (flag: string) => (lacking.has(flag) ? undefined : known?.get(flag));
  const isSearch = program === "grep" || program === "rg";
  // These two also take `-A3` and `--color=never`.
  const isShortForm = (value: string) =>
    isSearch && ((/^-[a-z]\d+$/i.test(value) && kindOf(value.slice(0, 2)) === "text") || /^--colou?r=\w+$/.test(value));
  return arePlainFlags(
    valuesIn(args).filter((value) => !isShortForm(value)),
    kindOf,
  );
}

function isPlainGit(args: readonly Word[]): boolean {
  const [first = "", second, ...rest] = valuesIn(args);
  const pair = GIT.get(`${first} ${second}`);
  const known = pair ?? GIT.get(first);
  if (!known || !args.every(isCertain)) return false;
  const values = pair || second === undefined ? rest : [second, ...rest];
  if (values.includes(first === "reflog" ? "HEAD" : "get-url")) return false;
  return arePlainFlags(
    values.filter((value) => !/^-\d+$/.test(value)),
    (flag) => known.get(flag),
  );
}

/** Each flag is known, and one with a value stands alone, or before `=` if it is long. */
function arePlainFlags(values: string[], kindOf: Flags["get"]): boolean {
  if (values.some((value) => UNUSUAL_IN_ARGUMENT.test(value))) return false;
  const takesValue = (flag: string) => kindOf(flag) === "text" || kindOf(flag) === "path";
  for (let index = 0; index < values.length && values[index] !== "--"; index++) {
    const word = values[index] ?? "";
    if (!/^-./.test(word)) continue;
    const [, flag = word, attached] = /^(--[^=]+)=(.*)$/.exec(word) ?? [];
    if (takesValue(flag)) {
      if ((attached ?? values[++index] ?? "-").startsWith("-")) return false;
      continue;
    }
    const all = word.startsWith("--") ? [word] : [...word.slice(1)].map((letter) => `-${letter}`);
    if (all.some((each) => !kindOf(each) || takesValue(each))) return false;
  }
  return true;
}

/** Line numbers to print, or one substitution in a stream or in place. */
export function isPlainSed(values: string[]): boolean {
  const given = values.filter((value) => value.startsWith("-"));
  const [script = "", ...files] = values.filter((value) => !value.startsWith("-"));
  if (given.includes("-n")) return given.every((flag) => /^-[nEr]$/.test(flag)) && PRINTS_LINES.test(script);
  if (!given.every((flag) => /^-[iEr]$/.test(flag)) || (files.length > 0 && !given.includes("-i"))) return false;
  return SUBSTITUTES.test(script) && !UNUSUAL_IN_SED.test(script);
}
