import type { PrepareOptions } from "../../../share/prepare.js";
import { HOME } from "../../../share/redact/finding.js";
import { formatCount, plural } from "../../../text/format.js";
import { jsonLine } from "../../../text/json.js";
import type { Fields } from "../../../transcript/values.js";
import { note, print } from "../output.js";
import type { ExportFlags } from "./flags.js";

/** What went where, in words and as data. */
export interface Delivery {
  summary?: string;
  fields: Fields;
}

/** Counts only: a report is pasted as readily as the export. */
export function printReport(
  { summary, fields }: Delivery,
  { redaction, images }: PrepareOptions,
  flags: ExportFlags,
): void {
  const counts = [...(redaction?.counts ?? [])].sort(([, a], [, b]) => b - a);
  if (flags.json) {
    const pictures = { count: images.count, included: images.keeps, scanned: false };
    print(jsonLine({ ...fields, redacted: redaction ? Object.fromEntries(counts) : false, images: pictures }));
    return;
  }
  if (summary) note(summary);
  if (flags.otlp && !flags.content) return;

  const secrets = counts.filter(([kind]) => kind !== HOME).map(([kind, count]) => `${kind} ${formatCount(count)}x`);
  const homes = redaction?.counts.get(HOME);
  const found = secrets.length > 0 ? `redacted ${secrets.join(", ")}` : "found no secrets to redact";
  note(
    redaction
      ? `${found}${homes ? `; the home folder is ~ in ${plural(homes, "place")}` : ""}`
      : "secrets are not redacted",
  );
  if (images.count === 0) return;
  const fate = images.keeps ? "kept" : "left out";
  const hint = images.keeps || flags.otlp ? "" : " (--images keeps them)";
  note(`images are not scanned for secrets: ${formatCount(images.count)} ${fate}${hint}`);
}
