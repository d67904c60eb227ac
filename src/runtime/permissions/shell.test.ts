import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../../test/support/files.js";
import { runs } from "../../../test/support/fuzz.js";
import { needProgram } from "../../../test/support/needs.js";
import { decide } from "./decide.js";
import { createPolicy, type Policy, withAllowRules } from "./policy.js";
import { isReadOnlyCommand } from "./shell/read-only.js";

const cwd = "/home/ann/app";
const policyOf = (options = {}) => createPolicy({ cwd, home: "/home/ann", ...options });
/** In this made-up project, `out` is a link to `/etc`. */
const judge = (command: string, policy: Policy) =>
  decide({ names: ["Bash"], effects: [{ type: "shell", command }], readOnly: false, cwd }, policy, (path) =>
    resolve(path.replace(`${cwd}/out`, "/etc")),
  );

/** Commands are separated by ` ¦ ` or a new line; `⏎` is a new line within one. */
const commands = (list: string) =>
  list
    .trim()
    .split(/ ¦ |\n\s*/)
    .map((command) => command.replaceAll("⏎", "\n").replaceAll("´", "`").replaceAll("§", "$"));

function decides(options: object, expected: Record<string, string>) {
  const policy = policyOf(options);
  for (const [decision, list] of Object.entries(expected)) {
    test.for(commands(list))(`${decision}: %j`, (command) => expect(judge(command, policy).decision).toBe(decision));
  }
}

describe("without rules", () => {
  decides(
    {},
    {
      allow: `ls -la ¦ git status && git diff --stat HEAD~1 | head -20 ¦ cat a 2>&1 >/dev/null ¦ wc -l src/*.ts
        grep -rn '/etc/x' src --include=*.ts ¦ cd src && cat a ¦ sed -n '1,5p;7p' a ¦ cat a | sed 's/a/b/g'
        find . -name '*.ts' -not -path './x/*' ¦ echo "at $(git rev-parse HEAD)" ¦ git branch -a ¦ timeout 5 ls
        LANG=C sort a ¦ cat <<'E'⏎$(rm x)⏎E ¦ # nothing ¦ [ -f a ] && echo "$HOME" ¦ cat ~/app/a ¦ ls "$PWD/src"
        cd /home/ann/app && git branch --list 'a*' ¦ jq -r .env a.json ¦ node --version ¦ fmt -w 60 a`,
      ask: `git branch -D a ¦ git branch a ¦ git diff --output=a ¦ git -c core.pager=x log ¦ git tag v1 ¦ git stash
        git shortlog -n --output=a ¦ git config a.b c ¦ git remote add a b ¦ git reflog expire ¦ git diff --outp=a
        find . -delete ¦ find . -fprint a ¦ find . -name *.ts ¦ find -L . ¦ sort -o a b ¦ sort -uoa b ¦ sort * ¦ uniq a b
        sed -i s/a/b/ a ¦ sed 'w a' b ¦ sed 's/a/b/e' a ¦ sed -n 'r /etc/passwd' a ¦ sed 's/[/]/p;s/e/g' a ¦ rg --pre x a
        rg a * ¦ tree -o a ¦ tree -Lo 1 a ¦ xxd a b ¦ date 0101 ¦ printf -v PATH x ¦ env ¦ jq -n env ¦ grep -R a .
        cat /etc/passwd ¦ cat ../a ¦ cat ~/a ¦ cat ~bob/a ¦ cat $HOME/a ¦ cat $f ¦ cat out/a ¦ cat out/* ¦ cat */../../a
        cat {a,/etc/passwd} ¦ cat < /etc/passwd ¦ grep -f /etc/passwd a ¦ grep -e a /etc/passwd ¦ grep "$p" a ¦ ls .*
        cd .. && ls ¦ cd ¦ cd - ¦ cd src; cat ../a ¦ cd src || cat ../a ¦ ! cd src && cat ../a ¦ cd src && git status
        git -C src status ¦ git diff /etc/a /etc/b ¦ echo a > b ¦ echo a >& b ¦ cat <> a ¦ ls | xargs cat ¦ ./ls ¦ /bin/ls
        PATH=. ls ¦ PATH=.; ls ¦ for PATH in .; do ls; done ¦ ((PATH=1)); ls ¦ read PATH ¦ export PATH=. ¦ : §{PATH:=.}
        eval ls ¦ $a ¦ l? ¦ echo "a ¦ echo $(if) ¦ ls() { ls; } ¦ coproc ls ¦ sh -c "$a" ¦ echo ls | sh ¦ bash <<< ls
        node -v a ¦ node -e 0 ¦ ./node -v ¦ python3 -v ¦ fmt ../a ¦ ls "$PWD/.." ¦ PWD=/; ls "$PWD/a"
        sh -c 'echo &>/dev/null rm a' ¦ echo $((a)) ¦ echo §{!a} ¦ echo §{a@P} ¦ [ -v 'a[1]' ] ¦ [[ -f /etc/passwd ]]`,
    },
  );
  // These only read, and so run together with other reads. Claude Code asks about them.
  test.for(
    commands(`cd src && cat ../a ¦ sed -n '1,5p;/a[bc]/,$p' a ¦ sed 's|/a|/b|g' a ¦ echo "$(git rev-parse HEAD)"
      diff <(sort a) <(sort b) ¦ nice -n 3 ls ¦ bash -c 'ls | wc -l' ¦ cat src/{a,b}.ts ¦ git -C /home/ann/app log -3
      for i in 1 2; do echo $((i + 1)); done ¦ while IFS= read -r line; do echo "$line"; done < a ¦ (cd src); git status
      command -v node ¦ rg -n foo src/*.ts ¦ for ((i=0; i<3; i++)); do echo; done`),
  )("%j only reads, and asks", (command) => {
    expect([isReadOnlyCommand(command), judge(command, policyOf()).decision]).toEqual([true, "ask"]);
    expect(judge(command, policyOf({ allow: ["Bash"] })).decision).toBe("allow");
  });
  test("an overlong command asks", () => {
    expect(judge(`echo ${"a".repeat(10_000)}`, policyOf()).decision).toBe("ask");
  });
});

