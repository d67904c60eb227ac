import { type Span, type Style, span } from "./paragraph.js";

/** The names and file extensions of each of highlight.js's grammars that is used, besides its own name. */
export const GRAMMARS = {
  bash: "sh zsh shell bashrc zshrc",
  c: "h",
  cpp: "cc cxx hpp c++",
  csharp: "cs",
  css: "",
  dart: "",
  diff: "patch",
  dockerfile: "",
  elixir: "ex exs",
  go: "golang",
  graphql: "gql",
  haskell: "hs",
  ini: "toml cfg",
  java: "",
  javascript: "js jsx mjs cjs",
  json: "jsonl jsonc ipynb",
  kotlin: "kt kts",
  lua: "",
  makefile: "mk",
  markdown: "md mdx",
  nix: "",
  perl: "pl",
  php: "",
  powershell: "ps1",
  python: "py pyi",
  r: "",
  ruby: "rb gemfile",
  rust: "rs",
  scala: "",
  scss: "",
  sql: "",
  swift: "",
  typescript: "ts tsx mts cts",
  xml: "html htm svg vue svelte",
  yaml: "yml",
};

const BY_ALIAS = new Map(
  Object.entries(GRAMMARS).flatMap(([name, aliases]) =>
    `${name} ${aliases}`
      .trim()
      .split(" ")
      .map((alias) => [alias, name]),
  ),
);

/** The grammar for a language's or a file's name. */
export function grammarOf(syntax: string | undefined): string | undefined {
  return syntax && BY_ALIAS.get(syntax.slice(syntax.lastIndexOf(".") + 1).toLowerCase());
}

const SCOPES: [RegExp, Style][] = [
  [/^(comment|quote|meta)/, "dim"],
  [/^(keyword|doctag|name|selector-tag)/, "keyword"],
  [/^(string|regexp|addition)/, "string"],
  [/^(number|literal|symbol|built_in|type|variable|code|bullet)/, "literal"],
  [/^(title|attr|section|selector)/, "name"],
  [/^deletion/, "removed"],
  [/^subst/, "plain"],
];

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** The HTML that highlight.js makes, as the spans of each line. */
export function highlightedLines(html: string): Span[][] {
  const lines: Span[][] = [[]];
  const styles: Style[] = ["plain"];
  for (const [piece, scope] of html.matchAll(/<span class="(?:hljs-)?([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    const style = styles.at(-1) ?? "plain";
    if (scope !== undefined) styles.push(SCOPES.find(([pattern]) => pattern.test(scope))?.[1] ?? style);
    else if (piece === "</span>") styles.pop();
    else if (piece === "\n") lines.push([]);
    else
      lines.at(-1)?.push(
        span(
          piece.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity),
          style,
        ),
      );
  }
  return lines;
}
