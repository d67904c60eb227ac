import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { runs } from "../../../test/support/fuzz.js";
import { markdownText } from "./page.js";

const parser = new MarkdownIt({ html: true, linkify: true });
const pageOf = (drafts, session = {}) => {
  const blocks = drafts.map((draft, index) => ({ id: `b${index}`, index, turn: 1, ...draft }));
  return parser.render([...markdownText({ session, blocks, usage: [] })].join(""));
};

const PIECES = [
  ...["<script>", "</details>", "<img src=x>", "![a](https://x/y)", "![a]", "[a]: ftp://x", "[a](ftp://x)", "<!--"],
  ...[
    "`",
    "```",
    "````",
    "~~~",
    "\n",
    "\n\n",
    "\r",
    "  ",
    "    ",
    "\t",
    "> ",
    "- ",
    "|",
    "\n|-|-|\n",
    "\\",
    "!",
    "\x1b",
    "a",
  ],
];

test("no text of a log becomes a tag, an image or an odd link, or swallows what follows it", () =>
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 25, size: "max" }), (pieces) => {
      const text = pieces.join("");
      const call = { kind: "tool_call", name: text, input: { [text]: text }, status: "error", result: text };
      const html = pageOf(
        [
          ...["prompt", "text", "thinking", "command", "notice", "context"].map((kind) => ({
            kind,
            text,
            source: text,
            level: "info",
          })),
          call,
          { ...call, name: "Bash", input: { command: text } },
          { kind: "text", text, parentId: "b7" },
          { kind: "text", text: "The end", turn: 2 },
        ],
        { title: text, cwd: text },
      );
      expect(html).not.toMatch(/<script|<img|<!--|href="ftp:\/\/x">a</);
      expect(html.split("<details>").length).toBe(html.split("</details>").length);
      expect(html).toMatch(/<\/details>\n<h2>Turn 2<\/h2>\n<p>The end<\/p>\n$/);
    }),
    runs(400),
  ));

test("a reply keeps its Markdown, and a subagent stands inside its call", () => {
  const html = pageOf([
    { kind: "tool_call", name: "Task", input: { description: "Look" }, status: "ok", result: "Report" },
    {
      kind: "text",
      parentId: "b0",
      text: "**Use** `Map<K>` and [docs](https://example.com):\n- one\n  ```ts\n  a < b\n  ```",
    },
  ]);
  expect(html).toContain('<strong>Use</strong> <code>Map&lt;K&gt;</code> and <a href="https://example.com">docs</a>');
  expect(html).toMatch(/<code>Look<\/code><\/summary>.*<li>.*language-ts">a &lt; b\n.*<\/li>.*Report.*<\/details>/s);
});

test("the heading gives no count of input that the log lacks", () => {
  const whole = { id: "a", inputTokens: 5, cacheReadTokens: 10, cacheWriteTokens: 0, outputTokens: 7 };
  const lacking = {
    id: "b",
    inputTokens: 0,
    cacheReadTokens: 0,
    cacheWriteTokens: 0,
    outputTokens: 7,
    lacksInput: true,
  };
  const tokensOf = (...usage) => /Tokens:\*\* (.*)/.exec([...markdownText({ session: {}, blocks: [], usage })][0])[1];
  expect([tokensOf(whole), tokensOf(lacking), tokensOf(whole, lacking)]).toEqual([
    "15 in, 7 out",
    "7 out",
    "at least 15 in, 14 out",
  ]);
});
