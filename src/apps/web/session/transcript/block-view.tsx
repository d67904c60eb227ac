import type { Paragraph } from "../../../../render/paragraph.js";
import { oneLine } from "../../../../text/sanitize.js";
import { asInTerminal, proseOf, textOf, wordsOf } from "../../../view-model/drawn.js";
import { Fold } from "../../ui/fold.js";
import { Paragraphs } from "../../ui/paragraphs.js";
import type { BlockViewProps } from "./block-view-props.js";
import { CallView } from "./call-view.js";
import { Images } from "./images.js";

const PROMPT_LINES = 24;
const GLIMPSE_LENGTH = 200;

export function BlockView(props: BlockViewProps) {
  const { item, body, finds, onToggle } = props;
  const { isOpen } = item;
  switch (body.kind) {
    case "tool_call":
      return <CallView {...props} body={body} />;
    case "prompt":
    case "command":
      if (!isOpen) return <Titled {...props} title="You" text={body.text} />;
      return (
        <>
          <Paragraphs paragraphs={wordsOf(body.text)} lines={PROMPT_LINES} finds={finds} class="words" />
          {body.kind === "prompt" && <Images images={body.images} />}
        </>
      );
    case "text":
      return isOpen ? <Prose text={body.text} finds={finds} /> : <Titled {...props} title="Reply" text={body.text} />;
    case "thinking":
      return <Titled {...props} title="Thinking" text={body.text} />;
    case "brief":
      return <Titled {...props} title="Brief" text={body.text} />;
    case "context":
      return <Titled {...props} title={`Context (${oneLine(body.source)})`} text={body.text} />;
    case "subagent":
      return (
        <Fold {...{ isOpen, onToggle }}>
          <strong class="own">Subagent</strong>
          <span class="label">{oneLine(body.title)}</span>
        </Fold>
      );
    default:
      return <AsInTerminal {...props} />;
  }
}

function Prose({ text, finds }: { text: string; finds: RegExp | undefined }) {
  return <Paragraphs paragraphs={proseOf(text)} finds={finds} class="words" />;
}

function Titled({ item: { isOpen }, title, text, finds, onToggle }: BlockViewProps & { title: string; text: string }) {
  if (!text.trim()) return <p class="bare dim">{title} (the log has no text)</p>;
  return (
    <>
      <Fold {...{ isOpen, onToggle }}>
        <strong class="own">{title}</strong>
        <span class="label">{!isOpen && glimpseOf(text)}</span>
      </Fold>
      {isOpen && (
        <div class="unfolded">
          <Prose text={text} finds={finds} />
        </div>
      )}
    </>
  );
}

/** Codex and Gemini open each thought with a bold title. */
function glimpseOf(text: string): string {
  return oneLine(
    text
      .slice(0, GLIMPSE_LENGTH)
      .replace(/^\s*\*\*(.+?)\*\*\s*\n\s*(?=\S)/, "$1: ")
      .replace(/\*\*(.+?)\*\*/g, "$1"),
  );
}

function AsInTerminal({ item: { isOpen }, body, finds, onToggle }: BlockViewProps) {
  const [compact, full] = [asInTerminal(body, false), asInTerminal(body, true)];
  const joined = (paragraphs: Paragraph[]) => paragraphs.map(textOf).join("\n");
  return (
    <>
      <Paragraphs paragraphs={isOpen ? full : compact} finds={finds} class="aside" />
      {body.kind === "tool_result" && <Images images={body.images} />}
      {joined(compact) !== joined(full) && (
        <Fold {...{ isOpen, onToggle }}>
          <span class="own">{isOpen ? "Less" : "More"}</span>
        </Fold>
      )}
    </>
  );
}
