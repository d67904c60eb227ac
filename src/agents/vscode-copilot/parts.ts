// A response as the user saw it. It is all that there is of a subagent, and of a turn that was cut short.
import { baseName } from "../../render/presenters/parts.js";
import { resolveIn } from "../../text/paths.js";
import type { FileChange, Outcome } from "../../transcript/blocks.js";
import { asFields, asFieldsList, asList, asText, type Fields, isFields } from "../../transcript/values.js";
import type { LoggedCall } from "../copilot-cli/calls.js";
import { pathOfUri } from "../shared/file-uri.js";
import type { ReaderContext } from "../shared/format.js";
import { parseArguments } from "../shared/message-parts.js";
import type { Writer } from "../shared/writer.js";
import { callIdOf, commandOf, Invocations, isDelegating, isHosted, isInvocation, nameOf } from "./invocations.js";
import { isRefused, outcomeOf, pathsWrittenBy, terminalFolderOf, writesFiles } from "./outcome.js";

/** Progress, buttons and marks, which say nothing of their own. */
const DECORATION =
  /^(progress\w*|prepareToolInvocation|toolInvocationSerialized|undoStop|codeblockUri|command|confirmation|elicitation\w*|mcp\w+|questionCarousel|extensions|hook|treeData|multiDiffData|pullRequest|workspaceEdit|warning|info|clearToPreviousToolInvocation|disabledClaudeHooks|autoModeResolution|planReview|systemNotification)$/;

/** They name a file as an edit does. */
const READS = new Set(["read_file", "get_errors"]);

const isEdit = ({ kind }: Fields) =>
  kind === "textEditGroup" || kind === "notebookEditGroup" || kind === "externalEdit";
const textOf = (markdown: unknown) => asText(asFields(markdown).value ?? markdown);
/** The editor corrects the letter case of a path. */
const samePath = (path: string) => resolveIn(undefined, path).toLowerCase();

function proseOf({ kind, value, content, inlineReference, name }: Fields): string | undefined {
  if (kind === undefined) return asText(value) ?? "";
  if (kind === "markdownContent" || kind === "markdownVuln") return textOf(content) ?? "";
  if (kind !== "inlineReference") return undefined;
  const target = asFields(inlineReference);
  return `\`${asText(name ?? target.name) ?? baseName(pathOfUri(target.uri ?? target)) ?? ""}\``;
}

export function reportUnknownParts(parts: Fields[], context: ReaderContext): void {
  for (const part of parts) {
    const kind = asText(part.kind) ?? "";
    const isKnown = proseOf(part) !== undefined || kind === "thinking" || isEdit(part) || DECORATION.test(kind);
    if (!isKnown) context.unknown(`response/${kind}`, "aside");
  }
}

export function writeParts(parts: Fields[], writer: Writer, isFinished: boolean): void {
  const invocations = new Invocations(parts);
  const edits = editsByInvocation(parts);
  const claimed = new Set([...edits.values()].flat());
  let prose = "";
  const endProse = () => {
    // An edit is shown between two fences.
    writer.reply("text", prose.replace(/\n`{3,}\w*\n\n`{3,}\n/g, "\n").trim());
    prose = "";
  };
  for (const part of parts) {
    const text = proseOf(part);
    if (text !== undefined) {
      prose += text;
    } else if (part.kind === "thinking") {
      endProse();
      writer.reply("thinking", [part.value].flat().filter(asText).join(""));
    } else if (isInvocation(part) && !part.subAgentInvocationId) {
      endProse();
      const isWaiting = !isFinished && part.isConfirmed === undefined;
      writeInvocation(part, writer, { edits: edits.get(part) ?? [], below: invocations.below(part), isWaiting });
    } else if (isEdit(part) && !claimed.has(part)) {
      writeEdit(part, writer);
    }
  }
  endProse();
}

/** Each edit follows the call that made it, though other calls of that round may come between. */
function editsByInvocation(parts: Fields[]): Map<Fields, Fields[]> {
  const edits = new Map<Fields, Fields[]>();
  const byFile = new Map<string | undefined, Fields[]>();
  let latest: Fields[] | undefined;
  for (const part of parts) {
    if (isInvocation(part) && !part.subAgentInvocationId && !READS.has(nameOf(part)) && !hostedErrorOf(part)) {
      const list: Fields[] = [];
      edits.set(part, list);
      byFile.set(fileOf(part), list);
      if (writesFiles(nameOf(part))) latest = list;
      else if (isDelegating(nameOf(part))) latest = undefined;
    } else if (isEdit(part)) {
      (byFile.get(pathOfUri(part.uri) ?? "") ?? latest)?.push(part);
    }
  }
  return edits;
}

const fileIn = (message: unknown) => pathOfUri(Object.values(asFields(asFields(message).uris))[0]);
const fileOf = (part: Fields) => fileIn(part.invocationMessage) ?? fileIn(part.pastTenseMessage);

