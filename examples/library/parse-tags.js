// Finds the calls in a model's reply. Nothing is run.
import { parseToolTags } from "toolreel/tags";

const { calls, diagnostics } = parseToolTags("Let me look.\n<R:total.js:1-5>\n<W:notes.txt>\nnever closed");
for (const { name, input } of calls) console.log(name, JSON.stringify(input));
for (const { message } of diagnostics) console.log(message);
