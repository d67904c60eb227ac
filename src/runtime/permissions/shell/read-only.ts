import { analyseScript } from "./script.js";

/** Whether the whole script only reads, wherever its paths lead. */
export function isReadOnlyCommand(command: string): boolean {
  return analyseScript(command, "/", "/home").every((part) => {
    if (part.type === "unchecked") return true;
    if (part.type !== "redirect") return part.type === "command" && part.effect === "reads";
    const { action, word } = part.access;
    if (action === "read") return !/^\/dev\/(?:tcp|udp)\//.test(word.value);
    return word.isPipe || /^\/dev\/(?:null|stdout|stderr)$/.test(word.value);
  });
}
