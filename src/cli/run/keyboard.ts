import { createInterface, emitKeypressEvents, type Key } from "node:readline";

/** Lines that come this close together were pasted, and belong to one prompt. */
const PASTE_MS = 15;

/** The terminal's input: single keys during a turn, and edited lines between turns. */
export class Keyboard {
  private readonly history: string[] = [];
  /** What was typed during a turn, which the next prompt starts with. */
  private typedAhead = "";
  private onAnswerKey: ((key: string) => void) | undefined;
  private isListening = false;
  private endReading: (() => void) | undefined;

  constructor(private readonly interrupt: () => void) {
    emitKeypressEvents(process.stdin);
  }

  /** Takes the keys, so that their echo does not disturb the screen. */
  listen(isOn: boolean): void {
    this.isListening = isOn;
    process.stdin.off("keypress", this.onKey).setRawMode(isOn);
    if (isOn) process.stdin.on("keypress", this.onKey).resume();
    else process.stdin.pause();
  }

  /** Waits for one of these keys. Nothing if `signal` aborts first. */
  choose(keys: string, signal: AbortSignal): Promise<string | undefined> {
    return new Promise((resolve) => {
      const cancel = () => finish(undefined);
      const finish = (key: string | undefined) => {
        this.onAnswerKey = undefined;
        signal.removeEventListener("abort", cancel);
        resolve(key);
      };
      this.onAnswerKey = (key) => keys.includes(key) && finish(key);
      signal.addEventListener("abort", cancel);
      if (signal.aborted) cancel();
    });
  }

  /** The lines of one entry, each with the prompt that stood before it. Nothing after Ctrl-D, or Ctrl-C on no text. */
  async readLines(prompt: string, completions?: string[]): Promise<{ text: string; shown: string[] } | undefined> {
    const wasListening = this.isListening;
    this.listen(false);
    const { history } = this;
    const completer = (line: string) => [completions?.filter((name) => line && name.startsWith(line)) ?? [], line];
    const editor = createInterface({ input: process.stdin, output: process.stdout, prompt, history, completer });
    const lines: string[] = [];
    const shown: string[] = [];
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve) => {
        this.endReading = () => resolve(undefined);
        editor.on("close", this.endReading);
        editor.on("SIGCONT", () => editor.prompt(true));
        editor.on("SIGINT", () => {
          if (!editor.line) return resolve(undefined);
          editor.write(null, { ctrl: true, name: "e" });
          editor.write(null, { ctrl: true, name: "u" });
        });
        editor.on("line", (line) => {
          shown.push(editor.getPrompt() + line);
          lines.push(line.replace(/\\$/, ""));
          editor.setPrompt("  ");
          editor.prompt();
          clearTimeout(timer);
          const submit = () => editor.line || resolve({ text: lines.join("\n"), shown });
          if (!line.endsWith("\\")) timer = setTimeout(submit, PASTE_MS);
        });
        editor.prompt();
        if (completions) editor.write(this.typedAhead);
      });
    } finally {
      if (completions) this.typedAhead = "";
      editor.close();
      process.stdout.write("\r\x1b[K");
      this.listen(wasListening);
    }
  }

  stopReading(): void {
    this.endReading?.();
  }

  private readonly onKey = (text: string | undefined, { name, ctrl }: Key): void => {
    if (name === "escape" || (ctrl && name === "c")) this.interrupt();
    else if (ctrl && name === "z") this.suspend();
    else if (name === "backspace") this.typedAhead = [...this.typedAhead].slice(0, -1).join("");
    else if (!text || ctrl || text < " ") return;
    else if (this.onAnswerKey) this.onAnswerKey(text.toLowerCase());
    else this.typedAhead += text;
  };

  private suspend(): void {
    process.stdin.setRawMode(false);
    process.once("SIGCONT", () => process.stdin.setRawMode(this.isListening));
    process.kill(process.pid, "SIGTSTP");
  }
}
