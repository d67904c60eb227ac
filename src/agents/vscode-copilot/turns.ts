import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import type { ReaderContext } from "../shared/format.js";
import { isoTime, type Writer } from "../shared/writer.js";
import { Invocations } from "./invocations.js";
import { reportUnknownParts, writeParts, writeUnclaimedEdits } from "./parts.js";
import { writeRound } from "./rounds.js";
import { writeSummaryUsage, writeUsage } from "./usage.js";

/** The values of `modelState`. The others are for a response that is pending or needs input. */
const [COMPLETE, CANCELLED, FAILED] = [1, 2, 3];

export const metadataOf = ({ result }: Fields) => asFields(asFields(result).metadata);

export function isFinished({ modelState, result, isCanceled }: Fields): boolean {
  const { value } = asFields(modelState);
  return value === undefined ? Boolean(result || isCanceled) : [COMPLETE, CANCELLED, FAILED].includes(value as number);
}

function isCancelled({ modelState, result, isCanceled }: Fields): boolean {
  const { code, message } = asFields(asFields(result).errorDetails);
  return (
    Boolean(isCanceled) || asFields(modelState).value === CANCELLED || code === "canceled" || message === "Canceled"
  );
}

const durationOf = ({ result }: Fields) => asNumber(asFields(asFields(result).timings).totalElapsed);

function endOf(request: Fields): string | undefined {
  const [start, duration] = [asNumber(request.timestamp), durationOf(request)];
  return start && duration ? isoTime(start + duration) : undefined;
}

/** Writes each request's prompt and its response, once. */
export class Turns {
  private readonly begun = new Set<unknown>();
  private readonly finished = new Set<unknown>();
  /** The rounds after which the history was summarised. Later requests repeat those summaries. */
  private readonly summarised = new Set<unknown>();

  constructor(
    private readonly context: ReaderContext,
    private readonly writer: Writer,
  ) {}

  begin(request: Fields): void {
    if (!isNew(this.begun, request)) return;
    const { writer } = this;
    const { requestId, message, timestamp, confirmation, isSystemInitiated, variableData } = request;
    const [id, text] = [asText(requestId), asText(asFields(message).text ?? message) ?? ""];
    const images = asFieldsList(asFields(variableData).variables)
      .filter(({ kind }) => kind === "image")
      .map(({ mimeType, value }) => ({ mediaType: asText(mimeType), data: asText(asFields(value).$base64) }));
    writer.time = isoTime(timestamp);
    if (isSystemInitiated) writer.injected("notification", text);
    // The user pressed a button, such as "Try Again".
    else if (confirmation) writer.block({ kind: "command", id, text: asText(confirmation) ?? text });
    else writer.prompt(text, { id, images });
  }

  finish(request: Fields, next: Fields): void {
    if (!isNew(this.finished, request)) return;
    const { writer, context } = this;
    const metadata = metadataOf(request);
    const rounds = asFieldsList(metadata.toolCallRounds);
    const parts = asFieldsList(request.response);
    const summaries = asFieldsList(metadata.summaries ?? [metadata.summary]);
    const end = endOf(request);
    const roundIds = new Set(rounds.map(({ id }) => id));
    const summarise = (isDue: (roundId: unknown) => boolean) => {
      for (const summary of summaries) if (isDue(summary.toolCallRoundId)) this.summary(summary, request);
    };

    reportUnknownParts(parts, context);
    writer.responseId = asText(request.responseId);
    summarise((id) => !roundIds.has(id));
    if (rounds.some(({ response, toolCalls }) => response || asFieldsList(toolCalls).length > 0)) {
      const turn = {
        writer,
        results: asFields(metadata.toolCallResults),
        invocations: new Invocations(parts, rounds),
        withContents: context.needs === "contents",
        wasStopped: isCancelled(request) || (metadata.maxToolCallsExceeded === true && !next.confirmation),
      };
      for (const round of rounds) {
        // Older rounds have no times, but the last reply ended the turn.
        if (round === rounds.at(-1) && asFieldsList(round.toolCalls).length === 0) writer.time = end ?? writer.time;
        writeRound(round, turn);
        summarise((id) => id === round.id);
      }
      writeUnclaimedEdits(parts, rounds, writer);
    } else {
      writer.time = end ?? writer.time;
      writeParts(parts, writer, isFinished(request));
    }
    this.close(request, rounds.length);
  }

  private summary(summary: Fields, request: Fields): void {
    const { writer, summarised } = this;
    if (summarised.has(summary.toolCallRoundId)) return;
    summarised.add(summary.toolCallRoundId);
    writer.block({ kind: "compaction", tokensBefore: asNumber(summary.contextLengthBefore) });
    writer.injected("summary", asText(summary.text) ?? "");
    // Without rounds the summary was all that was asked for, and the request has its tokens.
    if (metadataOf(request).toolCallRounds) writeSummaryUsage(summary, request, writer);
  }

  private close(request: Fields, rounds: number): void {
    const { writer } = this;
    const { errorDetails } = asFields(request.result);
    const durationMs = durationOf(request);
    writeUsage(request, metadataOf(request), rounds, writer);
    writer.time = endOf(request) ?? writer.time;
    if (isCancelled(request)) writer.block({ kind: "interrupt" });
    else if (errorDetails)
      writer.block({ kind: "api_error", text: asText(asFields(errorDetails).message) ?? "The request failed" });
    if (durationMs) writer.block({ kind: "turn_end", durationMs });
  }
}

function isNew(known: Set<unknown>, request: Fields): boolean {
  return known.size < known.add(asText(request.requestId) ?? request).size;
}