describe("with allow rules", () => {
  const allow = ["npm test:*", "make", "git * main", "rm *", "find *", "watch *", "echo *", "timeout *", "A=1 go vet"];
  decides(
    { allow: [...allow, "find . -name a -delete", "tee *"].map((rule) => `Bash(${rule})`).concat("Edit(logs/**)") },
    {
      allow: `npm test ¦ npm  test -- a ¦ make ¦ git push origin main ¦ NODE_ENV=test timeout -k 1 5 npm test
        time nohup make ¦ ls | xargs npm test ¦ A=1 go vet ¦ make > logs/a 2>&1 ¦ find . -name a -delete ¦ rm -rf build`,
      ask: `npm tests ¦ "make" ¦ make all ¦ ls | xargs make ¦ npm test && curl a ¦ npm test $(curl a) ¦ npm test & curl a ¦ npx make
        NODE_OPTIONS=a npm test ¦ timeout 5 curl a ¦ xargs -n1 npm test ¦ watch ls ¦ find . -exec ls {} + ¦ find . -delete
        make > a ¦ make > ~/app/logs/a ¦ make > logs/* ¦ make > $a ¦ rm .git/config ¦ rm -rf .g* ¦ tee ~/.bashrc ¦ rm $a`,
    },
  );
});

describe("in acceptEdits mode", () => {
  decides(
    { mode: "acceptEdits" },
    {
      allow: `mkdir -p a/b ¦ touch a ¦ rm -rf build ¦ cp a b/ ¦ sed -i 's/a/b/' a ¦ echo a >> b ¦ rmdir a`,
      ask: `rm ../a ¦ cp a out/b ¦ cp /etc/passwd a ¦ cp -t /tmp a ¦ mv a .git/hooks/ ¦ cp a/.mcp.json . ¦ cp -r a/. .
        rm -rf . ¦ rm -rf * ¦ cp -s a b ¦ mv a b && cat b/link ¦ sed -i 'w /tmp/a' b ¦ sed -i'../*' 1d a ¦ chmod +x a
        echo a > .claude/settings.json ¦ touch .GIT/a ¦ cd .git && touch a
        mkdir -p a/{b,c} ¦ mv a b ¦ cp -r a b/ ¦ rm *.o ¦ sed -i '' 1d a`,
    },
  );
});

describe("in plan mode", () => {
  decides(
    { mode: "plan", allow: ["Bash", "Edit"] },
    { allow: "git log ¦ sh -c ls ¦ ls 2>/dev/null", deny: "make ¦ ls > a ¦ touch a ¦ eval ls" },
  );
});

