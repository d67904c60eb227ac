// biome-ignore-all lint/suspicious/noControlCharactersInRegex: keys arrive as control characters

export type Input =
  /** `key` is a character, or a name such as `up` or `ctrl+d`. */
  | { type: "key"; key: string }
  | { type: "paste"; text: string }
  | { type: "click"; row: number }
  | { type: "wheel"; direction: 1 | -1 };

const NAMES: Record<string, string> = {
  "\r": "enter",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  "\x1b": "escape",
};

/** By what follows `ESC [` or `ESC O`, without modifiers. */
const SEQUENCES: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  Z: "shift+tab",
  "1~": "home",
  "4~": "end",
  "5~": "pageup",
  "6~": "pagedown",
  "7~": "home",
  "8~": "end",
};

const TOKEN = /\x1b\[200~(.*?)\x1b\[201~|\x1b\[<(\d+);\d+;(\d+)M|\x1b(?:\[|O)([0-?]*[ -/]*[@-~])|./gsu;
const UNFINISHED = /\x1b\[200~(?!.*\x1b\[201~).*$|\x1b(?:\[[0-?]*|O)?$/s;

const LEFT_BUTTON = 0;
const WHEEL_UP = 64;
const WHEEL_DOWN = 65;

/** Splits off a sequence whose end has not arrived. It may also be the Escape key, which only time can tell. */
export function splitUnfinished(text: string): [whole: string, unfinished: string] {
  const at = UNFINISHED.exec(text)?.index ?? text.length;
  return [text.slice(0, at), text.slice(at)];
}

export function parseInput(text: string): Input[] {
  return [...text.matchAll(TOKEN)].flatMap(([token, pasted, button, row, sequence]): Input | [] => {
    if (pasted !== undefined) return { type: "paste", text: pasted };
    if (button !== undefined) return mouseInput(Number(button), Number(row) - 1);
    const key = sequence ? SEQUENCES[sequence.replace(/^1;\d+(?=[A-Z])|;\d+/, "")] : nameOf(token);
    return key ? { type: "key", key } : [];
  });
}

function nameOf(character: string): string {
  return (
    NAMES[character] ?? (character < " " ? `ctrl+${String.fromCharCode(character.charCodeAt(0) + 96)}` : character)
  );
}

function mouseInput(button: number, row: number): Input | [] {
  if (button === LEFT_BUTTON) return { type: "click", row };
  return button === WHEEL_UP || button === WHEEL_DOWN ? { type: "wheel", direction: button === WHEEL_UP ? -1 : 1 } : [];
}
