import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { workspace } from "../../../../test/support/tools.js";

const latin1 = (text) => Buffer.from(text, "latin1");
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const edit = (old_string, new_string, more) => ({ file_path: "f", old_string, new_string, ...more });

describe("Edit", () => {
  test.for([
    ["one match", "a b c", edit("b", "X"), "a X c"],
    ["all matches", "a a\na", edit("a", "b", { replace_all: true }), "b b\nb"],
    ["$& as it is", "a", edit("a", "$& $1 $$ $`"), "$& $1 $$ $`"],
    ["CRLF", "a\r\nb\r\nc\r\n", edit("a\nb", "x\ny\nz"), "x\r\ny\r\nz\r\nc\r\n"],
    ["CRLF, from the middle of one", "a\r\nb\r\n", edit("\nb", "\nx"), "a\r\nx\r\n"],
    ["LF, given CRLF", "a\nb\n", edit("a\r\nb", "x\r\ny"), "x\ny\n"],
    ["mixed line endings", "a\nb\r\nc\nd\r\n", edit("b\nc\nd", "x"), "a\nx\r\n"],
    ["a byte-order mark and no final newline", "\ufeffa\nb", edit("a", "x"), "\ufeffx\nb"],
    ["curly quotes and odd spaces", "say “it’s\u00a0fine” now", edit('"it\'s fine"', '"ok"'), 'say "ok" now'],
    ["straight quotes, given curly ones", 'x\r\nsay "a"\r\nb', edit("“a”\nb", "c"), "x\r\nsay c"],
    ["the exact match before a looser one", '“a” "a"', edit('"a"', "b"), "“a” b"],
    [
      "Latin-1",
      latin1("caf\xe9 \x93x\x94 \x81 na\xefve"),
      edit("café", "thé €"),
      latin1("th\xe9 \x80 \x93x\x94 \x81 na\xefve"),
    ],
    [
      "UTF-8 with a stray byte",
      latin1("\xf0\x9f\x92\x80 \xff a"),
      edit("a", "é"),
      latin1("\xf0\x9f\x92\x80 \xff \xc3\xa9"),
    ],
    ["UTF-16", utf16("a\r\nb"), edit("a", "字\n"), utf16("字\r\n\r\nb")],
    ["big-endian UTF-16", utf16("a b").swap16(), edit("a", "é"), utf16("é b").swap16()],
  ])("handles %s", async ([, before, input, after]) => {
    const { ok, read } = await workspace({ f: before });
    await ok("Edit", input);
    expect(read("f", null)).toEqual(Buffer.from(after));
  });

  test.for([
    ["a\nb\na", edit("a", "x"), /2 matches .*lines 1, 3.*replace_all/],
    ["aaa", edit("aa", "x"), /2 matches/],
    ["“a” „a”", edit('"a"', "x"), /not found/],
    [
      "one\n  return total + 1;\nthree",
      edit("return total + 2;", "x"),
      /not found.*nearest text is:\n +2\t {2}return total \+ 1;$/,
    ],
    ["a", edit("a", "a"), /the same/],
    ["😀", edit("\ud83d", "x"), /middle of a character/],
    ["a", edit("", "x"), /has content/],
    [latin1("caf\xe9"), edit("caf", "字"), /Latin-1.*no "字"/],
    ["a\0b", edit("a", "x"), /binary/],
  ])("refuses %j %j", async ([before, input, message]) => {
    const { fails, read } = await workspace({ f: before });
    expect(await fails("Edit", input)).toMatch(message);
    expect(read("f", null)).toEqual(Buffer.from(before));
  });

  test("never changes a byte outside the match", async () => {
    const { ok, read, at } = await workspace();
    const bytes = fc.uint8Array({ min: 1, maxLength: 60 });
    let count = 0;
    await fc.assert(
      fc.asyncProperty(bytes, bytes, async (head, tail) => {
        const file_path = `f${count++}`;
        const around = (word) => Buffer.concat([latin1("x"), head, latin1(word), tail]);
        writeFileSync(at(file_path), around("<<old>>"));
        await ok("Edit", edit("<<old>>", "new", { file_path }));
        expect(read(file_path, null)).toEqual(around("new"));
      }),
    );
  });

  test("keeps the mode and a link, leaves nothing behind, and reports its diff", async () => {
    const { call, read, at, cwd } = await workspace({ real: "a\nb\n" });
    chmodSync(at("real"), 0o751);
    symlinkSync("real", at("f"));
    const { changes } = await call("Edit", edit("b", "c"));
    expect([read("real"), statSync(at("real")).mode & 0o777, lstatSync(at("f")).isSymbolicLink()]).toEqual([
      "a\nc\n",
      0o751,
      true,
    ]);
    expect(readdirSync(cwd)).toEqual(["f", "real"]);
    expect(changes).toEqual([
      { path: at("f"), action: "update", before: "a\nb\n", diff: "@@ -1,2 +1,2 @@\n a\n-b\n+c\n" },
    ]);
  });

  test("edits that are sent together all land", async () => {
    const words = Array.from({ length: 30 }, (_, n) => `<${n}>`);
    const { ok, read } = await workspace({ f: words.join("") });
    await Promise.all(words.map((word) => ok("Edit", edit(word, "."))));
    expect(read("f")).toBe(".".repeat(30));
  });

  test("tells nothing of a file that may not be read", async () => {
    const { denied } = await workspace({ f: "KEY=secret" }, { rules: { mode: "acceptEdits", deny: ["Read(f)"] } });
    const [hit, miss] = [await denied("Edit", edit("KEY=s", "x")), await denied("Edit", edit("KEY=z", "x"))];
    expect([hit, hit.includes("secret")]).toEqual([miss, false]);
  });
});

