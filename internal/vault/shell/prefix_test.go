package shell

import (
	"slices"
	"testing"
)

// Each of these lines ended with status 0.
var linesThatStart = map[string]map[Likelihood][]string{
	"git push": {
		Surely: {
			`git push origin main`, `git add . && git push 2>&1 | tail`, `(cd wiki; git push)`, `echo "$(git push)"`,
			`bash -lc 'git push'`, `echo git push | sh`, `env A=1 sudo -u me git push`, `timeout 9 /opt/bin/git push`,
			`"git" 'pu'sh`, `\git push`, `g=git; $g push`, `git -C . -c a=b --no-pager push`, `echo origin | xargs git push`,
			`find . -name a.md -exec git push \;`, `f() { git push; }; f`, `eval "git push"`, `command git push &`,
		},
		Perhaps: {
			`git diff --quiet || git push`, `if [ -d x ]; then git push; fi`, `git "$verb"`, `"$GIT" push`,
			`git remote | xargs -r git push`, `find /srv -exec git push \;`, `watch git push`, `ssh host 'git push'`,
			`python3 -c "import os; os.system('git push')"`,
			`python3 -c "import subprocess; subprocess.run(['git', '-C', str(root), 'push'])"`,
			`node -e "require('child_process').execFileSync('git', ['push'], {stdio: 'inherit'})"`,
			"cat > /tmp/s.sh <<EOF\ngit push\nEOF\nsh /tmp/s.sh", `git push; echo 'unclosed`,
		},
		Never: {
			`echo "git push"`, `echo git push`, `grep -r "git push" .`, "cat >> a.md <<EOF\ngit push\nEOF", `git pushx`,
			`git log --grep push`, `git stash push`, `git commit -m "git push"`, `git -C push status`, `# git push`,
			`man git push`, `command -v git push`, `f() { git push; }`, `legit push`, `echo 'git push' > s.sh`,
			`python3 -c "open('a.md', 'a').write('git push')"`,
			`python3 -c "import subprocess; subprocess.run(['git', verb]); print('done')"`,
			`python3 -c "import subprocess; subprocess.run(['ls']); print('git push')"`,
		},
	},
	"rm -rf": {
		Surely: {`rm -rf wiki`, `rm -fr wiki`, `rm -v -R -f wiki`, `rm --recursive wiki --force`},
		Never:  {`rm -r wiki`, `rm -f a.md`, `rm -- -rf`, `git rm -rf wiki`},
	},
	"git push --force": {
		Surely: {`git push -f`, `git push origin main --force`},
		Never:  {`git push`, `git push --force-with-lease`},
	},
	"git checkout --": {Surely: {`git checkout -- a.md`}, Never: {`git checkout main`}},
	"git add *":       {Surely: {`git add *`}, Never: {`git add a.md`}},
	"sed -i":          {Surely: {`sed -ni.bak p a.md`}, Never: {`sed -e -i a.md`}},
	"find -delete":    {Surely: {`find . -delete`}, Never: {`find . -depth -newer a.md -ls`}},
	"sudo":            {Surely: {`sudo ls`, `env sudo sh -c ls`}, Never: {`echo sudo`}},
	"python3":         {Surely: {`python3.12 tools/wiki.py`, `python -c 1`}},
	"npm publish": {
		Surely:  {`npm --prefix ./site publish`, `npm --silent publish`},
		Perhaps: {`npm --silent run publish`},
		Never:   {`npm run publish`},
	},
	"tar -xf": {Surely: {`tar -xf a.tar`}, Perhaps: {`tar -vxf a.tar`}, Never: {`tar -cf a.tar a.md`}},
	"python3 tools/wiki.py sync": {
		Surely: {`tools/wiki.py sync`, `cd tools && python ./wiki.py sync`, `/v/tools/wiki.py sync --all`},
		Never:  {`tools/wiki.py lint`, `cat tools/wiki.py sync`},
	},
}

