import { z } from "zod";
import { changeSteps, FILE_LIMIT } from "../files/change.js";
import { inFormOf, markOf } from "../files/text-form.js";
import { defineTool } from "../tool.js";
import { pathField } from "./schema.js";

const inputSchema = z.strictObject({
  file_path: pathField("The file to write."),
  content: z.string().describe("All of the file's new text."),
});

export const writeTool = defineTool({
  name: "Write",
  description: "Creates a file, or replaces all of one.",
  prompt: `Writes a whole file, and creates any folders that it needs. A file keeps its encoding and CRLF line ends.
A file that exists must have been read first, and not have changed since. To change part of a file, use Edit.`,
  inputSchema,
  ...changeSteps<z.infer<typeof inputSchema>>({
    pathOf: (input) => input.file_path,
    needsRead: true,
    plan({ content }, target) {
      const { path, stats } = target;
      if (!stats) return { bytes: Buffer.from(content), summary: `Created ${path}.` };
      const { bytes, remark } = inFormOf(
        stats.size > FILE_LIMIT.bytes ? markOf(target.realPath) : target.bytes(),
        content,
      );
      return { bytes, summary: `Replaced ${path}${remark ? `, ${remark}` : ""}.` };
    },
  }),
});
