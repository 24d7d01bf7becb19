package shell

import "testing"

// Each line ended with status 0.
func TestALineIsReadAsItsShellReadsIt(t *testing.T) {
	for _, c := range []struct{ line, inBash, inZsh string }{
		{`f="wiki/q r.md"; cat $f`, "", "read wiki/q r.md"},
		{`for f in wiki/*.md; do rm $f; done`, "remove wiki/p.md", "remove wiki/p.md, remove wiki/q r.md"},
		{`fs="a.md drafts/s.md"; cat $fs`, "read a.md, read drafts/s.md", ""},
		{`fs="a.md drafts/s.md"; for f in $fs; do cat "$f"; done`, "read a.md, read drafts/s.md", ""},
		{`p="drafts/*"; cat $p`, "read drafts/s.md", ""},
		{`fs=(a.md drafts/s.md); cat $fs`, "read a.md", "read a.md, read drafts/s.md"},
		{`fs=(drafts/s.md a.md); cat "$fs"`, "read drafts/s.md", ""},
		{`fs=(drafts/s.md a.md); all=$fs; cat "$all"`, "read drafts/s.md", ""},
		{`fs=(drafts/s.md a.md); cat "$fs[1]"`, "", "read drafts/s.md"},
		{`fs=(drafts/s.md); cat "$fs"`, "read drafts/s.md", "read drafts/s.md"},
		{`fs=(a.md drafts/s.md); sh -c "cat $fs"`, "read a.md", "read a.md, read drafts/s.md"},
		{`fs=(a.md drafts/s.md); cat ${fs[1]}`, "read drafts/s.md", "read a.md"},
		{`fs=(a.md drafts/s.md); cat "${fs[@]}"`, "read a.md, read drafts/s.md", "read a.md, read drafts/s.md"},
		{`f() { cat $*; }; f "wiki/q r.md"`, "", "read wiki/q r.md"},
		{`ls drafts/* | while read f; do last=$f; done; cat $last`, "", "read drafts/s.md"},
		{`none=; $none cat a.md`, "read a.md", "read a.md"},
		{`cat $(echo a.md drafts/s.md)`, "read a.md, read drafts/s.md", "read a.md, read drafts/s.md"},
		{`cat **/a.md`, "", "read a.md"},
		{`shopt -s globstar; cat **/a.md`, "read a.md", "read a.md"},
		{`echo x >>wiki/*.md`, "", "write wiki/p.md, write wiki/q r.md"},
		{`cat <wiki/*.md`, "", "read wiki/p.md, read wiki/q r.md"},
		{`cat drafts/*(.)`, "read drafts/s.md?", "read drafts/s.md"},
		{`setopt sh_word_split; fs="a.md wiki/p.md"; cat $fs`, "read a.md, read wiki/p.md", "read a.md, read wiki/p.md"},
		{`zsh -c 'f="wiki/q r.md"; cat $f'`, "read wiki/q r.md", "read wiki/q r.md"},
		{`bash -c 'f="wiki/q r.md"; cat $f'`, "", ""},
	} {
		for shell, want := range map[string]string{"/bin/bash": c.inBash, "/bin/zsh": c.inZsh} {
			if got := effectsIn(shell, c.line, 0); got != want {
				t.Errorf("%s in %s: got %q, want %q", c.line, shell, got, want)
			}
		}
	}
}

// Where the shell is known to be zsh, a line that failed later is as sure as any other.
func TestZshsOwnForms(t *testing.T) {
	for line, want := range map[string]string{
		`fs="a.md drafts/s.md"; cat ${=fs}`:             "read a.md, read drafts/s.md",
		`p="drafts/*"; cat ${~p}`:                       "read drafts/s.md",
		`fs=(a.md drafts/s.md); cat $fs[2]`:             "read drafts/s.md",
		`fs=(a.md drafts/s.md); cat $fs[$RANDOM]`:       "mention a.md, mention drafts/s.md",
		`fs=(a.md drafts/s.md); cat $fs[-1]`:            "read drafts/s.md",
		`fs=(a.md drafts/s.md); i=2; cat "${fs[$i]}"`:   "read drafts/s.md",
		`fs=(a.md drafts/s.md); cat ${fs[*]}`:           "read a.md, read drafts/s.md",
		`fs=(a.md drafts/s.md); cat ${fs:#a*}`:          "mention a.md, mention drafts/s.md",
		`fs=(a.md); fs+=drafts/s.md; cat $fs`:           "mention a.md, mention drafts/s.md",
		`f=drafts/s.md; cat $f:A`:                       "read drafts/s.md",
		`for f in ${(f)"$(ls wiki/q*)"}; cat $f`:        "read wiki/q r.md",
		`fs=("${(@f)$(find drafts -type f)}"); cat $fs`: "read drafts/s.md",
		`for f in drafts/*(:t:r); cp a.md wiki/$f.md`:   "copy a.md wiki/s.md",
		`set -o SH_WORD_SPLIT; f="x a.md"; cat $f`:      "read a.md",
		`f=drafts/s.md; cp $f wiki/${f:t:r}-copy.md`:    "copy drafts/s.md wiki/s-copy.md",
		`f=drafts/s.md; cp a.md "${f:h}/new.${f:e}"`:    "copy a.md drafts/new.md",
		`f=drafts/s.md; cp $f wiki/$f:t`:                "copy drafts/s.md wiki/s.md",
		`name=new; echo x >${(U)name}.md`:               "write NEW.md",
		`fs=(drafts/a.md raw/p.md); cat ${fs:t}`:        "read a.md",
		`cat drafts/*(.)`:                               "read drafts/s.md",
		"cat >a.md <<EOF\n# Notes of $(date)\nEOF\n:":   "write a.md",
	} {
		if got := effectsIn("zsh", line+"; false", 1); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// Most lines mean the same in both shells.
func TestCommonLinesReadTheSameInZsh(t *testing.T) {
	for want, lines := range effectsOf {
		for _, line := range lines {
			if got := effectsIn("zsh", line, 0); got != want {
				t.Errorf("%s: got %q, want %q", line, got, want)
			}
		}
	}
}

func effectsIn(shell, line string, exit int) string {
	vault := sampleVault(testRoot)
	vault.UseShell(shell)
	effects, _ := vault.Effects(line, "", &exit)
	return describe(effects)
}
