// The scanner on the replies that would make a careless one quadratic. Linear is a ratio near 10, quadratic near 100.
const MB = 2 ** 20;

const REPLIES = {
  "unclosed <W>": "<W:a>\n",
  "unclosed ranged <E>": "<E:a:1-2>\n",
  "unclosed <run>": "<run>\n",
  "<E> and <W> in turn": "<E:a:1-2>\n<W:a>\n",
  "one line of <R:": "<R:",
  "one line of backticks": "`",
  "one line of words": "word ",
};

export default async function benchTags() {
  const { TagScanner } = await import("../dist/tags.js");

  function bestMs(text, chunkLength) {
    const times = Array.from({ length: 3 }, () => {
      const started = performance.now();
      const scanner = new TagScanner();
      for (let start = 0; start < text.length; start += chunkLength)
        scanner.push(text.slice(start, start + chunkLength));
      scanner.end();
      return performance.now() - started;
    });
    return Math.min(...times);
  }

  for (const [name, unit] of Object.entries(REPLIES)) {
    for (const chunkLength of [10 * MB, 16]) {
      const [small, large] = [MB, 10 * MB].map((size) => bestMs(unit.repeat(size / unit.length), chunkLength));
      const work = `tags, ${name}${chunkLength < MB ? ", streamed" : ""}`;
      const ratio = `${(large / small).toFixed(1)} × for 10 × text`;
      console.log(`${work.padEnd(42)}${ratio.padEnd(22)}${large.toFixed(0)} ms / ${small.toFixed(0)} ms`);
    }
  }
}
