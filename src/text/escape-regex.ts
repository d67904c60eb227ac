/** A pattern that matches just this text. As `RegExp.escape`, which Node 20 lacks. */
export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}
