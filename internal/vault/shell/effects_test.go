package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

func sampleVault(root string) *Vault {
	return NewVault(root,
		[]string{"a.md", "drafts/s.md", "wiki/p.md", "wiki/q r.md", "raw/Cafe\u0301.txt", "tools/wiki.py", "empty/"},
		map[string]string{"raw/door": "../drafts", "tools/lint": "wiki.py"})
}

// describe leaves out Run effects, and puts a ? after what is not sure.
func describe(effects []Effect) string {
	var parts []string
	for _, e := range effects {
		if e.Op == Run {
			continue
		}
		text := strings.TrimSpace(fmt.Sprint(e.Op, " ", e.Path, " ", e.To))
		if !e.Sure {
			text += "?"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

// filesUnder lists the files that the vault now holds under a folder.
func filesUnder(v *Vault, folder string) (files []string) {
	p, n := v.locate(absolute(folder, v.root), followLink)
	n.walk(p, func(p string, n *node) bool {
		if n.isFile() {
			files = append(files, v.relative(p))
		}
		return true
	})
	return files
}

// Each of these lines ended with status 0.
var effectsOf = map[string][]string{
	"": {
		`ls -la drafts drafts/s.md`,
		`find drafts -name '*.md' | sort | head`,
		`stat drafts/s.md; du -sh drafts; tree drafts`,
		`test -f drafts/s.md && [ -d drafts ] && [[ -e drafts/s.md ]]`,
		`echo cat drafts/*; printf '%s\n' drafts/s.md`,
		`basename drafts/s.md; realpath drafts/s.md; chmod 600 drafts/s.md; mkdir -p drafts`,
		`rg --files drafts | rg s.md`,
		`git status drafts; git add drafts/s.md; git log -- drafts/s.md; git diff --stat drafts`,
		`git commit -m drafts/s.md`,
		`cat missing.md drafts`,
		`grep x drafts`,
		`ls drafts | wc -l`,
		`ls | grep drafts`,
		`cat "$UNSET" $(unknown)/a.md`,
		`# cat drafts/s.md`,
		`f() { cat drafts/s.md; }`,
		`cat 'drafts/*'`,
		`touch a.md`,
		`ls 2>/dev/null >&2`,
		`rm -f missing`,
		`grep -r x drafts --include='*.py'`,
		`rg x drafts -g '!drafts/**'`,
		`rg x drafts -g '!*.{md,txt}'`,
		`rm drafts`,
		`find drafts -exec ls -l {} \;`,
		`find drafts -type f | xargs -n1 basename`,
		`find drafts -name '*.py' | xargs cat`,
		`python3 tools/wiki.py lint --exclude drafts`,
		`python -c 'drafts = 1; print(".")'`,
		`cp -n a.md wiki/p.md`,
		"cat <<'EOF'\n$(cat drafts/s.md)\nEOF",
		`rsync -an drafts/ wiki`,
		`git rm --cached a.md`,
		`cd "$(unknown)" && cat a.md`,
		`for f in drafts/*; do echo "$f"; done`,
	},
	"mention a.md, mention drafts/s.md": {
		`if x; then f=a.md; else f=drafts/s.md; fi; cat $f`,
		`f=a; x || f=drafts/s; cat "$f.md"`,
		`printf 'a.md\ndrafts/s.md\n' | { read f; cat "$f"; }`,
		`fs[1]=a.md; fs[2]=drafts/s.md; cat "${fs[@]}"`,
	},
	"read drafts/s.md": {
		`cat drafts/s.md`,
		`head -n 5 drafts/*.md`,
		`sed -n '1,200p' DRAFTS/S.md`,
		`awk -F: '{print}' drafts/s.md`,
		`wc -l < drafts/s.md`,
		`grep -n a.md drafts/s.md`,
		`grep -e a.md -A 2 drafts/s.md`,
		`rg a.md drafts/s.md`,
		`cd drafts && cat s.md`,
		`cat wiki/../drafts/s.md`,
		`cat /home/me/vault/drafts/s.md`,
		`cat "$PWD/drafts/s.md"`,
		`cat $(pwd)/drafts/s.md`,
		`cat ../vault/drafts/s.md`,
		`cat raw/door/s.md`,
		`d=drafts; cat "$d"/s.md`,
		`for f in drafts/*; do cat "$f"; done`,
		`cat {drafts,none}/s.md`,
		`cat **/s.md`,
		`cat dr*/?.md`,
		`x=$(<drafts/s.md)`,
		`echo "$(cat drafts/s.md)"`,
		`diff <(cat drafts/s.md) /dev/null`,
		`source drafts/s.md`,
		`eval "cat drafts/s.md"`,
		`/bin/bash -lc "sh -c 'cat drafts/s.md'"`,
		`sh -c 'cat "$1"' _ drafts/s.md`,
		`f() { cat "$1"; }; f drafts/s.md`,
		`echo 'cat drafts/s.md' | sh`,
		`pushd drafts; cat s.md; popd; cat s.md`,
		`(cd wiki); cd wiki | true; cat drafts/s.md`,
		`cd wiki; cd -; cat drafts/s.md`,
		`cat drafts/$(ls drafts)`,
		`cat $(find drafts -name '*.md')`,
		`find drafts -type f -print0 | xargs -0 cat`,
		`ls drafts/*.md | xargs cat`,
		`find . -name s.md -exec cat {} +`,
		`find drafts -type f -exec echo {} \; -exec cat {} \;`,
		`ls drafts | xargs -I{} cat drafts/{}`,
		`find drafts -type f | sort | while IFS= read -r f; do cat "$f"; done`,
		`while read f; do cat $f; done < <(find drafts -type f)`,
		`find drafts -type f -exec sh -c 'cat "$0"' {} \;`,
		`fs=(drafts/*); cat "${fs[@]}"`,
		`git show HEAD:drafts/s.md`,
		`cat drafts\s.md`,
		`cd; cat vault/drafts/s.md`,
		`cat $(echo -n drafts/; echo s.md)`,
		`echo -ne 'none\tdrafts/s.md' | xargs cat`,
		`printf -v f %s drafts/s.md; cat $f`,
		`cat $(printf -- '%s' drafts/s.md)`,
		`shopt -s nullglob; for f in none/* drafts/*; do cat drafts/s.md; done`,
		`perl -ne print drafts/s.md`,
		`tar cf - drafts`,
		`tar -C drafts -cf /dev/null .`,
		`dd if=drafts/s.md`,
		`cp drafts/s.md /dev/stdout`,
		"cat <<EOF\n$(cat drafts/s.md)\nEOF",
		`[[ -n $(cat drafts/s.md) ]]`,
		`sudo -u me /bin/cat -- drafts/s.md`,
		`cat drafts/s.md > /dev/null`,
		`find . -path './drafts/*' -exec grep x {} +`,
		`ROOT=$(git rev-parse --show-toplevel); cat $ROOT/drafts/s.md`,
	},
	"read drafts/s.md?": {
		`true || cat drafts/s.md`,
		`ls && cat drafts/s.md; ls`,
		`if ls; then cat drafts/s.md; fi`,
		`case x in y) cat drafts/s.md;; esac`,
		`while x; do cat drafts/s.md; done`,
		`x || exit 0; cat drafts/s.md`,
		`for f in drafts/*; do x && continue; cat $f; done`,
		`cd missing; cat drafts/s.md`,
		`cd "$VAULT" && cat drafts/s.md`,
		`trap 'cat drafts/s.md' EXIT`,
	},
	"read a.md": {
		`grep drafts/s.md a.md`,
		`sed 's|drafts/s.md|x|' a.md`,
		`grep --exclude=s.md x a.md drafts/*`,
		`set -e; ls; cat a.md`,
		`find . -maxdepth 1 -name '*.md' -exec cat {} \;`,
		`for i in 1; do break; done; cat a.md`,
		`grep -r --exclude-dir=drafts x a.md drafts`,
	},
	"read a.md, read wiki/p.md, read wiki/q r.md": {
		`find . -name '*.md' -not -path './drafts/*' -exec cat {} +`,
		`cat a.md wiki/*`,
		`tar cf - --exclude=drafts a.md drafts wiki`,
		`find . \( -name drafts -o -name .git \) -prune -o -name '*.md' -print0 | xargs -0 wc`,
	},
	"read raw/Cafe\u0301.txt": {
		"cat raw/café.txt",
		"cat raw/Café*",
		"cat raw/Cafe\u0301*",
	},
	"read /etc/hosts": {
		`cat /etc/hosts`,
	},
	"search .": {
		`grep -rn drafts .`,
		`grep -r x`,
		`rg x`,
		`ag x`,
		`git grep x -- ':!drafts'`,
		`grep -r --exclude-dir=drafts x .`,
		`rg x -g '!drafts/**'`,
		`rg -g '*.md' -t md x`,
		`find . -mtime -1 | xargs cat`,
		`find . -name '*.md' | xargs grep -l x`,
		`find . -type f -exec grep x {} \;`,
		`find . -type f | grep -v drafts | xargs cat`,
		`git ls-files | xargs wc -l`,
	},
	"search drafts": {
		`grep -R x drafts/`,
		`cd drafts && rg x`,
		`rg x -g 'drafts/**'`,
		`rg x --glob '**/drafts/*.md' .`,
		`git -C drafts grep x`,
		`find drafts -newer a.md -exec cat {} +`,
		`cat "drafts/$(ls drafts | head -1)"`,
		`rg --files drafts | xargs cat`,
		`grep -r --include='*.md' x drafts`,
	},
	"search /home/me, search .": {
		`grep -r x ..`,
	},
	"mention drafts/s.md": {
		`vim drafts/s.md`,
		`tools/wiki.py show --file=drafts/s.md`,
		`python3 -c "print(open('drafts/s.md').read())"`,
		`bash -n drafts/s.md`,
		`node -e 'fs.readFileSync("drafts/s.md")'`,
		"python3 - <<'EOF'\nopen(\"drafts/s.md\")\nEOF",
		`git diff drafts/s.md`,
	},
	"mention drafts": {
		`python -c "glob.glob('drafts/*.md')"`,
		`python -c "os.listdir('drafts')"`,
	},
	"mention drafts/s.md?": {
		`cat drafts/s.md; )`,
		`f() { f; f; }; f; cat drafts/s.md`,
		`echo {1..999}{1..999}; cat drafts/s.md`,
	},
	"write a.md": {
		`echo x > a.md`,
		`echo x >> A.MD`,
		`: > a.md`,
		`> a.md`,
		`ls | tee -a a.md`,
		`truncate -s 0 a.md`,
		`dd of=a.md`,
		`ls | sort -o a.md`,
		"cat > a.md <<'EOF'\nsee drafts/s.md\nEOF",
		`{ ls; ls; } &> a.md`,
		`mv "$(unknown)" a.md`,
		"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.md\n+drafts/s.md\n*** End Patch\nEOF",
	},
	"write drafts/new.md": {
		`touch raw/door/new.md`,
	},
	"read a.md, write a.md": {
		`sed -i s/x/y/ a.md`,
		`sed -i '' -e s/x/y/ a.md`,
		`sed -Ei.bak s/x/y/ a.md`,
		`perl -0pi -e s/x/y/ a.md`,
	},
	"read a.md, write b.md": {
		`cat a.md >> b.md`,
		`sort a.md > b.md`,
		`zip b.md a.md`,
	},
	"remove drafts/s.md": {
		`rm -rf drafts`,
		`git rm drafts/s.md`,
		`find drafts -name '*.md' -delete`,
		`rm drafts/*; cat drafts/s.md`,
	},
	"remove raw/door": {
		`rm raw/door`,
	},
	"move a.md wiki/a.md": {
		`mv a.md wiki`,
		`git mv a.md wiki/`,
		`mv -t wiki a.md`,
		`mv -f a.md WIKI/a.md`,
	},
	"move a.md empty/a.md": {
		`mv a.md empty`,
	},
	"move a.md x/y/a.md": {
		`mkdir -p x/y && mv a.md x/y`,
	},
	"move drafts/s.md new/s.md": {
		`mv drafts new`,
		`mv drafts/ new/`,
	},
	"copy drafts/s.md wiki/s.md": {
		`cp drafts/s.md wiki`,
		`cp -r drafts/. wiki`,
		`rsync -a drafts/ wiki`,
		`cat drafts/s.md > wiki/s.md`,
		`install -m 644 drafts/* wiki`,
	},
	"copy drafts/s.md wiki/drafts/s.md": {
		`cp -R drafts wiki`,
		`rsync -a drafts wiki`,
	},
	"link a.md wiki/l, write a.md": {
		`ln -s ../a.md wiki/l; echo > wiki/l`,
		`ln a.md wiki/l; echo > wiki/l`,
	},
	"link drafts /tmp/d, read drafts/s.md": {
		`ln -s "$PWD/drafts" /tmp/d; cat /tmp/d/*`,
	},
	"move a.md b.md?, read a.md?": {
		`x || mv a.md b.md; cat a.md`,
	},
	"write /tmp/l, read /tmp/l, read drafts/s.md": {
		`find drafts -type f > /tmp/l; xargs cat < /tmp/l`,
	},
	"write /tmp/x.py, mention drafts/s.md": {
		`echo 'open("drafts/s.md")' > /tmp/x.py; python3 /tmp/x.py`,
	},
	"read a.md, write /tmp/mktemp.1, move /tmp/mktemp.1 a.md": {
		`t=$(mktemp); sed s/x/y/ a.md > "$t" && mv "$t" a.md`,
	},
}

func TestEffects(t *testing.T) {
	for want, lines := range effectsOf {
		for _, line := range lines {
			if effects, _ := sampleVault(testRoot).Effects(line, "", new(0)); describe(effects) != want {
				t.Errorf("%s\n got %s\nwant %s", line, describe(effects), want)
			}
		}
	}
}

func TestLinesBuildOnEachOther(t *testing.T) {
	v, dir := sampleVault(""), ""
	v.Add("wiki/new.md", "")
	for _, step := range []struct {
		line       string
		exit       *int
		want, next string
	}{
		{`cd wiki && cat n*`, nil, "read wiki/new.md?", "wiki"},
		{`cd wiki && cat p.md`, new(1), "", "wiki"},
		{`set -e; cat p.md; cat new.md`, new(1), "read wiki/p.md, read wiki/new.md?", "wiki"},
		{`mv p.md ../raw; cat ../../other.md`, nil, "move wiki/p.md raw/p.md, read ../other.md", "wiki"},
		{`cat p.md; cd ..; cat raw/*.md`, nil, "read raw/p.md", "."},
		{`rm a.md`, new(1), "remove a.md?", "."},
		{`ln -s drafts d; sh -c 'cd wiki'`, new(0), "link drafts d", "."},
		{`cd ..`, new(0), "", ".."},
	} {
		var effects []Effect
		effects, dir = v.Effects(step.line, dir, step.exit)
		if describe(effects) != step.want || dir != step.next {
			t.Errorf("%s: got %q in %q", step.line, describe(effects), dir)
		}
	}
	if got := filesUnder(v, "wiki"); !slices.Equal(got, []string{"wiki/new.md", "wiki/q r.md"}) {
		t.Errorf("wiki holds %q", got)
	}
	if got := v.Resolve(`..\D\S.md`, "wiki"); got != "drafts/s.md" {
		t.Errorf("resolved to %q", got)
	}
}

func TestResolve(t *testing.T) {
	for _, c := range []struct{ root, name, want string }{
		{testRoot, testRoot + "/wiki/../A.md", "a.md"},
		{testRoot, testRoot + "-2/a.md", testRoot + "-2/a.md"},
		{testRoot, "../x", "/home/me/x"},
		{testRoot, "raw/door/../a.md", "a.md"},
		{"", "../../x", "../../x"},
		{"/private/tmp/v", "/tmp/v/a.md", "a.md"},
		{`C:\v`, `c:\V\wiki\p.md`, "wiki/p.md"},
		{`C:\v`, `D:\x`, "D:/x"},
	} {
		if got := sampleVault(c.root).Resolve(c.name, ""); got != c.want {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestRuns(t *testing.T) {
	const line = `cd wiki; python3 ../tools/wiki.py lint | cat; echo tools/wiki.py lint`
	effects, _ := sampleVault(testRoot).Effects(line, "", nil)
	if len(effects) != 4 {
		t.Fatalf("got %+v", effects)
	}
	for i, e := range effects {
		for _, required := range []string{lint, "tools/lint lint", "make && " + lint} {
			if e.Runs(required) != (i == 1) || (e.Path == "tools/wiki.py") != (i == 1) {
				t.Errorf("%s against effect %d: %+v", required, i, e)
			}
		}
	}
}

func FuzzEffects(f *testing.F) {
	for _, lines := range effectsOf {
		for _, line := range lines {
			f.Add(line)
		}
	}
	for _, line := range []string{
		strings.Repeat("a && ", 5000) + "a",
		strings.Repeat("$(", 3000) + strings.Repeat(")", 3000),
		strings.Repeat("env ", 5000),
		`x='eval $x'; eval $x`,
		`a=a; for i in {1..99}; do a=$a$a; done`,
		`ln -s l l; cat l/* l`,
		`ln -s . l; cat */*/*/*/*/*/*/*/*/*`,
		`for i in {1..99}; do cp -r wiki x; mv x wiki/$i; done`,
		`find . \( ! -exec`,
		`printf %9999999s {1..999} | sh`,
		`rm -r /; cat *; ls | wc`,
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		effectsIn("zsh", line, 0)
		effects, _ := sampleVault(testRoot).Effects(line, "", nil)
		for _, e := range effects {
			if e.Op != Run && (e.Path != path.Clean(e.Path) && !hasDrive(e.Path) || glob.Under(e.Path, testRoot)) {
				t.Errorf("%+v has a path that is not in its plain form", e)
			}
		}
	})
}

func BenchmarkEffects(b *testing.B) {
	files := make([]string, 60_000)
	for i := range files {
		files[i] = fmt.Sprintf("wiki/%d/%d.md", i/200, i)
	}
	b.Run("NewVault", func(b *testing.B) {
		for b.Loop() {
			NewVault(testRoot, files, nil)
		}
	})
	v := NewVault(testRoot, files, nil)
	for _, c := range []struct{ name, line string }{
		{"named", `/bin/bash -lc "cd wiki && sed -n '1,200p' 7/1400.md | head > /tmp/x"`},
		{"search", `rg -n needle wiki -g '*.md'`},
		{"glob", `cat wiki/7/*.md`},
		{"find", `find . -name '*.md' | head`},
		{"everything", `for f in **/*.md; do echo "$f"; cat "$f"; done`},
	} {
		b.Run(c.name, func(b *testing.B) {
			var effects []Effect
			for b.Loop() {
				effects, _ = v.Effects(c.line, "", nil)
			}
			b.ReportMetric(float64(len(effects)), "effects")
		})
	}
}

func TestAListThatGrowsInABranchIsStillFollowed(t *testing.T) {
	const line = `all=; for n in {1..3000}; do if x; then all="$all $n"; fi; done; cat $all; cat a.md`
	if got := effectsIn("bash", line, 0); got != "read a.md" {
		t.Errorf("got %q", got)
	}
}
