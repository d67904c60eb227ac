import { useRef } from "preact/hooks";
import { useKeys } from "./hooks.js";

/** Safari ends a composition before it tells of the key that did so, and gives that key this code. */
const COMPOSING_KEY_CODE = 229;

interface SearchInputProps {
  label: string;
  placeholder?: string;
  class?: string;
  text: string;
  /** Whether `/` leads here. */
  isShown?: boolean;
  onText(text: string): void;
  onEnter(event: KeyboardEvent): void;
}

export function SearchInput({ label, placeholder = label, text, isShown = true, ...props }: SearchInputProps) {
  const input = useRef<HTMLInputElement>(null);
  useKeys(isShown ? { "/": () => input.current?.select() } : {});
  const onKeyDown = (event: KeyboardEvent) => {
    // Enter and Escape then belong to the input method.
    if (event.isComposing || event.keyCode === COMPOSING_KEY_CODE) return;
    if (event.key === "Enter") props.onEnter(event);
    if (event.key !== "Escape") return;
    // The browser would clear the text.
    event.preventDefault();
    input.current?.closest("main")?.focus({ preventScroll: true });
  };
  return (
    <input
      ref={input}
      type="search"
      class={props.class}
      aria-label={label}
      placeholder={placeholder}
      value={text}
      onInput={(event) => props.onText(event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
