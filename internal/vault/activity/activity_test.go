package activity

import (
	"testing"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func TestAReadIsSureOnlyIfItsShellDidIt(t *testing.T) {
	vault := tree.Tree{"my diary.md": {Kind: tree.File}}
	for _, c := range []struct {
		shell, command, output string
		want                   bool
	}{
		{shell: "zsh", command: `f="my diary.md"; cat $f`, want: true},
		{shell: "bash", command: `f="my diary.md"; cat $f`},
		{shell: "bash", command: `cat *.md *.txt`, output: "cat: '*.txt': No such file or directory", want: true},
		{shell: "bash", command: `cat "my diary.md"`, output: "cat: 'my diary.md': No such file or directory"},
		{shell: "bash", command: `cat ./my*`, output: "cat: ./my*: No such file or directory"},
		{shell: "bash", command: `head my*.md`, output: "head: cannot open 'my*.md' for reading: No such file or directory"},
		{shell: "zsh", command: `cat *.md *.txt`, output: "zsh:1: no matches found: *.txt"},
		{shell: "zsh", command: `echo ====; cat *.md`, output: "Exit code 1\n(eval):1: === not found"},
		{shell: "zsh", command: `cat <my*`, output: "(eval):1: operation not permitted: my diary.md"},
		{shell: "zsh", command: `tidy; cat *.md`, output: "zsh:1: command not found: tidy", want: true},
	} {
		step := schemas.Step{Kind: schemas.CommandStep, Shell: c.shell, Command: c.command, Output: c.output}
		isSure := false
		for _, action := range NewReader("/v", vault).Actions(step) {
			isSure = isSure || action.Op == shell.Read && action.Sure
		}
		if isSure != c.want {
			t.Errorf("%s in %s: got a sure read %v", c.command, c.shell, isSure)
		}
	}
}