describe("EditLines", () => {
  const ranges = (...edits) => ({ file_path: "f", edits: edits.map(([start, end, text]) => ({ start, end, text })) });

  test.for([
    ["1\n2\n3\n", ranges([2, 2, "two"]), "1\ntwo\n3\n"],
    ["1\n2\n3\n", ranges([3, 3, "c\n"], [1, 1, "a\nb\n"]), "a\nb\n2\nc\n"],
    ["1\n2\n3\n", ranges([1, 2, ""]), "3\n"],
    ["1\n2\n", ranges([1, 1, "\n"]), "\n2\n"],
    ["\ufeff1\r\n2\r\n", ranges([1, 1, "a\nb"]), "\ufeffa\r\nb\r\n2\r\n"],
    ["1\r\n2", ranges([2, 2, "a\nb\n"]), "1\r\na\r\nb"],
    ["1\r\n2\r\n3", ranges([2, 2, ""], [3, 3, ""]), "1"],
    ["1\n2", ranges([1, 1, "a"], [2, 2, ""]), "a"],
    ["1", ranges([1, 1, ""]), ""],
  ])("%j %j", async ([before, input, after]) => {
    const { ok, read } = await workspace({ f: before });
    await ok("EditLines", input);
    expect(read("f")).toBe(after);
  });

  test.for([
    [ranges([1, 2, "a"], [2, 3, "b"]), "overlap"],
    [ranges([1, 1, "a"], [3, 4, "b"]), "has 3 lines"],
    [ranges([2, 1, "a"]), "end before they start"],
  ])("refuses %j, and applies none", async ([input, message]) => {
    const { fails, read } = await workspace({ f: "1\n2\n3\n" });
    expect([await fails("EditLines", input), read("f")]).toEqual([expect.stringContaining(message), "1\n2\n3\n"]);
  });

  test("goes by Edit's rules", async () => {
    const { denied } = await workspace({ f: "1" }, { rules: { mode: "bypassPermissions", deny: ["Edit(f)"] } });
    expect(await denied("EditLines", ranges([1, 1, "a"]))).toContain("Edit(f)");
  });
});

