// A model's API that answers at once. With `events`, it streams that many, 5 ms apart.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  await once(request.resume(), "end");
  const query = new URL(request.url, "http://localhost").searchParams;
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(event("content_block_start", { index: 0, content_block: { type: "text", text: "" } }));
  for (let count = 0; count < Number(query.get("events")); count++) {
    response.write(
      event("content_block_delta", {
        index: 0,
        delta: { type: "text_delta", text: `${query.get("seed")} 字 ${count}` },
      }),
    );
    await setTimeout(5);
  }
  response.end(event("message_delta", { delta: { stop_reason: "end_turn" } }));
});
server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, () =>
  process.send(`http://127.0.0.1:${server.address().port}`),
);
