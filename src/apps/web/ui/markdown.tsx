import type { Token } from "markdown-it";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { imageText, isLiteral, parseMarkdown } from "../../view-model/markdown.js";
import { Code } from "./code.js";

/** Emphasis can nest without end, and drawing it would overflow the stack. */
const MAX_DEPTH = 40;

// Tokens become elements here, and never an HTML string. So HTML in a log stays text, whatever the parser does.
export function Markdown({ text }: { text: string }) {
  const content = useMemo(() => elementsOf(parseMarkdown(text)), [text]);
  return <div class="prose">{content}</div>;
}

function elementsOf(tokens: Token[]): ComponentChildren[] {
  const root: ComponentChildren[] = [];
  const open: { token: Token; children: ComponentChildren[] }[] = [];
  const add = (child: ComponentChildren) => (open.at(-1)?.children ?? root).push(child);
  for (const token of tokens) {
    if (token.hidden) continue;
    if (isLiteral(token)) add(token.markup);
    else if (token.nesting === 1) open.push({ token, children: [] });
    else if (token.nesting === 0) add(leafOf(token));
    else {
      const closed = open.pop();
      if (closed && open.length < MAX_DEPTH) add(containerOf(closed.token, closed.children));
      else for (const child of closed?.children ?? []) add(child);
    }
  }
  return root;
}

function containerOf(token: Token, children: ComponentChildren[]): ComponentChildren {
  const attribute = (name: string) => `${token.attrGet(name) ?? ""}`;
  if (token.tag === "a") return <Link href={attribute("href")}>{children}</Link>;
  if (token.tag === "ol") return <ol start={Number(attribute("start") || 1)}>{children}</ol>;
  if (token.tag === "table")
    return (
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll a wide one
      <table tabIndex={0}>{children}</table>
    );
  // A reply's headings are no part of the page's outline.
  if (/^h\d$/.test(token.tag)) return <p class={`headline ${token.tag}`}>{children}</p>;
  return h(token.tag, { class: /right|center/.exec(attribute("style"))?.[0] }, children);
}

function leafOf(token: Token): ComponentChildren {
  switch (token.type) {
    case "inline":
      return elementsOf(token.children ?? []);
    case "fence":
    case "code_block":
      return (
        <pre>
          <Code text={token.content.replace(/\n$/, "")} syntax={token.info.trim().split(/\s/)[0]} />
        </pre>
      );
    case "code_inline":
      return <code>{token.content}</code>;
    case "image":
      // Loading it would tell its host that the log was opened, and its address can carry a secret.
      return <Link href={`${token.attrGet("src")}`}>{imageText(token)}</Link>;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return token.content;
  }
}

function Link({ href, children }: { href: string; children: ComponentChildren }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}
