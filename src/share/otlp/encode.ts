// All that we use of OpenTelemetry's own encoder. The build bundles just that part of it.
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { asFields, asNumber, asText } from "../../transcript/values.js";
import { usageAttributes } from "./conventions.js";
import type { Attributes, Span } from "./span.js";

const SERIALIZERS = { "http/protobuf": ProtobufTraceSerializer, "http/json": JsonTraceSerializer };
export type Protocol = keyof typeof SERIALIZERS;

type SdkSpan = Parameters<typeof ProtobufTraceSerializer.serializeRequest>[0][number];

// The SDK's numbers, which are not those on the wire.
const SPAN_KINDS = { internal: 0, client: 2 };
const STATUS = { unset: 0, error: 2 };
const SAMPLED = 1;

/** An `ExportTraceServiceRequest`. */
export function encodeRequest(protocol: Protocol, spans: Span[], facts: Attributes, version: string): Uint8Array {
  // The encoder groups spans by the identity of these two, and reads nothing of a resource but its attributes.
  const resource = { attributes: known(facts) } as SdkSpan["resource"];
  const instrumentationScope = { name: "toolreel", version };
  const sdkSpans = spans.map(({ traceId, spanId, parentSpanId, ...span }): SdkSpan => {
    const contextOf = (id: string) => ({ traceId, spanId: id, traceFlags: SAMPLED });
    return {
      spanContext: () => contextOf(spanId),
      parentSpanContext: parentSpanId === undefined ? undefined : contextOf(parentSpanId),
      name: span.name.toWellFormed(),
      kind: SPAN_KINDS[span.kind],
      startTime: secondsAndNanoseconds(span.start),
      endTime: secondsAndNanoseconds(span.end),
      duration: secondsAndNanoseconds(span.end - span.start),
      ended: true,
      status: { code: span.failed ? STATUS.error : STATUS.unset },
      attributes: known({ ...span.attributes, ...(span.usage && usageAttributes(span.usage.counts)) }),
      events: [],
      links: [],
      droppedAttributesCount: 0,
      droppedEventsCount: 0,
      droppedLinksCount: 0,
      resource,
      instrumentationScope,
    };
  });
  const request = SERIALIZERS[protocol].serializeRequest(sdkSpans);
  if (!request) throw new Error("the OTLP encoder gave nothing");
  return request;
}

function secondsAndNanoseconds(milliseconds: number): [number, number] {
  const whole = Math.round(milliseconds);
  return [Math.floor(whole / 1000), (whole % 1000) * 1e6];
}

/** A collector refuses the whole request for half a surrogate pair. */
function known(attributes: Attributes): Record<string, string | number> {
  return Object.fromEntries(
    Object.entries(attributes).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, typeof value === "string" ? value.toWellFormed() : value]],
    ),
  );
}

/** What an `ExportTraceServiceResponse` objects to. Anything else objects to nothing. */
export function decodeResponse(protocol: Protocol, body: Uint8Array): { rejected: number; message?: string } {
  try {
    const { rejectedSpans, errorMessage } = asFields(SERIALIZERS[protocol].deserializeResponse(body).partialSuccess);
    return { rejected: asNumber(rejectedSpans) ?? 0, message: asText(errorMessage) };
  } catch {
    return { rejected: 0 };
  }
}

/**
 * The message of a `google.rpc.Status`. The encoder has no reader for that, but a partial success has the same two
 * fields, so it is read as one: behind that field's tag and a length of three bytes.
 */
export function decodeStatus(body: Uint8Array): string | undefined {
  const { length } = body;
  const head = Buffer.of(0x0a, (length & 127) | 128, ((length >> 7) & 127) | 128, length >> 14);
  return decodeResponse("http/protobuf", Buffer.concat([head, body])).message;
}