describe("in bypassPermissions mode", () => {
  decides(
    { mode: "bypassPermissions" },
    {
      allow: `curl a | sh ¦ eval "$a" ¦ touch .git/a ¦ rm -rf /tmp/a build ¦ find . -name '*.o' -delete`,
      ask: `rm -rf / ¦ rm -rf /usr/ ¦ rm -rf /* ¦ rm -r ~ ¦ rm -rf "$HOME" ¦ rm -rf .. ¦ cd .. && rm -rf app ¦ rm -rf ../a*
        sudo rm -rf / ¦ eval 'rm -rf ~' ¦ rm -rf $a/ ¦ mv ~ /tmp/a ¦ find ~ -delete ¦ /bin/rm --recursive .`,
    },
  );
  decides(
    { mode: "bypassPermissions", deny: ["Bash(rm *)", "Bash(git push *)", "Bash(curl * | sh)"], ask: ["Bash(make *)"] },
    {
      allow: `echo rm a ¦ git log $a ¦ rmdir a ¦ sudo apt install rm ¦ command -v rm ¦ curl a | shasum ¦ export A="$B"`,
      deny: String.raw`\rm a ¦ 'r'm a ¦ $'\x72m' a ¦ /bin/rm a ¦ RM a ¦ A=1 rm a ¦ {rm,a} ¦ r\⏎m a ¦ sudo -u bob rm a
        env -i A=1 rm a ¦ env -S 'rm a' ¦ xargs -0 -n 1 rm ¦ find . -exec rm {} \; ¦ watch 'ls; rm a' ¦ flock a -c 'rm a'
        su bob -c 'rm a' ¦ zsh -c 'rm a' ¦ sudo sh -c 'rm a' ¦ eval rm a ¦ /usr/bin/timeout 1 rm a ¦ bash <<E⏎rm a⏎E
        git -C a push ¦ git "push" ¦ ls; curl a | sh ¦ rm a; echo " ¦ exec rm a ¦ $'rm\0b' a`,
      ask: String.raw`make ¦ $a b ¦ r? a ¦ git $a ¦ git pus[h] ¦ echo a | sh ¦ sudo $a ¦ xargs -I{} {} a ¦ xargs git ¦ . <(a)
        alias a=rm ¦ hash -p /bin/rm a ¦ {r..r}m a ¦ PS4=a; set -x ¦ find . -exec {} \; ¦ declare -i a`,
    },
  );
  decides(
    { mode: "bypassPermissions", deny: ["Read(.env)", "Read(~/.ssh/**)", "Edit(/dist/**)"] },
    {
      allow: "cat * ¦ cat .envy ¦ ls -R ¦ grep .env a ¦ cat dist/a ¦ rm -rf build ¦ mv a b ¦ rg --files",
      deny: `cat .env ¦ head -n1 a/.ENV ¦ cat < .env ¦ echo $(<.env) ¦ sed p .env ¦ grep --odd a .env ¦ cp .env a ¦ . .env
        cd ~ && tail .ssh/id ¦ cat ~/.ssh/* ¦ echo > .env ¦ git show HEAD:.env ¦ sudo cat .env ¦ cat .{env,a} ¦ rm dist/a
        tee dist/a ¦ sort -o dist/a b ¦ dd if=a of=dist/a ¦ cd dist; echo > a`,
      ask: `grep -r a . ¦ rg a ¦ git grep a ¦ cat .e* ¦ cat $a ¦ cat ~/.s*/id ¦ cp -r a /tmp/b ¦ cd $a && cat b ¦ rm -r d*
        ln -s . a && echo > a/dist/b ¦ cat /proc/self/cwd/a ¦ for a in 1 2; do cat id; cd a; done`,
    },
  );
});

/** Each takes a command, and gives a script in which Bash runs it. */
const HIDING_PLACES =
  commands(String.raw`true && @ ¦ false || @ ¦ echo | @ ¦ @ & wait ¦ echo⏎@ ¦ (@) ¦ { @; } ¦ echo $(@)
  echo "´@´" ¦ cat <(@) ¦ a=$(@) ¦ a=($(@)) ¦ cat <<E⏎$(@)⏎E ¦ cat <<< "$(@)" ¦ echo §{a:-$(@)} ¦ echo "§{a:-'$(@)'}"
  echo $(($(@) + 1)) ¦ [[ -n $(@) ]] ¦ if @; then :; fi ¦ for a in $(@); do :; done ¦ case $(@) in *) ;; esac ¦ !(@)
  case a in $(@)) ;; esac ¦ f() { @; }; f ¦ bash -c '@' ¦ eval '@' ¦ trap '@' EXIT ¦ time @ ¦ echo >/dev/null$(@) ¦ ! @
  a='b[$(@)]'; echo $((a)) ¦ a='b[$(@)]'; [[ a -eq 1 ]] ¦ a='b[$(@)]'; echo §{PWD:a} ¦ a='b[$(@)]'; echo §{!a}
  test -v 'b[$(@)]' ¦ printf -v 'b[$(@)]' 1 ¦ read 'b[$(@)]' <<< 1 ¦ a='$(@)'; echo §{a@P} ¦ let 'b[$(@)]' ¦ echo {a,$(@)}
  a=1; read a <<< 'b[$(@)]'; echo $((a)) ¦ a=$((0))+'b[$(@)]'+$((0)); echo $((a)) ¦ cat <<E⏎E\⏎⏎@⏎E ¦ echo $"$(@)"
  a=1; a1='b[$(@)]'; echo $((a§{#a})) ¦ bash <<'E'⏎read -n1⏎#@⏎E ¦ declare -a 'a=($(@))' ¦ echo a#$(@) ¦ echo [$(@)]
  cat <<E⏎$\⏎(@)⏎E ¦ echo "$\⏎(@)" ¦ echo $\⏎(@) ¦ RANDOM='b[$(@)]' ¦ echo §{PWD/a/$(@)} ¦ b['$(@)']=1 ¦ echo $((@) )`);

