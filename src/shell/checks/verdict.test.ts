import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { inProject } from "../../../test/support/files.js";
import { commandsOf } from "../commands.js";
import { mayRunChecks } from "./inert.js";
import { linesOf } from "./signs.js";
import { checksIn } from "./verdict.js";

function judged(script, output, exitCode = 0) {
  const runs = checksIn(commandsOf(script, "/app"), { exitCode, lines: linesOf(output) });
  if (runs.length > 0) expect(mayRunChecks(script), script).toBe(true);
  return runs;
}

describe("what real programs printed", () => {
  const samples = Object.entries(JSON.parse(readFileSync(inProject("test/samples/checks.json"), "utf8")));
  const through = (filter, input) => spawnSync("sh", ["-c", filter], { input, encoding: "utf8" });

  describe.for(samples)("%s", ([command, runs]) => {
    test.for(["", "tail -40", "head -200"])("is judged and named through: %s", (filter) => {
      for (const { output, exitCode, names } of runs) {
        const [run] = filter
          ? judged(`${command} 2>&1 | ${filter}`, through(filter, output).stdout)
          : judged(command, output, exitCode);
        expect(run.outcome, output).toBe(names ? "failed" : "passed");
        if (names) expect(run.lines.join("\n"), output).toContain(names);
        expect(run.lines.join()).not.toContain("as this test expects");
      }
    });

    test("is never misjudged through a filter that leaves less", () => {
      for (const filter of [
        "tail -1",
        "tail -3",
        "tail -8",
        "head -3",
        "head -12",
        "grep -i fail",
        "grep -i error",
        "grep -E 'ok|pass'",
      ])
        for (const { output, names } of runs) {
          const { stdout, status } = through(filter, output);
          const [run] = judged(`${command} 2>&1 | ${filter}`, stdout, status);
          expect.soft(run.outcome, `${filter}: ${stdout}`).not.toBe(names ? "passed" : "failed");
        }
    });

    test("fails in a script of any name that hides the exit code", () => {
      for (const { output, names } of runs)
        expect(
          judged("./go-ahead", output).some(({ outcome }) => outcome === "failed"),
          output,
        ).toBe(Boolean(names));
    });
  });
});

test.for([
  ["go test ./...", "boom", 1, "failed"],
  ["timeout 60 bash -c 'go test ./...'", "boom", 1, "failed"],
  ["docker compose exec -T app uv run --with x pytest", "boom", 1, "failed"],
  ["set -o pipefail; go test ./... | tail", "boom", 1, "failed"],
  ["set -e\nnpm test\necho done", "boom", 1, "failed"],
  ["go test ./... || true", "--- FAIL: TestA", 0, "failed"],
  ["go test ./... | grep FAIL", "FAIL", 0, "failed"],
  ["go test ./... | grep FAIL", "", 1, "unknown"],
  ["go test ./... | grep -v ^ok", "", 0, "passed"],
  ["go test ./... | head -2", "ok a\nok b", 0, "unknown"],
  ["go test ./... && grep x y", "", 1, "unknown"],
  ["go test ./...", "Segmentation fault", 139, "failed"],
  ["go test ./...", "Killed", 137, "unknown"],
  ["timeout 9 go test ./...", "--- FAIL: TestA", 124, "failed"],
  ["go test ./...", "go: command not found", 127, "unknown"],
  ["cd gone && go test ./...", "bash: cd: gone: No such file or directory", 1, "unknown"],
  ["bun run lint", 'error: Script not found "lint"', 1, "unknown"],
  ["pytest a.py", "no tests ran in 0.01s", 5, "unknown"],
  ["jest | tail", "FAIL what it tests\nTests: 3 passed, 3 total", 0, "passed"],
  ["npm test | tail", "error: as the test expects\n2 passing (4ms)", 0, "passed"],
  ["./test.sh", "2 failed, 3 passed", 0, "failed"],
  ['npm test >log; echo "exit: $?"', "exit: 1", 0, "failed"],
  ['npm test | tail; echo "exit: $?"', "exit: 0", 0, "unknown"],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the shell's
  ['npm test | tail; echo "${PIPESTATUS[0]}"', "2", 0, "failed"],
  ["eslint . >/dev/null && echo fine || echo bad", "fine", 0, "passed"],
  ["eslint . >/dev/null && echo fine || echo bad", "bad", 0, "failed"],
  ["tsc; echo done", "done", 0, "passed"],
  ["tsc >/dev/null; echo done", "done", 0, "unknown"],
  ["go vet ./... 2>/dev/null | head", "", 0, "unknown"],
  ["tsc >/dev/null", "", 0, "passed"],
  ["{ tsc; echo done; } >log", "", 0, "unknown"],
  ["bash -c 'tsc; echo done' >log", "", 0, "unknown"],
  ["(eslint . | head) &>/dev/null", "", 0, "unknown"],
  ["tsc | tee log >/dev/null", "", 0, "unknown"],
  ["tsc & echo started", "started", 0, "unknown"],
  ["go test ./... 2>/dev/null | cat", "ok a\n? b [no test files]", 0, "passed"],
  ["gofmt -l .", "a.go", 0, "failed"],
  ["go build ./... && go test ./...", "--- FAIL: TestA", 1, "passed failed"],
  ["go build ./... && go test ./...", "a.go:1:2: undefined: b", 1, "failed unknown"],
  ["tsc && eslint .", "boom", 1, "failed"],
  ["go test ./... | tail && golangci-lint run | tail -2", "ok a\n1 issues:\n* errcheck: 1", 0, "passed failed"],
  ["go test ./a 2>&1 | tail; echo ---; go test ./b 2>&1 | tail", "FAIL\n---\nok b", 0, "failed passed"],
  ["turbo test | tail", "web:test: FAIL a.test.ts", 0, "failed"],
  ["grep -r 'go test ./...' .", "--- FAIL: TestA", 0, ""],
  ["cmd /c npm test", "", 1, "failed"],
  ["cat log | tail", "--- FAIL: TestA", 0, ""],
  ["gh run view --log-failed", "--- FAIL: TestA", 0, ""],
  ["go run .", "a.go:1:2: undefined: b", 1, ""],
  ["./deploy.sh", "error: no route\nOK", 1, ""],
  ["npm run dev", 'error: script "dev" exited with code 1', 1, ""],
  ["npm ci", "", 0, ""],
  ["make clean", "", 0, ""],
  ["jest --help", "", 0, ""],
])("%s with %j and exit code %i: %s", ([script, output, exitCode, outcomes]) => {
  expect(
    judged(script, output, exitCode)
      .map(({ outcome }) => outcome)
      .join(" "),
  ).toBe(outcomes);
});

