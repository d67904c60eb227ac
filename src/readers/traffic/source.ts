import type { LogFormat, Reader, ReaderContext } from "../format.js";
import type { ExchangeSink } from "./exchange.js";
import { Traffic } from "./traffic.js";

/** A format that holds HTTP exchanges. They become a transcript, unless the reader's caller wants them as they are. */
export function trafficFormat(
  format: Omit<LogFormat, "createReader">,
  createSource: (sink: ExchangeSink, context: ReaderContext) => Reader,
): LogFormat {
  return {
    ...format,
    createReader: (context) => createSource(context.exchanges ?? new Traffic(context.emit), context),
  };
}
