import { doubtAbout, type Flags, flags, has, maySplit, type Options, parseOptions, valuesOf } from "./options.js";
import { type Access, type Behaviour, reads, writes } from "./parts.js";
import { literal, type Word } from "./words.js";

interface Reader {
  flags: Flags;
  /** The operands that are paths. By default, all. */
  paths?: (options: Options) => Word[];
  /** For a search: the globs, if it is given any, that name the only files that it opens. */
  selectsBy?: (options: Options) => Word[];
  /** Whether it reads what the files in a folder hold. */
  recurses?: (options: Options) => boolean;
  /** For a program that has unsafe flags: the globs that cannot turn into one. */
  globs?: "anchored" | "none";
  /** Operands beyond these would be written to, or set. */
  accepts?: (options: Options) => boolean;
}

const DIGITS = "-0123456789";
const none = () => [];
const orHere = (paths: Word[]) => (paths.length > 0 ? paths : [literal(".")]);
const operandsOrHere = ({ operands }: Options) => orHere(operands);

/** A pattern that the shell could split, or turn into a flag, is also a path. */
function afterPattern(options: Options, ...replacements: string[]): Word[] {
  const [first] = options.operands;
  const isPattern = first && !has(options, ...replacements) && !maySplit(first) && !first.glob?.startsWith("*");
  return options.operands.slice(isPattern ? 1 : 0);
}

const grepRecurses = (options: Options) =>
  has(options, "-r", "-R", "-d") || [...options.given.keys()].some((flag) => /^--(?:rec|der|dir)/.test(flag));

const GREP: Reader = {
  flags: flags(`${DIGITS} -EFGPiyvwxcLloqsbHhnTZzaIrU -emABC= -f< --extended-regexp --fixed-strings --basic-regexp
    --perl-regexp --regexp= --file< --ignore-case --no-ignore-case --invert-match --word-regexp --line-regexp --count
    --color --colour --files-with-matches --files-without-match --max-count= --only-matching --quiet --silent
    --no-messages --byte-offset --with-filename --no-filename --line-number --null --null-data --after-context=
    --before-context= --context= --text --binary-files= --include= --exclude= --exclude-dir= --recursive
    --line-buffered --no-group-separator --version`),
  paths(options) {
    const paths = afterPattern(options, "-e", "-f", "--regexp", "--file");
    return grepRecurses(options) ? orHere(paths) : paths;
  },
  recurses: grepRecurses,
  // After an `--exclude`, grep also opens the files that no glob names.
  selectsBy: (options) => (has(options, "--exclude") ? [] : valuesOf(options, "--include")),
};

const CHECKSUM: Reader = { flags: flags("-btz --binary --text --tag") };
const HEAD_OR_TAIL = `${DIGITS} -qvz -nc= --lines= --bytes= --quiet --silent --verbose`;

