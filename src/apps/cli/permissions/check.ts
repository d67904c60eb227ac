import { marked, type Paragraph, paragraph, paragraphsToText, span } from "../../../render/paragraph.js";
import { allowsHostByName, decideOn } from "../../../runtime/permissions/decide.js";
import { meetsCondition } from "../../../runtime/permissions/hook-condition.js";
import { hostOf } from "../../../runtime/permissions/host-pattern.js";
import { listFolder } from "../../../runtime/permissions/list-folder.js";
import type { Policy } from "../../../runtime/permissions/policy.js";
import { resolvePath } from "../../../runtime/permissions/resolve-path.js";
import type { Decision, Mode } from "../../../runtime/permissions/types.js";
import { isPrivateAddress } from "../../../runtime/tools/web/address.js";
import { jsonLine } from "../../../text/json.js";
import { truncate } from "../../../text/truncate.js";
import { note, Output } from "../output.js";
import { policyFromFlags } from "../policy-flags.js";
import type { Call } from "./call.js";
import type { CheckOptions } from "./flags.js";
import { visible } from "./visible.js";

const STYLES = { allow: "success", ask: "warning", deny: "error" } as const;
const SUBJECT_LENGTH = 200;

export async function check(call: Call, options: CheckOptions): Promise<void> {
  const { policy, hooks } = await policyFromFlags(options);
  const request = { ...call, cwd: policy.cwd };
  const guards = hooks.filter((hook) => hook.event === "PreToolUse" && call.names.some((name) => hook.matches(name)));
  const reason = guards.find(
    ({ whyNotRun, condition }) => whyNotRun && (!condition || meetsCondition(condition, request, policy, resolvePath)),
  )?.whyNotRun;
  const hook = reason ? ({ decision: "ask", reason } as const) : undefined;
  const result = withAddressCheck(call, policy, decideOn({ ...request, hook }, policy, { resolvePath, listFolder }));
  if (guards.some(({ whyNotRun }) => !whyNotRun)) {
    note("a PreToolUse hook matches this tool. It was not run, and could change the decision.");
  }
  const output = new Output();
  const { decision, reasons } = result;
  output.write(
    options.json ? jsonLine({ decision, reasons }) : paragraphsToText(draw(result, policy.mode), output.color),
  );
  output.flush();
}

/** WebFetch adds this to what the rules decide. */
function withAddressCheck({ effects: [effect] }: Call, policy: Policy, result: Decision): Decision {
  const host = effect?.type === "fetch" && hostOf(effect.url);
  if (!host || result.decision === "deny" || !isPrivateAddress(host) || allowsHostByName(host, policy)) return result;
  const why = "it is a loopback or private address, and no allow rule names it";
  const reasons = [{ subject: host, decision: "deny", why } as const];
  return { decision: "deny", reasons, suggestions: [`WebFetch(domain:${host})`] };
}

function draw({ decision, reasons, suggestions }: Decision, mode: Mode): Paragraph[] {
  const paragraphs = [marked(span(`${decision} `, STYLES[decision]), `(${mode} mode)`, "dim")];
  for (const { subject, decision, why, rule, source } of reasons) {
    const title = visible(truncate(subject, SUBJECT_LENGTH));
    paragraphs.push(marked(span(decision.padEnd(7), STYLES[decision]), title, "strong", undefined, 2));
    paragraphs.push(paragraph(visible(rule ? `${why}: ${rule} from ${source}` : why), "dim", 9));
  }
  if (suggestions.length > 0) {
    const flags = suggestions.map((rule) => `--allow '${rule.replaceAll("'", "'\\''")}'`);
    paragraphs.push(paragraph(visible(`To allow it: ${flags.join(" ")}`)));
  }
  return paragraphs;
}