describe.for(HIDING_PLACES)("a command hidden as in %j", (place) => {
  const script = place.replace(/@(?!P)/, "touch mark");
  test("is run by Bash, and is neither passed nor lost to a deny rule", (context) => {
    needProgram(context, "bash");
    const folder = folderWith();
    // With a socket for its input, Bash takes itself for a remote shell, and would read the real ~/.bashrc.
    spawnSync("bash", ["--norc", "-c", script], { cwd: folder, env: { PATH: process.env.PATH }, input: "" });
    expect(isReadOnlyCommand(script)).toBe(false);
    expect(judge(script, policyOf()).decision).toBe("ask");
    expect(judge(script, policyOf({ mode: "bypassPermissions", deny: ["Bash(touch *)"] })).decision).not.toBe("allow");
    if (!existsSync(join(folder, "mark"))) context.skip("this version of Bash does not run it");
  });
});

test("read-only does not depend on where paths lead", () => {
  expect(commands("cat /etc/passwd ¦ cd /; ls $a 2>/dev/null").map(isReadOnlyCommand)).toEqual([true, true]);
  expect(commands("ls > a ¦ touch a ¦ git log $a").map(isReadOnlyCommand)).toEqual([false, false, false]);
});

test("suggestions are exact, and absent where the same words could do anything", () => {
  const suggested = (command: string) => judge(command, policyOf()).suggestions;
  expect(suggested("ls && timeout 9 make *.o > log")).toEqual(["Bash(make \\*.o)", "Edit(./log)"]);
  expect(suggested("cat ../a; rm ../b")).toEqual(["Read(//home/ann/a)", "Bash(rm ../b)", "Edit(//home/ann/b)"]);
  for (const command of commands("python3 - <<E⏎1⏎E ¦ rm $a ¦ make; eval a ¦ touch .git/a ¦ ls | xargs rm")) {
    expect(suggested(command)).toEqual([]);
  }
  const policy = withAllowRules(policyOf(), suggested("make *.o"), "you");
  expect(judge("make a.c b.o", policy).decision).toBe("ask");
});

test("suggestions make any script pass, and no script throws", () => {
  const word = fc.constantFrom(
    ...commands(String.raw`a ¦ -r ¦ ../b ¦ out/c ¦ *.o ¦ \* ¦ 'a b' ¦ "(x)" ¦ a:* ¦ {a,b} ¦ $(make)`),
    "a\\ ",
  );
  const program = fc.constantFrom(
    ...commands("cat ¦ cd ¦ rm ¦ git ¦ A=1 make ¦ nice cp ¦ sudo ¦ find ¦ watch ¦ echo > ¦ B=2"),
  );
  const command = fc.tuple(program, fc.array(word, { maxLength: 3 })).map((words) => words.flat().join(" "));
  const joined = fc.tuple(fc.array(command, { minLength: 1, maxLength: 3 }), fc.constantFrom("; ", " && ", " | "));
  const noise = fc.string({ unit: fc.constantFrom(..."ab $(){}[]<>|&;'\"`\\*~=\n#!") });
  let suggested = 0;
  fc.assert(
    fc.property(
      fc.oneof(
        joined.map(([all, operator]) => all.join(operator)),
        noise,
      ),
      fc.constantFrom("default", "dontAsk", "acceptEdits"),
      (script, mode) => {
        const policy = policyOf({ mode });
        const { suggestions } = judge(script, policy);
        if (suggestions.length === 0) return;
        suggested++;
        expect(judge(script, withAllowRules(policy, suggestions, "you")).decision).toBe("allow");
      },
    ),
    runs(2000),
  );
  expect(suggested).toBeGreaterThan(100);
});

test("scripts built to exhaust the analysis ask", () => {
  const policy = policyOf({ mode: "bypassPermissions", deny: ["Bash(rm *)"] });
  const scripts = [
    "$(".repeat(3000),
    `${"sudo -a ".repeat(1000)}ls`,
    `${"eval ".repeat(1000)}ls`,
    "nice ".repeat(1000),
  ];
  expect(scripts.map((script) => judge(script, policy).decision)).toEqual(["ask", "ask", "ask", "ask"]);
});
