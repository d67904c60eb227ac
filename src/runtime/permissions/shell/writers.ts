import { posix } from "node:path";
import { escapeGlob, hasWildcard } from "../glob.js";
import { doubtAbout, flags, has, type Options, parseOptions, valuesOf } from "./options.js";
import { type Access, type Behaviour, reads, removes, setOf, writes } from "./parts.js";
import { computed, isCertain, literal, type Word } from "./words.js";

const TARGET = "-t= --target-directory=";

/** The programs that acceptEdits mode passes. */
const EDITORS = new Map([
  ["mkdir", flags("-pv -m= --parents --verbose --mode=")],
  ["touch", flags("-acm -dt= -r< --no-create --date=")],
  ["rm", flags("-dfiIrRv --force --recursive --dir --verbose")],
  ["rmdir", flags("-v --verbose --ignore-fail-on-non-empty")],
  ["mv", flags(`-finuv ${TARGET} --force --no-clobber --update --verbose`)],
  ["cp", flags(`-afinpPrRuv ${TARGET} --archive --force --no-clobber --recursive --update --verbose`)],
]);

/** These always need approval. We know their operands only so that the path rules hold for them. */
const OTHER_WRITERS = setOf("tee truncate shred unlink chmod chown chgrp ln install dd");
const OTHER_READERS = setOf("awk gawk less more bat source . zcat xz gzip tar zip rsync scp");
const OTHER_FLAGS = flags(TARGET);
const AWK_FLAGS = flags("-Fv= -f<");
const NO_FLAGS = flags("");

export function describeFileCommand(program: string, args: readonly Word[]): Behaviour | undefined {
  if (OTHER_READERS.has(program)) {
    const paths = program.endsWith("awk") ? filesOfAwk(args) : parseOptions(args, NO_FLAGS).operands;
    return {
      effect: "runs",
      accesses: paths.map((word) => reads(word, /^(?:tar|zip|rsync|scp)$/.test(program) ? "any" : "none")),
    };
  }
  const known = EDITORS.get(program);
  if (!known && !OTHER_WRITERS.has(program)) return undefined;
  const options = parseOptions(args, known ?? OTHER_FLAGS);
  const accesses = [...accessesOf(program, options), ...options.files.map((word) => reads(word))];
  if (!known) return { effect: "runs", accesses };
  // A file named like `-t..` would redirect a copy or a move.
  const doubt = doubtAbout(args, options, program === "cp" || program === "mv" ? "anchored" : "any");
  return { effect: doubt ? "runs" : "edits", doubt, accesses };
}

/** Its first operand is its program, unless a flag gives that. */
function filesOfAwk(args: readonly Word[]): Word[] {
  const options = parseOptions(args, AWK_FLAGS);
  const [first] = options.operands;
  const isProgram = first && isCertain(first) && !options.unknownFlag && !has(options, "-f");
  return [...options.files, ...options.operands.slice(isProgram ? 1 : 0)];
}

function accessesOf(program: string, options: Options): Access[] {
  const { operands } = options;
  const recurses = has(options, "-r", "-R", "-a") || [...options.given.keys()].some((flag) => /^--(?:r|ar)/.test(flag));
  const depth = recurses ? "named" : "none";
  switch (program) {
    case "rm":
      return operands.map((word) =>
        recurses || isCertain(word) || takesAll(word) ? removes(word, depth) : writes(word),
      );
    case "rmdir":
      return operands.map((word) => removes(word, "none"));
    case "chmod":
    case "chown":
    case "chgrp":
      return operands.map((word) => writes(word, depth));
    case "dd":
      return operands.flatMap((word) => {
        const path = isCertain(word) && !word.value.includes("=~") ? literal(word.value.slice(3)) : computed(word.text);
        if (word.value.startsWith("if=")) return reads(path);
        return word.value.startsWith("of=") || word.isComputed ? writes(path) : [];
      });
    case "cp":
    case "mv":
    case "ln":
    case "install":
      return transfers(program, options, recurses || program === "mv");
    default:
      return operands.map((word) => writes(word));
  }
}

const takesAll = ({ glob = "", isComputed }: Word) => !isComputed && /(?:^|\/)\*+\/?$/.test(glob);

function transfers(program: string, options: Options, takesFolders: boolean): Access[] {
  const sources = [...options.operands];
  const [named] = valuesOf(options, "-t", "--target-directory");
  const target = named ?? (sources.length > 1 ? sources.pop() : literal("."));
  if (!target) return [];
  const depth = takesFolders ? "named" : "none";
  const links = program === "ln" || has(options, "-s", "-l", "--symbolic-link", "--link");
  const creates = links ? "link" : takesFolders ? "folder" : undefined;
  // The target may be a folder, and then each source keeps its name in it.
  const isFolder = named || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target.value);
  const results = sources.map((source) => inFolder(target, source));
  return [
    ...sources.map((word) => reads(word, takesFolders && program !== "mv" ? "any" : depth)),
    ...(program === "mv" ? sources.map((word) => (isCertain(word) ? removes(word, depth) : writes(word, depth))) : []),
    isFolder ? writes(target) : { ...writes(target, depth), creates },
    ...results.map((word): Access => ({ ...writes(word, depth), creates })),
  ];
}

function inFolder(folder: Word, source: Word): Word {
  if (folder.isComputed || source.isComputed) return computed(source.text);
  const name = posix.basename(source.value);
  // `cp -r src/. dest` brings along whatever `src` holds, a `.git` too.
  if (name === "." || name === "..") return computed(source.text);
  const value = `${folder.value}/${name}`;
  const nameGlob = source.glob === undefined ? escapeGlob(name) : posix.basename(source.glob);
  const glob = `${folder.glob ?? escapeGlob(folder.value)}/${nameGlob}`;
  return { text: value, value, glob: hasWildcard(glob) ? glob : undefined };
}
