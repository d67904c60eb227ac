import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { environment } from "../../../test/support/cli.js";
import { folderWith } from "../../../test/support/files.js";
import { decide, decideOn } from "./decide.js";
import { listFolder } from "./list-folder.js";
import { createPolicy } from "./policy.js";
import { resolvePath } from "./resolve-path.js";
import { spellOut } from "./shell/spell-out.js";

const commands = (list: string) => list.trim().split(/ ¦ |\n\s*/);
const NAMES = [".env", "a.txt", "src/a.ts", "src/deep/b.ts", "sub/.env", "flags/-r", "spaced/a .env", "starred/.e*"];

function project(rules = {}, names = NAMES) {
  const root = folderWith(Object.fromEntries([...names, "../outside/a"].map((name) => [`app/${name}`, ""])));
  const cwd = join(root, "app");
  symlinkSync("../outside/a", join(cwd, "out.md"));
  symlinkSync("../outside", join(cwd, "out"));
  symlinkSync(".env", join(cwd, "env.link"));
  const policy = createPolicy({ cwd, home: "/home/ann", ...rules });
  const requestOf = (command) => ({ names: ["Bash"], effects: [{ type: "shell", command }], readOnly: false, cwd });
  const verdict = (command, more = {}) =>
    decideOn({ ...requestOf(command), ...more }, policy, { resolvePath, listFolder }).decision;
  return { root, policy, requestOf, verdict };
}
const DENIED = { deny: ["Read(./.env)"] };

