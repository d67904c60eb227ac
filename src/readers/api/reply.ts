import type { StreamingEvent } from "../../transcript/events.js";
import { type Fields, isFields, parseJson } from "../../transcript/values.js";

/** A model's reply in the Messages API's shape, into which the other APIs' are translated. */
export interface ApiMessage extends Fields {
  id?: string;
  model?: string;
  role: "assistant";
  content: Fields[];
  stop_reason?: string;
  usage?: Fields;
}

export type OnPiece = (kind: StreamingEvent["kind"], text: string) => void;

/** Builds a reply from the events of its stream. No event, whatever its shape, may make it throw. */
export interface ReplyBuilder {
  push(event: Fields): void;
  /** As far as it has come. It has no `stop_reason` if the stream was cut. */
  message(): ApiMessage;
}

/** A call's input must be an object, even where the model's JSON was cut or wrong. */
export function inputFromJson(json: string): Fields {
  const input = json.trim() ? parseJson(json) : {};
  return isFields(input) ? input : { INVALID_JSON: json };
}
