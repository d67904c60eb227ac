/** A text as a model would stream it. */
export const piecesOf = (text) => text.match(text.length > 5000 ? /.{1,2000}/gsu : /.{1,9}/gsu) ?? [];

export const hasLoneSurrogate = (body) => /(?<!\\)(\\\\)*\\ud[89a-f]/.test(JSON.stringify(body));