const READERS: Record<string, Reader> = {
  base64: { flags: flags("-d -w= --decode --wrap="), globs: "anchored" },
  basename: { flags: flags("-az -s="), paths: none },
  cat: { flags: flags("-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --squeeze-blank") },
  cksum: { flags: flags("") },
  cmp: { flags: flags("-bls -in= --silent --quiet") },
  column: { flags: flags("-tx -sco=") },
  comm: { flags: flags("-123z") },
  cut: { flags: flags("-snz -bcdf= --bytes= --characters= --delimiter= --fields= --complement --output-delimiter=") },
  date: {
    flags: flags("-uR -I? -d= -r< --utc --date= --iso-8601 --rfc-3339= --rfc-email"),
    paths: none,
    globs: "none",
    accepts: ({ operands }) => operands.every(({ value }) => value.startsWith("+")),
  },
  df: { flags: flags("-ahHiklmPT --human-readable") },
  diff: {
    flags: flags(`-abBcdEiNpqrstTuwyZ -UCWxI= --brief --recursive --unified --context --color --side-by-side --new-file
      --ignore-case --ignore-all-space --ignore-space-change --ignore-blank-lines --strip-trailing-cr --exclude=
      --suppress-common-lines --label= --width= --text`),
    recurses: (options) => has(options, "-r", "--recursive"),
  },
  dirname: { flags: flags("-z"), paths: none },
  du: {
    flags: flags(`-abchkmsSx0 -dBt= --all --apparent-size --bytes --total --human-readable --max-depth= --summarize
      --exclude= --si`),
    paths: operandsOrHere,
  },
  egrep: GREP,
  expand: { flags: flags("-i -t=") },
  fgrep: GREP,
  file: { flags: flags("-bhiIkL --brief --mime --mime-type --mime-encoding"), globs: "anchored" },
  fmt: { flags: flags("-csu -w=") },
  fold: { flags: flags("-bs -w=") },
  grep: GREP,
  head: { flags: flags(HEAD_OR_TAIL) },
  hexdump: { flags: flags("-bcCdovx -ns=") },
  hostname: { flags: flags("-fs"), globs: "none", accepts: ({ operands }) => operands.length === 0 },
  id: { flags: flags("-gGnru"), paths: none },
  jq: {
    flags: flags(`-acCejMnrRsS --raw-output --raw-input --compact-output --slurp --null-input --sort-keys --exit-status
      --join-output --tab --indent= --arg= --argjson= --version`),
    // The second value of --arg counts as an operand, so the filter could be any of them.
    paths: (options) => (has(options, "--arg", "--argjson") ? options.operands : afterPattern(options)),
    globs: "anchored",
    accepts: ({ operands }) => !operands.some(({ value }) => /(?<![.\w])(?:env|ENV|import|include)\b/.test(value)),
  },
  ls: {
    flags: flags(`-1aAbBcCdefFgGhHiklmnNoOpqQrRsStuUvxX@ -I= --all --almost-all --color --classify --directory
      --human-readable --inode --recursive --reverse --size --sort= --time= --time-style= --full-time --ignore=
      --group-directories-first`),
    paths: operandsOrHere,
  },
  md5sum: CHECKSUM,
  nl: { flags: flags("-p -bfhinsvw=") },
  nproc: { flags: flags("--all"), paths: none },
  od: { flags: flags("-abcdovx -AjNt= -w?") },
  paste: { flags: flags("-sz -d=") },
  pr: { flags: flags("-tn -lw=") },
  pwd: { flags: flags("-LP"), paths: none },
  readlink: { flags: flags("-efmn") },
  realpath: { flags: flags("-emsq --relative-to<") },
  rev: { flags: flags("") },
  rg: {
    flags: flags(`-0abcFHiIlnNopPqsSuUvwx. -ABCdegmMjrtTE= -f< --after-context= --before-context= --context= --color=
      --column --count --count-matches --case-sensitive --files --files-with-matches --files-without-match --file<
      --fixed-strings --glob= --iglob= --heading --no-heading --hidden --ignore-case --invert-match --json --line-number
      --no-line-number --line-regexp --max-columns= --max-count= --max-depth= --max-filesize= --multiline
      --multiline-dotall --no-config --no-filename --with-filename --no-ignore --no-ignore-vcs --no-messages --null
      --only-matching --pcre2 --pretty --quiet --regexp= --replace= --smart-case --sort= --sortr= --stats --text --trim
      --type= --type-not= --type-list --unrestricted --version --vimgrep --word-regexp`),
    paths: (options) => orHere(afterPattern(options, "-e", "-f", "--regexp", "--file", "--files")),
    recurses: (options) => !has(options, "--files"),
    selectsBy: (options) => valuesOf(options, "-g", "--glob", "--iglob"),
    globs: "anchored",
  },
  seq: { flags: flags(`${DIGITS} -w -fs=`), paths: none },
  sha1sum: CHECKSUM,
  sha256sum: CHECKSUM,
  sha512sum: CHECKSUM,
  shasum: { flags: flags("-bt -a=") },
  sleep: { flags: flags(""), paths: none },
  sort: {
    flags: flags(`-bcCdfghiMmnRrsuVz -kt= --reverse --numeric-sort --human-numeric-sort --version-sort --unique --key=
      --field-separator= --ignore-case --stable`),
    globs: "none",
  },
  stat: { flags: flags("-Ltx -cf= --format= --printf= --dereference") },
  strings: { flags: flags("-a -nt=") },
  tac: { flags: flags("-br -s=") },
  tail: { flags: flags(`${HEAD_OR_TAIL} -fFr --follow`) },
  tr: { flags: flags("-cCdst"), paths: none },
  tree: {
    flags: flags("-adfFhipsugDCnrtJ -LIP= --dirsfirst --noreport --gitignore --prune --du --charset= --filelimit="),
    paths: operandsOrHere,
    globs: "anchored",
  },
  tsort: { flags: flags("") },
  type: { flags: flags("-afptP"), paths: none },
  uname: { flags: flags("-aimnoprsv"), paths: none },
  unexpand: { flags: flags("-a -t=") },
  uniq: {
    flags: flags("-cdDiuz -fsw= --count --repeated --unique --ignore-case"),
    globs: "none",
    accepts: ({ operands }) => operands.length <= 1,
  },
  wc: { flags: flags("-clLmw --bytes --chars --lines --words --max-line-length") },
  which: { flags: flags("-as"), paths: none },
  whoami: { flags: flags(""), paths: none },
  xxd: {
    flags: flags("-bipu -cgls="),
    globs: "none",
    accepts: ({ operands }) => operands.length <= 1,
  },
};

