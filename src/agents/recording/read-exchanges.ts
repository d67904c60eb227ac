import { LogError } from "../../sources/errors.js";
import { emptyReport, type LogSource, readLog } from "../reading/read-log.js";
import type { Ending, ExchangeSink, HttpRequest, ResponseHead } from "./exchange.js";

/** A request with its whole response. */
export interface Exchange extends Ending {
  request: HttpRequest;
  head?: ResponseHead;
  chunks: { data: string | Buffer; ms?: number }[];
  /** Its place among all the beginnings and ends. */
  begins: number;
  ends: number;
}

export interface RecordedTraffic {
  info: Parameters<ExchangeSink["describe"]>[0];
  exchanges: Exchange[];
}

/**
 * The exchanges of a recording or a HAR file, in the order in which they began. `checkSize` can throw to end the read. It
 * gets the bytes so far, as unpacked from the file or from the responses in it, whichever are more.
 */
export async function readExchanges(
  source: LogSource,
  warn: (message: string) => void,
  checkSize?: (bytes: number) => void,
): Promise<RecordedTraffic> {
  const traffic: RecordedTraffic = { info: {}, exchanges: [] };
  const report = emptyReport();
  const name = typeof source === "string" ? source : "the input";
  const refuse = (): never => {
    throw new LogError(
      `${name} holds no HTTP requests: it is ${report.format ? `a ${report.format} file` : "empty"}. Record some with toolreel proxy.`,
    );
  };
  let count = 0;
  let responsesSize = 0;
  const onBatch = () => checkSize?.(Math.max(report.bytes, responsesSize));
  const exchanges: ExchangeSink = {
    describe(info) {
      traffic.info = info;
    },
    begin(request) {
      const exchange: Exchange = { request: request ?? refuse(), chunks: [], begins: count++, ends: count };
      traffic.exchanges.push(exchange);
      return {
        respond: (head) => Object.assign(exchange, { head }),
        chunk(data, ms) {
          exchange.chunks.push({ data, ms });
          responsesSize += data.length;
          onBatch();
        },
        end: (ending) => Object.assign(exchange, ending, { ends: count++ }),
      };
    },
  };
  await readLog(source, { emit: refuse, warn, report, exchanges, onBatch });
  return report.format ? traffic : refuse();
}

export function responseBytes({ chunks }: Exchange): Buffer {
  return Buffer.concat(chunks.map(({ data }) => Buffer.from(data)));
}
