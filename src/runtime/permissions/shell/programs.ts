import { describeFind } from "./find.js";
import { describeGit } from "./git.js";
import { flags, maySplit, parseOptions } from "./options.js";
import { type Behaviour, reads, setOf } from "./parts.js";
import { describeReader } from "./readers.js";
import { describeSed } from "./sed.js";
import { isHarmlessExport, isHarmlessVariable } from "./variables.js";
import { isCertain, type Word } from "./words.js";
import { describeFileCommand } from "./writers.js";

const INERT = setOf("echo true false : exit return break continue shift");
const FILE_TESTS = /^-[abcdefghkprsuwxGLNOS]$/;
const FILE_COMPARISONS = /^-(?:nt|ot|ef)$/;
const READ_FLAGS = flags("-rs -dnNt=");

const only = (isSafe: boolean): Behaviour => ({ effect: isSafe ? "reads" : "runs", accesses: [] });

/** What a program does, by its name. */
export function describe(program: string, args: readonly Word[], readsPipe = false): Behaviour {
  if (INERT.has(program)) return only(true);
  switch (program) {
    case "git":
      return describeGit(args);
    case "sed":
      return describeSed(args);
    case "find":
      return describeFind(args);
    case "printf":
      return only(!assignsByPrintf(args));
    case "test":
    case "[":
      return { ...only(!mayTestVariable(args)), accesses: testedFiles(args).map((word) => reads(word)) };
    case "node":
    case "python":
    case "python3":
      return only(
        args.length === 1 && (args[0]?.text === "--version" || (program === "node" && args[0]?.text === "-v")),
      );
    case "command":
      return only(/^-[vV]$/.test(args[0]?.value ?? ""));
    case "set":
      return only(
        args.length > 0 && args.every(({ value }) => /^(?:[-+][eux]*o?|pipefail|errexit|nounset)$/.test(value)),
      );
    case "export":
      return only(
        args.length > 0 && args.every((word) => isCertain(word) && isHarmlessExport(word.value.split("=")[0] ?? "")),
      );
    case "read": {
      const { operands, unknownFlag } = parseOptions(args, READ_FLAGS);
      return only(!unknownFlag && operands.every(({ value }) => isHarmlessVariable(value)));
    }
    default:
      return describeReader(program, args, readsPipe) ?? describeFileCommand(program, args) ?? only(false);
  }
}

/** `-v` and `%n` assign to a variable. */
export function assignsByPrintf([format]: readonly Word[]): boolean {
  if (!format) return false;
  return /^-v|%[^a-zA-Z%]*[hjlLtz]*n/.test(format.value) || /^[-*?[]/.test(format.glob ?? "");
}

/** `-v 'a[$(cmd)]'` runs the command, and an expansion could supply the `-v`. */
export function mayTestVariable(args: readonly Word[]): boolean {
  return args.some((word, index) => {
    if (word.value === "-v" || word.value === "-R" || (maySplit(word) && !/^\$[?#]$/.test(word.text))) return true;
    const next = args[index + 1];
    return !isCertain(word) && next !== undefined && (!isCertain(next) || next.value.includes("["));
  });
}

function testedFiles(args: readonly Word[]): Word[] {
  return args.filter((_, index) => {
    const before = args[index - 1]?.value ?? "";
    const isFileTest = FILE_TESTS.test(before) && (before !== "-a" || index === 1);
    return isFileTest || FILE_COMPARISONS.test(before) || FILE_COMPARISONS.test(args[index + 1]?.value ?? "");
  });
}