/** These two take a flag's value from the next word even where getopt would take it from the same one. */
const SEPARATE_VALUES: Record<string, RegExp> = { tree: /^-\w*[LIP]\D/, xxd: /^-\w\D/ };

export const flagsOfReader = (program: string): Flags | undefined => READERS[program]?.flags;

export function describeReader(program: string, args: readonly Word[], readsPipe: boolean): Behaviour | undefined {
  const reader = Object.hasOwn(READERS, program) ? READERS[program] : undefined;
  if (!reader) return undefined;
  const options = parseOptions(args, reader.flags);
  let doubt = doubtAbout(args, options, reader.globs ?? "any");
  if (reader.accepts?.(options) === false || args.some(({ value }) => SEPARATE_VALUES[program]?.test(value))) {
    doubt ??= "with these arguments it may do more than read";
  }
  const depth = reader.recurses?.(options) ? "any" : program === "diff" ? "named" : "none";
  // After an unknown flag there is no telling the operands apart.
  const paths = [...(reader.paths?.(options) ?? options.operands)];
  if (options.unknownFlag) paths.push(...options.operands, ...valuesOf(options, options.unknownFlag));
  // A computed word may be the pattern, which leaves the folder to be searched.
  if (depth === "any" && paths.some((word) => word.paths)) paths.push(literal("."));
  if (program === "rg" && readsPipe && !doubt && searchesInput(options)) paths.length = 0;
  const search = reader.selectsBy && !doubt ? { endings: endingsOf(reader.selectsBy(options)) } : undefined;
  const accesses: Access[] = [
    ...paths.map((word) => ({ ...reads(word, depth), search })),
    ...options.files.map((word) => reads(word)),
  ];
  if (program === "sort") accesses.push(...outputsOfSort(args));
  if (program === "uniq" || program === "xxd") accesses.push(...options.operands.slice(1).map((word) => writes(word)));
  return { effect: doubt ? "runs" : "reads", doubt, accesses: accesses.filter(({ word }) => word.value !== "-") };
}

/** Given no path, ripgrep searches a pipe in place of the folder, unless that pipe may hold its patterns. */
const searchesInput = (options: Options) =>
  !has(options, "-f", "--file", "--files") && afterPattern(options, "-e", "--regexp").length === 0;

/** The endings of globs such as `*.ts`, if all are of that kind. */
function endingsOf(globs: Word[]): string[] | undefined {
  const areEndings = globs.length > 0 && globs.every(({ value }) => /^\*[\w.-]+$/.test(value));
  return areEndings ? globs.map(({ value }) => value.slice(1).toLowerCase()) : undefined;
}

const SORT_OUTPUT = flags("-kto= --output=");
const outputsOfSort = (args: readonly Word[]) =>
  valuesOf(parseOptions(args, SORT_OUTPUT), "-o", "--output").map((word) => writes(word));
