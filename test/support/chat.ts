// Chat services on loopback that refuse what the real ones are documented to refuse.
import { json } from "node:stream/consumers";
import { expect } from "vitest";
import { serve } from "./tools.js";

const SLACK_TOKEN = "xoxb-test-0000-slack";
export const TELEGRAM_TOKEN = "1234:telegram-test-token";

const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** `refusals` are the product's faults. `trouble` may answer in the service's place, or with `{}` never. */
async function service(answer) {
  const chat = { messages: [], refusals: [], requests: [], trouble: undefined };
  const { url } = await serve(async (request, response) => {
    const body = await json(request);
    const time = performance.now();
    const sinceLast = time - (chat.requests.at(-1)?.time ?? -Infinity);
    chat.requests.push({ time, body, path: request.url, headers: request.headers });
    const { status, headers, fields, refusal } =
      chat.trouble?.() ?? answer({ request, body, sinceLast, messages: chat.messages });
    if (refusal) chat.refusals.push(refusal);
    if (status)
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(fields ?? {}));
  });
  const texts = () => chat.messages.map(({ text }) => text);
  return Object.assign(chat, {
    url,
    texts,
    shows: (wanted) => expect.poll(texts, { timeout: 30_000, interval: 20 }).toEqual(wanted),
  });
}

export async function slack() {
  const chat = await service(({ request, body, sinceLast, messages }) => {
    const refuse = (error) => ({ status: 200, fields: { ok: false, error }, refusal: error });
    const isEdit = request.url === "/api/chat.update";
    if (request.headers.authorization !== `Bearer ${SLACK_TOKEN}`) return refuse("invalid_auth");
    if (sinceLast < (isEdit ? 1200 : 1000))
      return { ...refuse("ratelimited"), status: 429, headers: { "retry-after": "1" } };
    if (!(isEdit ? ["C1"] : ["C1", "#agents"]).includes(body.channel)) return refuse("channel_not_found");
    if (!body.text) return refuse("no_text");
    if (body.text.length > 4000) return refuse("msg_too_long");
    const inside = /^```\n(.*)\n```$/s.exec(body.text)?.[1];
    if (inside === undefined || /[<>]|```|:\/\/|&(?!amp;|lt;|gt;)/.test(inside) || body.parse !== "none")
      return refuse("it_would_be_formatted");
    if (!isEdit && (body.unfurl_links !== false || body.unfurl_media !== false)) return refuse("it_would_unfurl");
    const message = isEdit ? messages[Number(body.ts)] : { parent: body.thread_ts };
    if (!message) return refuse("message_not_found");
    message.text = unescaped(inside).replaceAll("\u2060", "");
    return {
      status: 200,
      fields: { ok: true, channel: "C1", ts: isEdit ? body.ts : `${messages.push(message) - 1}.000` },
    };
  });
  const limited = { status: 429, headers: { "retry-after": "3" }, fields: { ok: false, error: "ratelimited" } };
  return Object.assign(chat, {
    target: "slack:#agents",
    limited,
    env: { SLACK_BOT_TOKEN: SLACK_TOKEN, SLACK_API_URL: `${chat.url}/api` },
  });
}

export async function telegram() {
  const chat = await service(({ request, body, sinceLast, messages }) => {
    const refuse = (status, description) => ({ status, fields: { ok: false, description }, refusal: description });
    const [, token, method] = /^\/bot(.*)\/(\w+)$/.exec(request.url) ?? [];
    if (token !== TELEGRAM_TOKEN) return refuse(401, "Unauthorized");
    if (sinceLast < 1000) return refuse(429, "Too Many Requests");
    if (`${body.chat_id}` !== "42") return refuse(400, "Bad Request: chat not found");
    const inside = /^<pre>([^<>]*)<\/pre>$/.exec(body.text)?.[1];
    if (!inside || body.parse_mode !== "HTML" || !inside.isWellFormed() || /&(?!amp;|lt;|gt;)/.test(inside))
      return refuse(400, "Bad Request: can't parse entities");
    const text = unescaped(inside);
    if (text.length > 4096) return refuse(400, "Bad Request: message is too long");
    if (method === "sendMessage")
      return { status: 200, fields: { ok: true, result: { message_id: messages.push({ text }) } } };
    const message = messages[body.message_id - 1];
    if (!message) return refuse(400, "Bad Request: message to edit not found");
    if (message.text === text) return refuse(400, "Bad Request: message is not modified");
    message.text = text;
    return { status: 200, fields: { ok: true, result: { message_id: body.message_id } } };
  });
  const limited = { status: 429, fields: { ok: false, parameters: { retry_after: 3 } } };
  return Object.assign(chat, {
    target: "telegram:42",
    limited,
    env: { TELEGRAM_BOT_TOKEN: TELEGRAM_TOKEN, TELEGRAM_API_URL: chat.url },
  });
}

/** Takes any JSON. */
export const receiver = () =>
  service(({ body, messages }) => {
    messages.push(body);
    return { status: 200 };
  });
