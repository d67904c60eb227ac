import { type Dialect, type Item, type ModelCall, perObject } from "../../agents/recording/dialect.js";
import { stringify } from "../../text/json.js";
import { isFields } from "../../transcript/values.js";

/** What differs between two runs of the same thing. */
const VOLATILE: [RegExp, string][] = [
  [/\b\d{4}-\d\d-\d\d([T ]\d\d[:-]\d\d([:-]\d\d(\.\d+)?)?(Z| ?[+-]\d\d:?\d\d)?)?/g, "<time>"],
  [/\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d\d? +\d\d:\d\d\b|\b\d\d:\d\d:\d\d(\.\d+)?\b/g, "<time>"],
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\ba[\da-f]{16}\b/gi, "<id>"],
  [/\b\d+(\.\d+)? ?(ms|µs|s|sec|seconds?)\b|(?<=duration_ms"?:? ?)[\d.]+/g, "<duration>"],
  [/(?<=\b(PID|PGID|pid|node):? ?)\d+\b/g, "<pid>"],
  [/(\/private)?(\/tmp|\/var\/folders\/\w+\/\w+\/T)\/[\w.-]+/g, "<tmp>"],
];

/**
 * Returns a function that gives what a replay matches on: the user's words, the model's replies and the tools'
 * results, each as a text. What the agent adds by itself, such as the date and the system prompt, is left out.
 */
export function essenceReader(cwd: string | undefined): (call: ModelCall, dialect: Dialect) => string[] {
  const steady = (text: string) =>
    VOLATILE.reduce(
      (rest, [pattern, mark]) => rest.replace(pattern, mark),
      cwd && cwd.length > 1 ? text.replaceAll(cwd, "<cwd>") : text,
    ).trim();

  const readerFor = perObject((dialect: Dialect) =>
    perObject((item: Item): string[] => {
      switch (item.kind) {
        case "user":
          return dialect.userBlocks([item.raw]).flatMap((block) => {
            if (block.kind !== "prompt" && block.kind !== "command") return [];
            return `user: ${steady(block.text) || "(an image)"}`;
          });
        case "text":
          return item.text.trim() ? [`model: ${steady(item.text)}`] : [];
        case "call":
          return [`call: ${item.name} ${steady(stringify(withSortedKeys(item.raw.input)))}`];
        case "result": {
          const { status, exitCode, output, result } = dialect.outcome(item, "exec");
          return [`result (${exitCode ? `exit code ${exitCode}` : status}): ${steady(output ?? result)}`];
        }
        default:
          return [];
      }
    }),
  );
  return (call, dialect) => [
    ...(call.continues ? [`after: ${call.continues}`] : []),
    ...call.items.flatMap(readerFor(dialect)),
  ];
}

function withSortedKeys(input: unknown): unknown {
  return isFields(input) ? Object.fromEntries(Object.entries(input).sort(([a], [b]) => (a < b ? -1 : 1))) : input;
}