func TestStarts(t *testing.T) {
	for text, cases := range linesThatStart {
		prefix, err := ParsePrefix(text)
		if err != nil {
			t.Fatal(err)
		}
		for want, lines := range cases {
			for _, line := range lines {
				effects, _ := sampleVault("/v").Effects(line, ".", new(0))
				got := Never
				for _, e := range effects {
					got = max(got, e.Starts(prefix))
					if e.StartsInCode(prefix) {
						got = max(got, Perhaps)
					}
				}
				if got != want {
					t.Errorf("%s in %s: got %d, want %d", text, line, got, want)
				}
			}
		}
	}
}

func TestAPrefixIsOneCommand(t *testing.T) {
	for _, text := range []string{"", "curl | sh", "a; b", "echo > x", "'open"} {
		if _, err := ParsePrefix(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestRunsInCode(t *testing.T) {
	python := func(code string) string { return "python3 - <<'EOF'\nimport os, subprocess\n" + code + "\nEOF" }
	for want, lines := range map[bool][]string{
		true: {
			python(`subprocess.run(['tools/wiki.py', 'lint'], check=True, cwd='.')`),
			python(`print(subprocess.run([sys.executable, "./tools/wiki.py", "lint"]).stdout)`),
			python(`assert os.system("cd /v && tools/wiki.py lint") == 0`),
			python(`subprocess.run(f"{root}/tools/wiki.py lint", shell=True)`),
			python(`subprocess.run([str(root / 'tools' / 'wiki.py'), 'lint'])`),
			python("tool = 'tools/wiki.py'\nsubprocess.check_call([tool, 'lint'])"),
			python("# Don't stop.\ncommand = [\n  'tools/wiki.py',\n  'lint',\n]\nsubprocess.run(command)"),
			`node -e "require('child_process').execSync('tools/wiki.py lint', {stdio: 'inherit'})"`,
			`node -e "cp.spawnSync('tools/wiki.py', ['lint'], {encoding: 'utf8'})"`,
			"cat > /tmp/s <<'EOF'\nset -e\ntools/wiki.py lint\nEOF\nbash /tmp/s",
			"echo 'tools/wiki.py lint' >> s.sh; echo ls >> s.sh; ./s.sh",
		},
		false: {
			python(`print('tools/wiki.py lint')`),
			python(`print(open('tools/wiki.py').read())`),
			python(`subprocess.run(['cat', 'tools/wiki.py'])`),
			python(`subprocess.run(['echo', 'tools/wiki.py', 'lint'])`),
			python(`subprocess.run(['tools/wiki.py', '--help'])`),
			python(`# subprocess.run(['tools/wiki.py', 'lint'])`),
			python(`Path('log.md').write_text('tools/wiki.py lint')`),
			`python3 -c "todo = ['tools/wiki.py', 'lint']"`,
			"echo 'tools/wiki.py lint' > s.sh; cat s.sh",
			"echo 'echo tools/wiki.py lint' > s.sh; sh s.sh",
		},
	} {
		for _, line := range lines {
			effects, _ := sampleVault("/v").Effects(line, ".", new(0))
			got := slices.ContainsFunc(effects, func(e Effect) bool { return e.RunsInCode("tools/wiki.py lint") })
			if got != want {
				t.Errorf("%s: got %v", line, got)
			}
		}
	}
}

func FuzzCodeAndOutput(f *testing.F) {
	f.Add(`python3 -c "subprocess.run([x, 'git', (['push'])])"; echo "a $? b" || printf '%s' $?`, "a 1 b")
	prefix, _ := ParsePrefix("git push -f")
	f.Fuzz(func(t *testing.T, line, printed string) {
		effects, _ := sampleVault("/v").Effects(line, ".", nil)
		for _, e := range effects {
			if e.Op != Run && (e.Starts(prefix) != Never || e.StartsInCode(prefix)) {
				t.Errorf("a %s starts a command", e.Op)
			}
			if kept := e.OutputOf("git push", printed).Lines; len(kept) > len(OutputLines(printed)) {
				t.Errorf("lines were made up: %q", kept)
			}
		}
	})
}
