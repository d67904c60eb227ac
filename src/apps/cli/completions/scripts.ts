import type { Command, Option } from "commander";
import { agentIds } from "../../../agents/registry.js";
import { shellQuote } from "../../../text/shell-quote.js";
import { print } from "../output.js";
import type { Shell } from "./shells.js";

/** These flags take other values too, so they have no `argChoices`. */
const USUAL_VALUES: Record<string, readonly string[]> = {
  "--agent": agentIds(),
  "--format": ["html", "markdown", "jsonl", "har", "atif"],
};

const valuesOf = ({ argChoices, long = "" }: Option) => argChoices ?? USUAL_VALUES[long];

/** What can follow the words in `path`. */
interface Place {
  path: string[];
  words: { name: string; summary: string }[];
  options: Option[];
}

export function printCompletions(shell: Shell, program: Command): void {
  const everywhere = program.options.filter(({ long }) => long === "--plugin");
  const places = placesIn(program, [], everywhere);
  print({ bash, zsh, fish }[shell](places));
}

function placesIn(command: Command, path: string[], everywhere: Option[]): Place[] {
  const values = command.registeredArguments.flatMap(
    (argument) => argument.argChoices ?? (argument.name() === "session" ? ["latest"] : []),
  );
  const words = [
    ...command.commands.map((each) => ({ name: each.name(), summary: each.summary() })),
    ...values.map((name) => ({ name, summary: "" })),
  ];
  const options = [...command.createHelp().visibleOptions(command), ...(command.parent ? everywhere : [])];
  const inner = command.commands.flatMap((each) => placesIn(each, [...path, each.name()], everywhere));
  return [{ path, words, options }, ...inner];
}

/** Where it offers nothing, Bash offers files. */
function bash(places: Place[]): string {
  const keyOf = (path: string[]) => ["", ...path].join("/");
  const offers = places.flatMap(({ path, words, options }) => [
    ...options
      .filter(({ required }) => required)
      .map((option) => {
        const patterns = [option.long, option.short].flatMap((flag) => (flag ? `"${keyOf(path)} ${flag} "*` : []));
        return `    ${patterns.join("|")}) offers="${valuesOf(option)?.join(" ") ?? ""}" ;;`;
      }),
    `    "${keyOf(path)} "*" -") offers="${options.map(({ long }) => long).join(" ")}" ;;`,
    `    "${keyOf(path)} "*) offers="${words.map(({ name }) => name).join(" ")}" ;;`,
  ]);
  return `_toolreel() {
  local word=\${COMP_WORDS[COMP_CWORD]} before=\${COMP_WORDS[COMP_CWORD - 1]} place="" offers="" each
  # Bash makes three words of --flag=value.
  if [[ $word == "=" ]]; then word=""; elif [[ $before == "=" ]]; then before=\${COMP_WORDS[COMP_CWORD - 2]}; fi
  for each in "\${COMP_WORDS[@]:1:$((COMP_CWORD - 1))}"; do
    case "$place/$each" in ${places
      .slice(1)
      .map(({ path }) => keyOf(path))
      .join("|")}) place="$place/$each" ;; esac
  done
  case "$place $before \${word:0:1}" in
${offers.join("\n")}
  esac
  COMPREPLY=($(compgen -W "$offers" -- "$word"))
}
complete -o default -F _toolreel toolreel
`;
}

function zsh(places: Place[]): string {
  return `(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }\nautoload -Uz bashcompinit && bashcompinit\n${bash(places)}`;
}

function fish(places: Place[]): string {
  const quoted = (text: string) => shellQuote(text.replaceAll("\\", "\\\\"));
  const lines = places.flatMap(({ path, words, options }) => {
    const seen = path.map((name) => `__fish_seen_subcommand_from ${name}`).join("; and ");
    const start = `complete -c toolreel -n ${quoted(seen || "__fish_use_subcommand")}`;
    return [
      ...words.map(({ name, summary }) => `${start} -a ${name}${summary && ` -f -d ${quoted(summary)}`}`),
      ...options.map((option) => {
        const { long = "", short, required, description } = option;
        const values = valuesOf(option);
        const value = values ? ` -x -a ${quoted(values.join(" "))}` : required ? " -r" : "";
        return `${start} -l ${long.slice(2)}${short ? ` -s ${short.slice(1)}` : ""}${value} -d ${quoted(description)}`;
      }),
    ];
  });
  return `${lines.join("\n")}\n`;
}
