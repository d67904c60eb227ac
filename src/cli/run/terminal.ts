import { setTimeout } from "node:timers/promises";
import { marked, type Paragraph, paragraph, span } from "../../render/paragraph.js";
import type { Answer, Question } from "../../tools/gate.js";
import { drawQuestion } from "../../tools/question-text.js";
import { Assembler } from "../../transcript/assembler.js";
import type { Output } from "../output.js";
import type { RunFlags } from "./command.js";
import type { Frontend } from "./frontend.js";
import { Keyboard } from "./keyboard.js";
import { LiveScreen } from "./live-screen.js";

/** A key that comes sooner after a question was meant for something else. */
const REACTION_MS = 250;

export async function terminalFrontend(
  output: Output,
  flags: RunFlags,
  { commandNames, interrupt }: { commandNames: string[]; interrupt(): void },
): Promise<Frontend> {
  const { default: stringWidth } = await import("string-width");
  const screen = new LiveScreen(output, { tools: flags.tools, thinking: flags.thinking }, stringWidth);
  const assembler = new Assembler(screen);
  const keyboard = new Keyboard(interrupt);
  const print = (...paragraphs: Paragraph[]) => {
    output.write(screen.textOf(paragraphs));
    output.flush();
  };

  async function askNow(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
    if (signal.aborted) return undefined;
    const { suggestions } = question;
    const always = suggestions.length > 0 ? [`a  yes, and for the rest of this run: ${suggestions.join(", ")}`] : [];
    const choices = ["y  yes, once", ...always, "n  no"].map((choice) =>
      marked(span(choice.slice(0, 3), "user"), choice.slice(3), "plain", "wrap", 2),
    );
    print(paragraph(""), ...drawQuestion(question), ...choices);
    await setTimeout(REACTION_MS);
    const key = await keyboard.choose(suggestions.length > 0 ? "yan" : "yn", signal);
    if (key === undefined) return undefined;
    if (key !== "n") return { type: key === "a" ? "always" : "once" };
    const reason = await keyboard.readLines("  Tell the model why (optional): ");
    return { type: "no", reason: reason?.text.trim() || undefined };
  }

  /** Subagents that run together ask one at a time. */
  let lastQuestion: Promise<unknown> = Promise.resolve();
  let isFirstTurn = true;
  return {
    onEvent: assembler.push,
    onEarlierEvent(event) {
      isFirstTurn = false;
      assembler.push(event);
    },
    ask(question, signal) {
      const answer = lastQuestion.then(() => screen.hold(() => askNow(question, signal)));
      lastQuestion = answer.catch(() => {});
      return answer;
    },
    async during(work) {
      if (isFirstTurn && output.hasWritten) print(paragraph(""));
      isFirstTurn = false;
      keyboard.listen(true);
      screen.startTurn();
      try {
        return await work();
      } finally {
        keyboard.listen(false);
        screen.endTurn();
      }
    },
    say(text) {
      screen.endTurn();
      print(...(output.hasWritten ? [paragraph("")] : []), { ...paragraph(text, "dim"), overflow: "wrap" });
    },
    async readPrompt() {
      print(paragraph(""));
      const entry = await keyboard.readLines(screen.textOf([paragraph("❯ ", "user")]).replace("\n", ""), commandNames);
      // The transcript shows the prompt in its place.
      const rows = entry && screen.rowsOf(["", ...entry.shown]);
      if (rows) output.write(`\x1b[${rows}F\x1b[J`);
      output.flush();
      return entry?.text;
    },
    stopReading: () => keyboard.stopReading(),
  };
}
