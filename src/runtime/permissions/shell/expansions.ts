import {
  type ArithmeticExpression,
  type Assignment,
  forEachChild,
  type ParameterExpansionPart,
  type ParsedScript,
  type SyntaxNode,
} from "unbash";
import { addStep, addUnknown, type Scope } from "./scope.js";
import { isHarmlessVariable, steersShell } from "./variables.js";
import { PLAIN_WORD } from "./words.js";

export type VisitScript = (script: ParsedScript, scope: Scope, subject: string) => void;

const SUBSTITUTION = /\$\(|`/;
const NUMBER = /^(?:-?\d[\w#]*|\$\{#\w+(?:\[[@*]\])?\}|\{\d+\.\.\d+\}|\$\?|\$\(seq[ \d]+\))$/;
const ONE_CALCULATION = /^\$\(\((?:[^()]|\([^()]*\))*\)\)$/;
const ARITHMETIC_TESTS = /^-(?:eq|ne|lt|le|gt|ge)$/;

export const isNumber = (text: string): boolean => NUMBER.test(text) || ONE_CALCULATION.test(text);

/** Finds what runs, or is set, while the shell expands a word, an assignment or an expression. */
export function scanExpansions(node: SyntaxNode, scope: Scope, visit: VisitScript): void {
  switch (node.type) {
    case "CommandExpansion":
    case "ProcessSubstitution":
    case "ArithmeticCommandExpansion":
      if (node.script) visit(node.script, scope, node.text);
      if (!node.script || node.text.startsWith("${"))
        addUnknown(scope, node.text, "this substitution is not understood");
      return;
    case "Word":
    case "Literal":
      // Most words are plain, and taking one apart is the dearest step.
      if (PLAIN_WORD.test(node.text)) return;
      // A net under the parser: text that it took as plain must hold no substitution.
      if (!("parts" in node && node.parts) && SUBSTITUTION.test(node.text.replace(/\\./gs, ""))) {
        addUnknown(scope, node.text, "this substitution is not understood");
      }
      break;
    case "ExtendedGlob":
      addUnknown(scope, node.text, "its meaning depends on the shell's options");
      break;
    case "ParameterExpansion":
      scanParameter(node, scope);
      break;
    case "Assignment":
      scanSubscripts(node, scope);
      break;
    case "ArithmeticExpansion":
      scanArithmetic(node.text.replace(/^\$\(\(|^\$\[|\]$/g, ""), scope, node.text);
      break;
    case "TestBinary":
      if (!ARITHMETIC_TESTS.test(node.operator)) break;
      for (const { text } of [node.left, node.right]) scanArithmetic(text, scope, text);
      break;
    case "TestUnary":
      if (/^-[vR]$/.test(node.operator) && !/^\w+$/.test(node.operand.text)) {
        addUnknown(scope, node.operand.text, "the shell evaluates this name");
      }
      break;
  }
  forEachChild(node, (child) => scanExpansions(child, scope, visit));
}

export function noteAssignment(scope: Scope, name: string, subject: string, isNumeric: boolean): void {
  scope.variables.assign(name, isNumeric);
  if (!isHarmlessVariable(name)) addStep(scope, subject, `${name} may change what later commands do`);
  if (steersShell(name)) addUnknown(scope, subject, "it changes how the shell reads commands", true);
}

export function scanArithmetic(expression: string, scope: Scope, subject: string): void {
  const plain = expression
    .replace(/(?<![\w}])\$(?:\{#\w+(?:\[[@*]\])?\}|[?#]|\{PIPESTATUS\[\d\]\})/g, "0")
    .replace(/(?<![\w}])\$(?:([a-z_]\w*)|\{([a-z_]\w*)\})(?![\w$"])/gi, " $1$2 ")
    .replace(/^"([^"]*)"$/, (_, inner: string) => inner.replace(/^\$([a-z_]\w*)$/i, "$1"));
  if (/[$`'"[\\]/.test(plain)) {
    addUnknown(scope, subject, "arithmetic on computed text can run commands");
    return;
  }
  for (const [, name = "", assigns] of plain.matchAll(/(?<![\w#])([a-z_]\w*)\s*(=(?!=))?/gi)) {
    if (assigns) noteAssignment(scope, name, subject, true);
    else scope.variables.use(name, subject);
  }
}

function scanParameter(node: ParameterExpansionPart, scope: Scope): void {
  const { operation, index, text } = node;
  const listsAll = index?.text === "@" || index?.text === "*";
  if (index && !listsAll) scanArithmetic(index.text, scope, text);
  if (operation?.type === "Slice") {
    for (const bound of [operation.offset, operation.length]) if (bound) scanArithmetic(bound.text, scope, text);
  }
  if (operation?.type === "Default" && operation.operator.endsWith("=")) {
    noteAssignment(scope, node.parameter, text, false);
  }
  const isIndirect = node.prefix === "!" && !listsAll;
  // Inside double quotes, single quotes here do not stop a substitution.
  const hasQuotedCode = text.includes("'") && SUBSTITUTION.test(text);
  if (isIndirect || hasQuotedCode || operation?.type === "Transform" || operation?.type === "Unknown") {
    addUnknown(scope, text, "this expansion can run commands");
  }
}

function scanSubscripts({ index, value, text }: Assignment, scope: Scope): void {
  if (index) scanArithmetic(index.text, scope, text);
  if (value.type !== "ArrayValue") return;
  for (const element of value.elements) {
    const subscript = /^\[(.*)\]\+?=/s.exec(element.text)?.[1];
    if (subscript) scanArithmetic(subscript, scope, text);
  }
}

export function arithmeticText(node: ArithmeticExpression | undefined): string {
  switch (node?.type) {
    case undefined:
      return "";
    case "ArithmeticWord":
      return node.value;
    case "ArithmeticCommandExpansion":
      return node.text;
    case "ArithmeticGroup":
      return `(${arithmeticText(node.expression)})`;
    case "ArithmeticUnary":
      return node.operator + arithmeticText(node.operand);
    case "ArithmeticBinary":
      return `${arithmeticText(node.left)} ${node.operator} ${arithmeticText(node.right)}`;
    case "ArithmeticTernary":
      return `${arithmeticText(node.test)} ? ${arithmeticText(node.consequent)} : ${arithmeticText(node.alternate)}`;
  }
}
