import { useEffect, useState } from "preact/hooks";

const SHOWN_MS = 2500;

/** Copies text, and says for a moment whether that worked. `otherWay` is a sentence for when it did not. */
export function useCopy(what: string, otherWay: string) {
  const [copyStatus, setStatus] = useState("");
  useEffect(() => {
    if (!copyStatus) return undefined;
    const timer = setTimeout(setStatus, SHOWN_MS, "");
    return () => clearTimeout(timer);
  }, [copyStatus]);
  async function copy(text: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setStatus(`${what} copied`);
    } catch {
      setStatus(`The browser does not allow copying. ${otherWay}`);
    }
  }
  return { copy, copyStatus };
}
