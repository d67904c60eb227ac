import { z } from "zod";

export function pathField(description: string): z.ZodString {
  return z
    .string()
    .min(1)
    .refine((path) => !path.includes("\0"), "a path cannot hold a NUL character")
    .describe(`${description} Absolute, or from the working folder.`);
}