/** A hosted agent's error takes the place of the message that names the file. The other still says that it was done. */
function hostedErrorOf(part: Fields): string | undefined {
  const isReplaced = isHosted(part) && !fileIn(part.invocationMessage) && fileIn(part.pastTenseMessage);
  return isReplaced && !isRefused(part) ? textOf(part.invocationMessage) : undefined;
}

/** Its edits are not with its calls, but among the turn's own parts. */
export function writeSubagent(parts: Fields[], parent: Writer, callId: string): void {
  const writer = parent.below(callId);
  writer.time = parent.time;
  for (const part of parts) writeInvocation(part, writer, {});
}

interface Surroundings {
  /** Missing where it is not known which are this call's. */
  edits?: Fields[];
  below?: Fields[];
  isWaiting?: boolean;
}

function writeInvocation(part: Fields, writer: Writer, { edits, below = [], isWaiting }: Surroundings): void {
  const call = { name: nameOf(part), input: inputOf(part, edits?.[0]) };
  const loggedId = callIdOf(part.toolCallId);
  const delegates = isDelegating(call.name) || below.length > 0 || undefined;
  const id = writer.call(call.name, call.input, { id: loggedId, cwd: terminalFolderOf(part), delegates });
  writeSubagent(below, writer, id);
  if (!isWaiting) writer.result(loggedId, shownOutcomeOf(call, part, edits));
}

function shownOutcomeOf(call: LoggedCall, part: Fields, edits: Fields[] | undefined): Outcome {
  const error = hostedErrorOf(part);
  if (error) return { status: "error", result: error };
  const result = shownResultOf(part);
  const isTold = result !== undefined || isRefused(part) || call.name === "run_in_terminal";
  const outcome: Outcome = isTold ? outcomeOf(call, result ?? "", part) : { status: "ok", result: "" };
  if (edits?.length) outcome.changes = edits.flatMap((edit) => changeOf(edit, call.name));
  else if (edits && writesFiles(call.name)) outcome.changes = [];
  else if (outcome.status === "ok" && writesFiles(call.name))
    outcome.changes = pathsWrittenBy(call).map((path) => ({ path, action: "update" }));
  if (!isTold && !edits?.length) outcome.exitUnknown = true;
  return outcome;
}

/** As much of the arguments as a part shows. */
function inputOf(part: Fields, edit: Fields | undefined): unknown {
  const { kind, input, rawInput, description, prompt, agentName, todoList } = asFields(part.toolSpecificData);
  const whole = parseArguments(rawInput ?? input ?? asFields(part.resultDetails).input);
  if (kind === "terminal") return { command: commandOf(part) };
  if (kind === "subagent") return { description, prompt, agentName };
  if (kind === "todoList") return { todoList };
  if (isFields(whole)) return whole;
  const filePath = pathOfUri(edit?.uri) ?? fileOf(part);
  return filePath ? { filePath } : { description: textOf(part.invocationMessage) };
}

function shownResultOf({ toolSpecificData, resultDetails }: Fields): string | undefined {
  const { terminalCommandOutput, result, output } = asFields(toolSpecificData);
  const listed = asFields(resultDetails).output;
  const texts = asFieldsList(listed).flatMap(({ isText, value }) => (isText && asText(value)) || []);
  const printed = asText(asFields(terminalCommandOutput).text)?.replaceAll("\r\n", "\n");
  return printed ?? asText(result ?? output) ?? (Array.isArray(listed) ? texts.join("\n") : asText(listed));
}

const newTextsOf = ({ edits }: Fields) => asFieldsList(asList(edits).flat()).flatMap(({ text }) => asText(text) ?? []);

/** An edit has ranges and new texts, but not the old ones. So only a new file's text is known. */
function changeOf(edit: Fields, tool: string): FileChange[] {
  const path = pathOfUri(edit.uri);
  const [content, more] = newTextsOf(edit);
  if (!path) return [];
  return [
    tool === "create_file" && content && !more ? { path, action: "create", content } : { path, action: "update" },
  ];
}

function writeEdit(edit: Fields, writer: Writer): void {
  const filePath = pathOfUri(edit.uri);
  if (!filePath) return;
  writer.call("edit_file", { filePath, text: asText(newTextsOf(edit).join("\n")) });
  writer.result(undefined, { status: "ok", result: "" });
}

/** In the mode without tools, the editor applies a reply's code blocks itself. */
export function writeUnclaimedEdits(parts: Fields[], rounds: Fields[], writer: Writer): void {
  const edits = parts.filter(isEdit);
  const calls = edits.length > 0 ? rounds.flatMap(({ toolCalls }) => asFieldsList(toolCalls)) : [];
  const written = calls.flatMap(({ name, arguments: logged }) =>
    pathsWrittenBy({ name: asText(name) ?? "", input: parseArguments(logged) }),
  );
  const subagents = parts.filter((part) => part.subAgentInvocationId && writesFiles(nameOf(part))).map(fileOf);
  const claimed = new Set([...written, ...subagents].map((path) => samePath(path ?? "")));
  for (const edit of edits) if (!claimed.has(samePath(pathOfUri(edit.uri) ?? ""))) writeEdit(edit, writer);
}
