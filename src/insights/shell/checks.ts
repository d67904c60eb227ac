import type { CheckKind } from "../report.js";
import type { SimpleCommand } from "./commands.js";

/** A build, test or lint command. */
export interface Check {
  kind: CheckKind;
  command: string;
  /** The program and its verb: `go test`. */
  tool: string;
  /** The same for runs that check the same thing. */
  key: string;
  run: SimpleCommand;
}

const RUNNER =
  "(?:npm|pnpm|yarn|bun|deno|make|just|task|mise|turbo|nx|rake|composer)(?: (?:-C|-w|--prefix|--filter|--dir|--cwd) \\S+| -\\S+)*(?: run| task)?";
const JVM = "(?:mvnw?|gradlew?|sbt|bazel)(?: \\S+)*?";

const TOOLS: [CheckKind, string][] = [
  [
    "test",
    `pytest|unittest|tox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats|node --test|npm t|cargo nextest|Invoke-Pester|
    (?:go|cargo|dotnet|mix|swift|zig|dart|flutter|playwright|rails) test|${RUNNER} (?:test|e2e)(?:[:_-]\\S+)?|${JVM} \\S*(?:test|verify)`,
  ],
  [
    "lint",
    `eslint|oxlint|stylelint|flake8|pylint|mypy|pyright|rubocop|shellcheck|staticcheck|phpstan|markdownlint(?:-cli2?)?|ruff check|
    biome (?:check|lint|ci)|golangci-lint run|go vet|cargo clippy|mix credo|next lint|(?:prettier|black|cargo fmt|mix format) --check\\S*|
    ${RUNNER} (?:lint|check|type-?check)(?:[:_-]\\S+)?`,
  ],
  [
    "build",
    `tsc|vue-tsc|tsgo|webpack|ninja|xcodebuild|javac|cmake --build|cargo check|mix compile|make(?: all| -j\\d*)*$|
    (?:go|cargo|dotnet|swift|zig|vite|next|astro|docker) build|${RUNNER} (?:build|compile)(?:[:_-]\\S+)?|${JVM} (?:build|compile|package|assemble)`,
  ],
];
const PATTERNS = TOOLS.map(([kind, tools]) => [kind, new RegExp(`^(?:${tools.replace(/\n */g, "")})(?= |$)`)] as const);

/** Spares most scripts the parser. */
export const MAY_CHECK =
  /(?:\s|--)(?:(?:test|lint|build|(?:type-?)?check)(?:[:_-]\S+)?|compile)(?![\w./])|(?:py|vi|unit|c|nex)test\b|(?:es|ox|style|py|markdown|ci-)lint|(?:shell|static)check|\b(xcodebuild|tsc|tsgo|vet|clippy|make|tox|jest|mocha|ava|rspec|phpunit|pest|bats|e2e|npm t|flake8|mypy|pyright|rubocop|phpstan|biome|credo|webpack|ninja|javac|mvnw?|gradlew?|sbt|Pester)\b/;
const CHECKS_NOTHING = / (--(help|version|init|watch|list\S*|collect-only|showConfig|dry-run)|-h|-list)(?= |$)/;
/** These change what is printed, not what is checked. */
const COSMETIC = /^(-v+|-q|-s|--verbose|--quiet|--silent|--(no-)?colou?r\S*|--reporter=\S+|--tb=\S+|-count=1|--)$/;

export function checkOf(run: SimpleCommand): Check | undefined {
  const command = [...run.settings, ...run.words].join(" ");
  const line = run.words.join(" ");
  for (const [kind, pattern] of PATTERNS) {
    const tool = pattern.exec(line)?.[0].replace(" run ", " ");
    if (!tool || CHECKS_NOTHING.test(line)) continue;
    const essence = [...run.settings, ...run.words.filter((word) => !COSMETIC.test(word))].join(" ");
    return { kind, command, tool, key: `${run.cwd}\n${essence.replace(" run ", " ")}`, run };
  }
  return undefined;
}
