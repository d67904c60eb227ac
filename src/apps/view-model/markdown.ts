// How the page reads Markdown, for drawing it and for searching what is drawn.
import MarkdownIt, { type Token } from "markdown-it";
import { sanitize } from "../../text/sanitize.js";

const parser = new MarkdownIt({ linkify: true }).disable("text_join");
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

const TASK = /^\[([ xX])\] /;

export function parseMarkdown(text: string): Token[] {
  const tokens = parser.parse(sanitize(text), {});
  for (const { children } of tokens) {
    const [first] = children ?? [];
    if (first?.type === "text") first.content = first.content.replace(TASK, (_, mark) => (mark === " " ? "☐ " : "☒ "));
  }
  return tokens;
}

/** In an agent's prose these are parts of paths, as in `__init__.py`, far more often than markup. */
export const isLiteral = ({ markup }: Token) => markup === "__" || markup === "\\.";

export const imageText = ({ content }: Token) => `[Image: ${content || "not loaded"}]`;

/** The words that are drawn, without their markup. */
export function plainText(tokens: Token[]): string {
  return tokens
    .map((token) => {
      if (isLiteral(token)) return token.markup;
      if (token.type === "inline") return plainText(token.children ?? []);
      if (token.type === "image") return imageText(token);
      return token.block || token.type.endsWith("break") ? `\n${token.content}` : token.content;
    })
    .join("");
}