describe("$PWD and a loop's variable, without an allow rule", () => {
  test.for(
    commands(`ls "$PWD" ¦ ls $PWD ¦ ls -la "\${PWD}" ¦ echo $PWD ¦ cat $PWD/a.txt ¦ cd src && ls "$PWD" ¦ find "$PWD" -name a
      for f in src/*.ts; do cat "$f"; done ¦ for f in src/*.ts; do wc -l $f; done ¦ for f in *.txt; do wc -l < "$f"; done
      for f in src/*.ts src/*/*.ts; do echo "== $f"; head -1 "$f"; done | sort ¦ for f in a b; do cat src/$f.ts; done
      for f in *.none; do wc -l $f; done ¦ for f in spaced/*; do cat "$f"; done ¦ for f in flags/*; do cat "$f"; done
      for f in a.txt; do sed -n 1p "$f" 2>/dev/null; git log -- "$f" | rg a; done ¦ cd src && for f in *.ts; do cat $f; done
      for d in src/*/; do for f in "$d"*.ts; do cat $f; done; done ¦ for f in "$PWD"/src/*.ts; do cat "$f"; done
      for f in src/*; do if [ -f "$f" ]; then grep -c a "$f" 2>&1; else echo "it's $f"; fi; done`),
  )("%j passes, with or without a denied .env", (command) => {
    expect([project().verdict(command), project(DENIED).verdict(command)]).toEqual(["allow", "allow"]);
  });

  test.for(
    commands(`ls "$PWD/.." ¦ ls "$PWD"x ¦ cat $PWD/out/a ¦ ls "$OLDPWD" ¦ PWD=..; ls "$PWD" ¦ cd ..; ls "$PWD" ¦ cd out && ls "$PWD"
      cd src || ls "$PWD" ¦ builtin cd src; ls "$PWD" ¦ ls "$PWD" > b ¦ ls "$PWD" & ¦ (ls "$PWD") ¦ ls "$PWD" "$a" ¦ ls "\${PWD%/*}"
      ls "$PWD"; make ¦ ls "$PWD" $(pwd) ¦ ls "$PWD" {a,b} ¦ ls "$PWD" "unclosed ¦ "$PWD" ¦ for PWD in ..; do ls "$PWD"; done
      for f in .e*; do cat "$f"; done ¦ for f in .*; do ls "$f"; done ¦ for f in ../*; do echo "$f"; done
      for f in /*; do echo "$f"; done ¦ for f in *.md; do cat "$f"; done ¦ for f in o*/a; do cat "$f"; done
      for f in ~/*; do cat "$f"; done ¦ for f in a; do cat ../$f; done ¦ for f in .; do ls .$f; done ¦ for f in a; do cat ~/$f; done
      for f in a; do f=../a; cat "$f"; done ¦ for f in a; do read f; cat "$f"; done ¦ for f in a; do printf -v f ..; ls $f; done
      for f in a; do for f in src; do ls; done; cat "$f"; done ¦ for f in a; do ls; done; cat "$f" ¦ for f; do cat "$f"; done
      for f in a; do echo $((f = 1)); cat $f; done ¦ for f in a; do ls {f}>/dev/null; cat $f; done ¦ for _ in a; do cat $_; done
      for f in src; do cd "$f"; done ¦ for f in $(ls); do cat "$f"; done ¦ for PATH in a; do ls "$PATH"; done
      for f in a; do rm "$f"; done ¦ for f in a; do echo a > "$f"; done ¦ for f in a; do sed -i s/a/b/ "$f"; done
      for f in a; do sort -o "$f" a.txt; done ¦ for f in ls; do $f; done ¦ for f in delete; do find . -$f; done
      cd flags && for f in *; do grep a "$f"; done ¦ for f in -r; do grep a $f; done ¦ for f in ""; do ls "$f"/; done
      for f in spaced/*; do cat $f; done ¦ for f in 'starred/.e*'; do cat $f; done ¦ for f in ou*x; do cat $f.md; done
      for f in u; do cat o[$f]t.md; done ¦ for f in ou?.md; do cat "$f"; done ¦ for f in a; do cat <<< $f; done`),
  )("%j asks, even where edits pass", (command) => {
    expect([project().verdict(command), project({ mode: "acceptEdits" }).verdict(command)]).toEqual(["ask", "ask"]);
  });

  test.for(
    commands(`cat $PWD/.env ¦ grep -r a "$PWD" ¦ for f in a.txt .env; do cat $f; done ¦ for f in *.link; do cat $f; done
      for f in env; do cat .$f; done ¦ for d in s*b; do cat $d/.env; done ¦ for d in sub; do grep -r a $d; done`),
  )("%j passes only where .env is not restricted", (command) => {
    const verdicts = [{}, DENIED, { ask: ["Read(./.env)"] }].map((rules) => project(rules).verdict(command));
    expect(verdicts).toEqual(["allow", "ask", "ask"]);
  });

  test("rules on commands hold, as written and as filled in", () => {
    const loop = "for f in a.txt; do cat $f; done";
    const verdicts = ["Bash(cat $f)", "Bash(cat a.txt)", "Bash(rm *)"].map((rule) =>
      project({ deny: [rule] }).verdict(loop),
    );
    expect(verdicts).toEqual(["deny", "ask", "allow"]);
    expect(project().verdict(loop, { hook: { decision: "ask" } })).toBe("ask");
  });

  test("allow rules do not widen it", () => {
    const { verdict } = project({ allow: ["Bash(touch *)", "Read(//**)"] });
    expect(["for f in a; do touch $f; done", "for f in ../a; do cat $f; done"].map((each) => verdict(each))).toEqual([
      "ask",
      "ask",
    ]);
  });

  test("the shell's folder must be a working folder", () => {
    const { root, verdict } = project();
    expect(verdict('ls "$PWD"', { cwd: join(root, "outside") })).toBe("ask");
  });

  test("without a look at the disk, a glob might find anything", () => {
    const { policy, requestOf } = project();
    const verdicts = ["a.txt", "*.txt"].map(
      (word) => decide(requestOf(`for f in ${word}; do cat "$f"; done`), policy, resolvePath).decision,
    );
    expect(verdicts).toEqual(["allow", "ask"]);
  });

  test("a loop whose searches together look through too many files asks", () => {
    const { policy, requestOf } = project(DENIED);
    const many = Array.from({ length: 10_000 }, (_, n) => ({ name: `${n}`, type: "file" }));
    const verdicts = ["a b", "a b c d e f"].map((words) => {
      const request = requestOf(`for f in ${words}; do grep -r $f src; done`);
      return decideOn(request, policy, { resolvePath, listFolder: () => many }).decision;
    });
    expect(verdicts).toEqual(["allow", "ask"]);
  });

  test("loops with too many rounds ask", () => {
    const loops = [..."abcdefgh"].map((name) => `for ${name} in 1 2 3 4 5 6 7 8 9; do `).join("");
    expect(project().verdict(`${loops}echo $a${"; done".repeat(8)}`)).toBe("ask");
  });
});

test("Bash gives its commands no arguments but those that are spelled out", () => {
  const { policy } = project({}, [...NAMES, "odd/it's", "odd/é", "odd/$a", "odd/a;b", "odd/~", "odd/{a,b}", "odd/.h"]);
  const shown = (script) =>
    execFileSync("bash", ["-c", `ls() { :; }; show() { printf '<%s>' "$@"; echo; }\n${script}`], {
      cwd: policy.cwd,
      env: environment(),
      encoding: "utf8",
    }).split("\n");
  for (const list of ["odd/*", "s*/*.ts", "s*/", "*/deep/b.ts", "*.none", "a 'b'", '"$PWD"/src/*', "src//*"]) {
    for (const words of ["$f", '"$f"', `"a \\"$f\\" \${f}b"`, `'$f'"$f"'' "$PWD"/"$f"`]) {
      const script = `for f in ${list}; do show ${words}; done`;
      const spelled = spellOut(script, policy.cwd, policy.home, listFolder) ?? [];
      expect(shown(spelled.join("\n")), script).toEqual(expect.arrayContaining(shown(script)));
    }
  }
});