test.for([
  ["pytest --cov", "FAIL Required test coverage of 90% not reached.\n3 passed in 0.1s", "coverage"],
  ["jest", 'Jest: "global" coverage threshold for lines (90%) not met: 50%\nTests: 3 passed, 3 total', "coverage"],
  ["vitest run", "Tests  3 passed (3)\nERROR: Coverage for lines (50%) does not meet global threshold", "Coverage"],
  ["phpunit", "1) ATest::testAdds\nError: undefined\nERRORS!\nTests: 3, Assertions: 2, Errors: 1.", "testAdds"],
  ["swift test", "Executed 2 tests, with 0 failures\n✘ Test adds() failed after 0.1 seconds with 1 issue.", "adds"],
  ["flutter test", "00:02 +2 -1: adds [E]\n00:02 +2 -1: Some tests failed.", "adds"],
  ["deno test", "adds ... FAILED (2ms)\nFAILED | 2 passed | 1 failed (5ms)", "adds"],
  ["sbt test", "[info] - adds *** FAILED ***\n[info] *** 1 TEST FAILED ***", "adds"],
  ["bazel test //...", "//a:adds   FAILED in 0.3s", "adds"],
  ["rails test", "Failure:\nATest#test_adds [test/a_test.rb:5]:\n3 runs, 3 assertions, 1 failures, 0 errors", "adds"],
])("%s has failed behind a pipe", ([command, output, name]) => {
  expect(judged(`${command} | tail`, output)).toMatchObject([
    { outcome: "failed", lines: expect.arrayContaining([expect.stringContaining(name)]) },
  ]);
});

test("a run on stashed or other code says so", () => {
  const runs = judged("git stash && npm test; git stash pop; npm test", "", 0);
  expect(runs.map(({ isOfOtherCode }) => isOfOtherCode)).toEqual([true, undefined]);
});

test("any script and output are judged, and the lines are the output's", () => {
  const pieces = (...all) => fc.array(fc.constantFrom(...all), { maxLength: 12 });
  const scripts = pieces(
    "go test",
    "tsc",
    "./x",
    "echo $?",
    "echo a",
    "&&",
    "||",
    "|",
    ";",
    "(",
    ")",
    "tail",
    "gofmt -l",
    "'",
  );
  const outputs = pieces("FAIL", "--- FAIL: A", "ok a", "a", "1", "a.go", "error TS1: b", "0 fail", "make: *** x");
  fc.assert(
    fc.property(scripts, outputs, fc.constantFrom(0, 1, 127), (script, output, exitCode) => {
      for (const { outcome, lines } of judged(script.join(" "), output.join("\n"), exitCode))
        expect(outcome === "failed" ? output : []).toEqual(expect.arrayContaining(lines));
    }),
  );
});
