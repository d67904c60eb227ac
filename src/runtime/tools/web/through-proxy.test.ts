// The other hosts here are only words to the test's own proxy, which answers for them and forwards nothing.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { serve, workspace } from "../../../../test/support/tools.js";
import { proxyFor } from "../../../storage/proxy-variables.js";
import { request } from "./request.js";

async function proxyServer({ tunnelHead = "200 OK", location } = {}) {
  const seen = [];
  const server = createServer(({ url, headers }, response) => {
    seen.push([url, headers.host, headers["proxy-authorization"]].filter(Boolean).join(" "));
    response.writeHead(location ? 302 : 200, location && { location }).end("page");
  }).on("connect", ({ url }, socket) => {
    seen.push(`CONNECT ${url}`);
    socket.on("error", () => {}).write(`HTTP/1.1 ${tunnelHead}\r\n\r\n`);
    server.emit("connection", socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { seen, address: `127.0.0.1:${server.address().port}` };
}

function fetchUnnamed(address, found) {
  const addresses = found.map((each) => ({ address: each, family: each.includes(":") ? 6 : 4 }));
  const lookUp = (_host, _options, callback) => callback(found.length > 0 ? null : new Error("ENOTFOUND"), addresses);
  const settings = { mayBePrivate: false, signal: new AbortController().signal, env: { http_proxy: address }, lookUp };
  return request(new URL("http://docs.test/a?b"), settings).then(text);
}

test("a host that a rule names goes to the proxy by name, and this machine never goes there", async () => {
  const { seen, address } = await proxyServer();
  const { url } = await serve((_, response) => response.end("direct"));
  const allow = ["docs.test", "127.0.0.1"].map((host) => `WebFetch(domain:${host})`);
  const env = { ...process.env, no_proxy: "", NO_PROXY: "", http_proxy: `http://me:s%40id@${address}` };
  const { ok } = await workspace({}, { rules: { allow }, env });
  expect([await ok("WebFetch", { url: "http://docs.test:81/a" }), await ok("WebFetch", { url })]).toEqual([
    "page",
    "direct",
  ]);
  expect(seen).toEqual([`http://docs.test:81/a docs.test:81 Basic ${btoa("me:s@id")}`]);
});

test("for any other, the proxy gets only an address that was checked here", async () => {
  const { seen, address } = await proxyServer();
  expect(await fetchUnnamed(address, ["2001:db8::7", "203.0.113.7"])).toBe("page");
  expect(await fetchUnnamed(address, ["2001:db8::7"])).toBe("page");
  await expect(fetchUnnamed(address, ["203.0.113.7", "127.0.0.1"])).rejects.toThrow("loopback or private");
  await expect(fetchUnnamed(address, [])).rejects.toThrow(/cannot be checked.*WebFetch\(domain:docs.test\)/);
  expect(seen).toEqual(["CONNECT 203.0.113.7:80", "/a?b docs.test", "CONNECT [2001:db8::7]:80", "/a?b docs.test"]);
});

test("a redirect through the proxy meets the guard again", async () => {
  const { url: location, requests } = await serve((_, response) => response.end("private"));
  const { address } = await proxyServer({ location });
  const rules = { mode: "bypassPermissions", allow: ["WebFetch(domain:docs.test)"] };
  const { denied } = await workspace({}, { rules, env: { http_proxy: address } });
  expect([await denied("WebFetch", { url: "http://docs.test/" }), requests]).toEqual([
    expect.stringContaining("loopback or private"),
    [],
  ]);
});

test.for([
  ["403 Forbidden", /the proxy answered 403.*WebFetch\(domain:docs.test\)/],
  ["407 Who", /answered 407.*password/],
  ["302 Found\r\nLocation: /login", /the proxy answered 302/],
])("a proxy's %j is not taken for the page", async ([tunnelHead, message]) => {
  await expect(fetchUnnamed((await proxyServer({ tunnelHead })).address, ["203.0.113.7"])).rejects.toThrow(message);
});

// The choice alone: nothing is sent to any of these.
test.for([
  ["https://a.test", { HTTPS_PROXY: "p:1", HTTP_PROXY: "p:2" }, "http://p:1/"],
  ["https://a.test", { https_proxy: "https://p:1", HTTPS_PROXY: "p:2" }, "https://p:1/"],
  ["http://a.test", { HTTPS_PROXY: "p:1" }, undefined],
  ["http://a.test", { HTTP_PROXY: "", ALL_PROXY: "p:3" }, "http://p:3/"],
])("%s with %j goes to %s", ([url, env, proxy]) => {
  expect(proxyFor(new URL(url), env)?.address.href).toBe(proxy);
});

test.for([
  ["*", ["a.test", "203.0.113.7"], []],
  ["x.test, A.test", ["a.test", "b.a.test", "a.test."], ["ba.test", "test"]],
  [".a.test *.b.test", ["a.test", "x.b.test"], ["c.test"]],
  ["a.test:8080,b.test:80", ["a.test:8080", "b.test"], ["a.test", "b.test:81"]],
  ["203.0.113.0/25,113.200,1.2.3.4/99", ["203.0.113.7"], ["203.0.113.200", "1.2.3.4"]],
  ["2001:db8::7,[2001:db8::8]:81", ["[2001:db8::7]", "[2001:db8::8]:81"], ["[2001:db8::8]"]],
  [",", ["localhost", "127.0.0.2", "[::1]"], ["a.test"]],
])("NO_PROXY=%s", ([NO_PROXY, direct, proxied]) => {
  const isDirect = (host) => !proxyFor(new URL(`http://${host}`), { HTTP_PROXY: "p:1", NO_PROXY });
  expect([...direct, ...proxied].filter(isDirect)).toEqual(direct);
});

test("a proxy of another kind is an error that does not repeat its password", async () => {
  await expect(fetchUnnamed("socks5://me:secret@127.0.0.1:1", [])).rejects.toThrow(
    /^Could not fetch http:\/\/docs.test\/a\?b: http_proxy must be the address of an http or https proxy.$/,
  );
});
