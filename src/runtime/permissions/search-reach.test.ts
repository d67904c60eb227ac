import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../../test/support/files.js";
import { decide, decideOn } from "./decide.js";
import { listFolder } from "./list-folder.js";
import { createPolicy } from "./policy.js";
import { resolvePath } from "./resolve-path.js";

const commands = (list: string) => list.trim().split(/ ¦ |\n\s*/);
const NAMES = [".env", "src/a.ts", "src/deep/b.ts", "sub/deep/.env", "odd.ts/.env", "venv/.env/a.py", "linked/a.ts"];

function project() {
  const cwd = folderWith(Object.fromEntries(NAMES.map((name) => [name, ""])));
  symlinkSync("../sub", join(cwd, "linked/away"));
  const policy = createPolicy({ cwd, home: "/home/ann", allow: ["Bash"], deny: ["Read(./.env)"] });
  const requestOf = (command) => ({ names: ["Bash"], effects: [{ type: "shell", command }], readOnly: false, cwd });
  return { policy, requestOf };
}

describe("where all of Bash is allowed and .env is denied", () => {
  const verdict = (command) => {
    const { policy, requestOf } = project();
    return decideOn(requestOf(command), policy, { resolvePath, listFolder }).decision;
  };

  test.for(
    commands(`rg foo src/a.ts ¦ rg foo src ¦ grep -rn foo src src/a.ts ¦ grep -r foo src/*.ts ¦ cd src && rg foo ¦ rg foo gone
      grep -r --include='*.ts' foo . ¦ rg -g '*.ts' -g '*.md' foo ¦ make && rg foo src/a.ts ¦ git log | rg foo
      git log | timeout 5 rg -e foo | wc -l ¦ ls "$PWD" ¦ cat "$PWD"/src/a.ts ¦ for f in src/*.ts; do cat "$f"; done
      for d in src sub; do wc -l "$d/a.ts"; done ¦ for f in a b; do for g in c; do cat "$f" "$g"; done; done`),
  )("%j cannot reach it, and passes", (command) => expect(verdict(command)).toBe("allow"));

  test.for(
    commands(`rg foo ¦ rg foo sub ¦ rg foo src sub ¦ rg foo odd.ts ¦ grep -r foo s* ¦ grep -r foo linked ¦ cd src; rg foo
      grep -r --include='*.py' foo . ¦ grep -r --include='*env' foo . ¦ grep -r --include='*.ts' --exclude=a foo .
      grep -r --include='*.ts' --include='.e*' foo . ¦ rg -g '*.ts' -g '*' foo ¦ rg -g '!*.ts' foo ¦ rg -g '*.ts' foo sub/deep/.e*
      make && rg foo src ¦ make && rg foo gone ¦ mv sub b.ts; rg foo b.ts ¦ rm src/a.ts; mv sub src/a.ts; rg foo src/a.ts
      grep -R foo src ¦ git grep foo -- src ¦ cp -r src lib ¦ rg foo | cat ¦ ls | rg foo . ¦ ls | rg -f - ¦ ls | grep -r foo
      ls | rg foo < /dev/null ¦ ls | rg foo <&- ¦ ls | xargs rg foo ¦ ls | rg $a ¦ ls | rg -e foo sub ¦ ls; rg foo
      cat "$PWD/.env" ¦ cd sub/deep && cat "$PWD/.env" ¦ cat $PWD/.e* ¦ cat "$PWD$a" ¦ cat "$PWDa" ¦ grep -r "$PWD/src"
      PWD=sub; cat "$PWD/a" ¦ for f in a .env; do cat "$f"; done ¦ for f in .e*; do cat "$f"; done ¦ for f; do cat "$f"; done
      for f in a; do f=.env; cat "$f"; done ¦ for f in a; do cat "$f"; read f; done ¦ for f in a; do ls; done; cat "$f"
      for f in a; do for f in .env; do ls; done; cat "$f"; done ¦ for f in 'a .env'; do cat $f; done
      for f in a; do . ./set.sh; cat "$f"; done ¦ g() { f=.env; }; for f in a; do g; cat "$f"; done
      for _ in a; do echo .env; cat "$_"; done ¦ for f in -r; do grep "$f" foo; done ¦ for f in src; do grep -r "$f"; done
      for f in $(ls -a); do cat "$f"; done ¦ for f in a; do bash -c 'cat "$f"'; done ¦ for d in sub; do rg foo "$d"; done`),
  )("%j might reach it, and does not pass", (command) => expect(verdict(command)).not.toBe("allow"));

  test("without a look at the disk, any name might be a folder that holds it", () => {
    const { policy, requestOf } = project();
    expect(decide(requestOf("rg foo src/a.ts"), policy, resolvePath).decision).toBe("ask");
  });

  test("a folder that cannot be listed, or is too large, might hold it", () => {
    const { policy, requestOf } = project();
    const many = Array.from({ length: 20_001 }, (_, n) => ({ name: `${n}`, type: "file" }));
    const verdicts = [undefined, many, many.slice(1)].map(
      (entries) => decideOn(requestOf("rg foo src"), policy, { resolvePath, listFolder: () => entries }).decision,
    );
    expect(verdicts).toEqual(["ask", "ask", "allow"]);
  });
});