describe("nothing is overwritten unseen", () => {
  const write = { file_path: "f", content: "new" };
  const CHANGES = [
    ["Write", write],
    ["Edit", edit("old", "new")],
    ["EditLines", { file_path: "f", edits: [{ start: 1, end: 1, text: "new" }] }],
  ];

  test("Write creates files and folders, but replaces only what was read", async () => {
    const { ok, fails, read } = await workspace({ f: "old" });
    await ok("Write", { file_path: "a/b/c", content: "x\r\n" });
    expect([read("a/b/c"), await fails("Write", write), read("f")]).toEqual([
      "x\r\n",
      expect.stringContaining("has not been read"),
      "old",
    ]);
    await Promise.all([
      ok("Read", { file_path: "./f" }),
      ok("Write", write),
      ok("Write", { ...write, content: "newer" }),
    ]);
    expect(read("f")).toBe("newer");
  });

  test.for(CHANGES)(
    "%s refuses a file whose content changed since it was read, whatever its time",
    async ([name, input]) => {
      const { ok, fails, read, at } = await workspace({ f: "old 1" });
      utimesSync(at("f"), 1, 1);
      await ok("Read", { file_path: "f" });
      writeFileSync(at("f"), "old 2");
      utimesSync(at("f"), 1, 1);
      expect([await fails(name, input), read("f")]).toEqual([
        expect.stringContaining("changed since it was last read"),
        "old 2",
      ]);
      writeFileSync(at("f"), "old 1");
      await ok(name, input);
    },
  );

  test.for(CHANGES)(
    "%s shows its diff, and refuses a file that changed while the question was open",
    async ([name, input]) => {
      const { ok, fails, read, at } = await workspace({ f: "old" }, { rules: {} });
      if (name === "Write") await ok("Read", { file_path: "f" });
      let diff = "";
      const ask = ({ changes }) => {
        [{ diff }] = changes;
        writeFileSync(at("f"), "old, and the user's");
        return { type: "once" };
      };
      expect(await fails(name, input, { ask })).toContain("changed while the user was being asked");
      expect([diff, read("f")]).toEqual([expect.stringMatching(/-old\n.*\+new\n/s), "old, and the user's"]);
    },
  );

  test("nor a file that a link was pointed to meanwhile", async () => {
    const { fails, read, at } = await workspace({ f: "old", other: "old" }, { rules: {} });
    const ask = () => {
      rmSync(at("f"));
      symlinkSync("other", at("f"));
      return { type: "once" };
    };
    await fails("Edit", edit("old", "new"), { ask });
    expect(read("other")).toBe("old");
  });
});

test.for([
  ["a byte-order mark", "\ufeffold\n", "new\n", "\ufeffnew\n"],
  ["one mark, given another", "\ufeffold\n", "\ufeffnew\n", "\ufeffnew\n"],
  ["CRLF", "a\r\nb\r\nc\n", "x\ny\n", "x\r\ny\r\n"],
  ["line ends that the text chooses", "a\r\n", "x\r\ny\n", "x\r\ny\n"],
  ["LF beside a stray CRLF", "a\r\nb\nc\n", "x\n", "x\n"],
  ["UTF-16", utf16("a\r\n"), "字\n", utf16("字\r\n")],
  ["big-endian UTF-16", utf16("a").swap16(), "é", utf16("é").swap16()],
  ["Latin-1", latin1("caf\xe9"), "thé €", latin1("th\xe9 \x80")],
  ["a text that Latin-1 cannot hold, in UTF-8", latin1("caf\xe9"), "é 字", "é 字"],
])("Write keeps %s", async ([, before, content, after]) => {
  const { ok, read } = await workspace({ f: before });
  await ok("Read", { file_path: "f" });
  await ok("Write", { file_path: "f", content });
  expect(read("f", null)).toEqual(Buffer.from(after));
});

test.for([
  ["UTF-8", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", utf16],
])("Write keeps the mark of %s in a file that is too large to edit", async ([, encoded]) => {
  const { ok, read, at } = await workspace({ f: encoded("old") }, { readBeforeWrite: false });
  truncateSync(at("f"), 65 * 2 ** 20);
  await ok("Write", { file_path: "f", content: "new" });
  expect(read("f", null)).toEqual(encoded("new"));
});

const NOTEBOOK = '{"cells":[{"cell_type":"markdown","id":"c","metadata":{},"source":["old"]}],"nbformat":4}';

test.for([
  ["Edit", edit("old", "a longer text"), NOTEBOOK.replace("old", "a longer text")],
  ["Write", { file_path: "f", content: "" }, ""],
  ["EditLines", { file_path: "f", edits: [{ start: 1, end: 1, text: "short" }] }, "short"],
  ["NotebookEdit", { notebook_path: "f", cell_id: "c", new_source: "new" }, expect.stringContaining('"new"')],
])("%s keeps a hard link, and says so", async ([name, input, after]) => {
  const { ok, read, at, cwd } = await workspace({ f: NOTEBOOK }, { readBeforeWrite: false });
  linkSync(at("f"), at("link"));
  expect(await ok(name, input)).toContain("1 other hard link.");
  expect([read("f"), read("link"), statSync(at("f")).nlink, readdirSync(cwd)]).toEqual([
    after,
    after,
    2,
    ["f", "link"],
  ]);
  await ok("Write", { file_path: "f", content: "again" });
  expect(read("link")).toBe("again");
});
