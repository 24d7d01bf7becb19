package shell

import "testing"

// A wrong "sure" would be a false accusation, so these lines are followed with the status that they ended with.
func TestObsidianGitAndZshAreSureOnlyWithProof(t *testing.T) {
	for _, c := range []struct {
		line string
		exit int
		want string
	}{
		{`obsidian read file=s`, 0, "read drafts/s.md"},
		{`obsidian read file=s`, 127, "read drafts/s.md?"},
		{`obsidian-cli print s`, 0, "read drafts/s.md"},
		{`obsidian-cli print --vault Other s`, 0, "read drafts/s.md?"},
		{`obsidian vault=Other read file=s`, 0, "read drafts/s.md?"},
		{`obsidian files folder=drafts; obsidian search query=drafts; obsidian read`, 0, ""},
		{`obsidian create path=wiki/new && obsidian rename file=new name="v 1.2"`, 0,
			"write wiki/new.md, move wiki/new.md wiki/v 1.2.md"},
		{`obsidian move file=p to=empty`, 0, "move wiki/p.md empty/p.md"},
		{`obsidian delete path="wiki/q r.md" permanent`, 0, "remove wiki/q r.md"},
		{`git restore drafts`, 0, "write drafts/s.md?"},
		{`git clean -f -e p.md wiki`, 0, "remove wiki/q r.md?"},
		{`cat drafts/*(.)`, 0, "read drafts/s.md"},
		{`cat drafts/*.md(.)`, 2, "read drafts/s.md?"},
		{`cat drafts/*(om[1])`, 0, "read drafts/s.md?"},
		{`echo x >! a.md`, 0, "write a.md"},
	} {
		effects, _ := sampleVault("/v").Effects(c.line, ".", &c.exit)
		if got := describe(effects); got != c.want {
			t.Errorf("%s, with status %d: got %q, want %q", c.line, c.exit, got, c.want)
		}
	}
}
