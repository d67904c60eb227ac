/** The characters at 0x80 to 0x9f. Some releases of Node decode "windows-1252" as Latin-1, which lacks them. */
const HIGH = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** Takes bytes that were read as Latin-1. */
export function fromWindows1252(bytes: string): string {
  return bytes.replace(/[\x80-\x9f]/g, (byte) => HIGH.charAt(byte.charCodeAt(0) - 0x80));
}

/** A character's byte, as Latin-1, if it has one. */
export function toWindows1252(character: string): string | undefined {
  if (HIGH.includes(character)) return String.fromCharCode(0x80 + HIGH.indexOf(character));
  return character.length === 1 && character <= "\xff" ? character : undefined;
}
