import { joinAsWritten } from "../paths.js";
import { doubtAbout, type Flags, flags, has, type Options, parseOptions, valuesOf } from "./options.js";
import { type Behaviour, reads, setOf, writes } from "./parts.js";
import { computed, isCertain, literal, type Word } from "./words.js";

const DIFF = `-pusbwzRaW -UMCB? -SG= --patch --no-patch --stat --shortstat --numstat --dirstat --summary --compact-summary
  --name-only --name-status --raw --check --cached --staged --merge-base --color --no-color --color-words --word-diff
  --color-moved --unified --diff-filter= --ignore-all-space --ignore-space-change --ignore-blank-lines --exit-code
  --quiet --no-ext-diff --no-textconv --no-renames --find-renames --find-copies --relative --minimal --patience
  --histogram --function-context --full-index --no-prefix --binary --abbrev --submodule`;
const LOG = `${DIFF} -0123456789 -iEFgmcr -nL= --oneline --graph --decorate --no-decorate --all --branches --tags --remotes
  --format --pretty --abbrev-commit --date= --relative-date --max-count= --skip= --since= --until= --after= --before=
  --author= --committer= --grep= --all-match --invert-grep --regexp-ignore-case --merges --no-merges --first-parent
  --reverse --follow --topo-order --date-order --left-right --cherry-pick --ancestry-path --full-history --parents
  --source --no-walk --not --count --no-commit-id --root --simplify-by-decoration`;
const LISTING =
  "--list --contains --no-contains --merged --no-merged --points-at= --sort= --format= --color --no-color";

interface Subcommand {
  flags: Flags;
  /** With other operands it would create or set something. */
  accepts?: (options: Options) => boolean;
}

const reader = (list: string, accepts?: Subcommand["accepts"]): Subcommand => ({ flags: flags(list), accepts });
const lists = (options: Options) =>
  options.operands.length === 0 ||
  has(options, "-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged");
const noOperands = ({ operands }: Options) => operands.length === 0;

const SUBCOMMANDS = new Map(
  Object.entries({
    blame: reader("-bcefltswpnMC -L= --porcelain --line-porcelain --date= --show-email"),
    branch: reader(`-alrv ${LISTING} --all --remotes --verbose --show-current`, lists),
    "cat-file": reader("-pste"),
    "check-ignore": reader("-vqn --verbose --no-index"),
    cherry: reader("-v"),
    config: reader(
      "-l --get --get-all --get-regexp --list --local --show-origin",
      (options) =>
        has(options, "-l", "--get", "--get-all", "--get-regexp", "--list") ||
        (options.operands.length === 1 && options.operands.every(({ value }) => value.includes("."))),
    ),
    "count-objects": reader("-vH"),
    describe: reader("--tags --all --always --long --dirty --abbrev --contains --exact-match --match="),
    diff: reader(DIFF),
    "diff-tree": reader(LOG),
    "for-each-ref": reader(`${LISTING} --count=`),
    grep: reader(`-nilLcwvEFPIhHoqp -eABCm= --cached --line-number --ignore-case --count --name-only --color --no-color
      --files-with-matches --untracked --heading --break`),
    log: reader(LOG),
    "ls-files": reader(`-cdmoiskutvz --cached --deleted --modified --others --ignored --stage --unmerged --directory
      --exclude-standard --error-unmatch --full-name`),
    "ls-tree": reader("-dlrtz --name-only --long --full-tree --full-name --abbrev"),
    "merge-base": reader("-a --all --is-ancestor --fork-point"),
    "name-rev": reader("--name-only --tags"),
    reflog: reader(LOG, ({ operands }) => operands.every(({ value }) => value === "HEAD")),
    "reflog show": reader(LOG),
    remote: reader("-v --verbose", noOperands),
    "remote get-url": reader("--push --all"),
    "rev-list": reader(LOG),
    "rev-parse": reader(`-q --abbrev-ref --short --verify --quiet --show-toplevel --show-prefix --show-cdup --git-dir
      --git-common-dir --absolute-git-dir --is-inside-work-tree --is-bare-repository --symbolic-full-name`),
    shortlog: reader(`${LOG} -e --numbered --email`),
    show: reader(LOG),
    "show-ref": reader("-dq --heads --tags --head --verify --hash --quiet"),
    "stash list": reader(LOG),
    "stash show": reader(DIFF),
    status: reader("-sbvz -u? --short --branch --porcelain --long --verbose --untracked-files --ignored --show-stash"),
    tag: reader(`-l -n? ${LISTING}`, lists),
    version: reader(""),
    "worktree list": reader("-v --porcelain"),
  }),
);

const SAFE_GLOBALS = setOf("-C -P --no-pager --no-optional-locks --version");
const GLOBALS = flags("-Cc= --git-dir= --work-tree= --namespace= --config-env= --attr-source=");

/** The words from the subcommand on, so that a rule on `git push` also sees `git -C x push`. */
export const fromSubcommand = (args: readonly Word[]): Word[] => parseOptions(args, GLOBALS, true).operands;

export function describeGit(args: readonly Word[]): Behaviour {
  const globals = parseOptions(args, GLOBALS, true);
  const [first, second] = globals.operands;
  const pair = SUBCOMMANDS.get(`${first?.value} ${second?.value}`);
  const subcommand = pair ?? SUBCOMMANDS.get(first?.value ?? (has(globals, "--version") ? "version" : ""));
  if (!subcommand || first?.value.includes(" ")) return { effect: "runs", accesses: [] };

  const options = parseOptions(globals.operands.slice(pair ? 2 : 1), subcommand.flags);
  const unsafeGlobal = [...globals.given.keys()].find((flag) => !SAFE_GLOBALS.has(flag));
  let doubt = unsafeGlobal ? `${unsafeGlobal} is not known to be safe` : doubtAbout(args, options, "none");
  // Subcommands differ on which flags take a value, so no value may pass for a flag.
  const dashed = [...options.given.values()].flat().find((word) => word.value.startsWith("-") && args.includes(word));
  if (dashed) doubt ??= `${dashed.text} could be taken as a flag`;
  if (subcommand.accepts?.(options) === false) doubt ??= "with these arguments it may do more than read";

  const folders = valuesOf(globals, "-C");
  const repository = folders.map(({ value }) => value).reduce(joinAsWritten, ".");
  const inRepository = (word: Word): Word => {
    if (!folders.every(isCertain)) return computed(word.text);
    if (folders.length === 0) return word;
    return isCertain(word) ? literal(joinAsWritten(repository, word.value)) : computed(word.text);
  };
  const searches = first?.value === "grep";
  const operands = options.operands.slice(searches && !has(options, "-e") ? 1 : 0);
  // `HEAD:.env` and `-L1,9:.env` name a file too.
  const afterColon = [...operands, ...valuesOf(options, "-L")]
    .filter(({ value }) => value.includes(":"))
    .map(({ value }) => literal(value.slice(value.lastIndexOf(":") + 1) || "."));
  const accesses = [
    ...[literal("."), ...operands, ...afterColon].map((word) => reads(inRepository(word), searches ? "any" : "none")),
    ...valuesOf(options, "--output").map((word) => writes(inRepository(word))),
  ];
  return { effect: doubt ? "runs" : "reads", doubt, accesses };
}
