import { piecesOf } from "./pieces.js";

const event = (fields) => `data: ${JSON.stringify(fields)}\r\n\r\n`;

function check({ contents }) {
  const count = (field) => contents.flatMap(({ parts }) => parts).filter((part) => part[field]).length;
  return count("functionCall") === count("functionResponse") ? undefined : "each function call needs its response";
}

/** As from the real API, calls have no ids. */
function events({ id, text = "", thinking = "", calls, usage }) {
  const chunk = (parts, finishReason, more) =>
    event({ candidates: [{ content: { role: "model", parts }, finishReason }], responseId: `reply-${id}`, ...more });
  const counts = {
    promptTokenCount: 100,
    cachedContentTokenCount: 30,
    candidatesTokenCount: 20,
    thoughtsTokenCount: 5,
    totalTokenCount: 125,
  };
  return [
    ...piecesOf(thinking).map((piece) => chunk([{ text: piece, thought: true }])),
    ...piecesOf(text).map((piece) => chunk([{ text: piece }])),
    ...calls.map(({ name, input }) => chunk([{ functionCall: { name, args: input } }])),
    chunk([{ text: "" }], "STOP", { usageMetadata: { ...counts, ...usage } }),
  ];
}

const error = (code, message) => ({
  error: { code, message, status: code < 500 ? "INVALID_ARGUMENT" : "UNAVAILABLE" },
});

export const gemini = { check, events, error, closingEvents: 1, errorEvent: event(error(503, "Overloaded")) };
