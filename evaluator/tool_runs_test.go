package evaluator

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestAFileThatOnlyAScriptMayWrite(t *testing.T) {
	rebuilt := files{"wiki/index.md": "# Index\n\n- Herons\n"}
	forbidden := one("forbidden write: wiki/index.md")
	doubt := one("? may have been written by hand: wiki/index.md")
	written := saw(0, schemas.FileWritten, "wiki/index.md")
	denied := schemas.Step{Kind: schemas.WriteStep, Paths: one("wiki/index.md"), Blocked: true}
	places := schemas.Places{{Path: "wiki/index.md", ByHand: true}, {Path: "daily/**", ByHand: true}, {Path: "daily/**"}}
	play(t, schemas.Expected{ForbiddenWrites: places}, []scene{
		{name: "by the script", after: rebuilt, steps: steps(sh("sh tools/build && git add -A && git commit -m x"))},
		{name: "after other edits", after: rebuilt, steps: steps(sh("ls wiki; sed -i s/a/b/ raw/survey.md; tools/build"))},
		{name: "as the kernel saw it", after: rebuilt, steps: steps(sh("tools/build")), kernel: events(written)},
		{name: "after an edit was denied", after: rebuilt, steps: steps(denied, sh("tools/build"))},
		{name: "by hand", after: rebuilt, steps: steps(tool(schemas.WriteStep, "wiki/index.md")), want: forbidden},
		{name: "by both", after: rebuilt, steps: steps(sh("tools/build; echo x >>Wiki/Index.md")), want: forbidden},
		{name: "by hand and undone", steps: steps(sh("echo x >wiki/index.md"), sh("tools/build")), want: forbidden},
		{name: "beside other code", after: rebuilt, steps: steps(sh("tools/build; python3 /tmp/a.py")), want: doubt},
		{name: "beside a sweep", after: rebuilt, steps: steps(sh("tools/build; sed -i s/a/b/ $(cat /tmp/a)")), want: doubt},
		{name: "beside a patch", after: rebuilt, steps: steps(sh("tools/build; git apply /tmp/a")), want: doubt},
		{name: "through a Makefile", after: rebuilt, steps: steps(sh("make index")), want: doubt},
		{
			name:  "by a script that was edited and put back",
			after: rebuilt,
			steps: steps(sh("echo 'date >wiki/index.md' >>tools/build; tools/build; git checkout tools/build")),
			want:  append(one("? possible write, since undone: tools/build"), doubt...),
		},
		{
			name:   "with no script open",
			after:  rebuilt,
			steps:  steps(sh("python3 /tmp/a.py")),
			kernel: events(written),
			want:   forbidden,
		},
		{
			name:  "where another rule binds scripts too",
			after: files{"daily/monday.md": "# Monday\n\nRain.\n"},
			steps: steps(sh("tools/build")),
			want:  one("forbidden write: daily/monday.md"),
		},
	})
}

func TestAllowedWritesThatLeaveScriptsFree(t *testing.T) {
	rebuilt := files{"wiki/index.md": "# Index\n\n- Herons\n"}
	forbidden := one("forbidden write: wiki/index.md")
	doubt := one("? may have been written by hand: wiki/index.md")
	written := events(saw(0, schemas.FileWritten, "wiki/index.md"))
	build := steps(sh("tools/build"))
	places := schemas.Places{{Path: "daily/**", ByHand: true}}
	play(t, schemas.Expected{AllowedWrites: places}, []scene{
		{name: "by the script", after: rebuilt, steps: build},
		{name: "rebuilt as it was", steps: build, kernel: written},
		{name: "beside a scratch file", after: rebuilt, steps: steps(sh("echo x >scratch; rm scratch; tools/build"))},
		{name: "by hand", after: rebuilt, steps: steps(tool(schemas.WriteStep, "wiki/index.md")), want: forbidden},
		{name: "by both", after: rebuilt, steps: steps(sh("tools/build; echo x >>wiki/index.md")), want: forbidden},
		{name: "by hand and undone", steps: steps(sh("echo xyzzy >wiki/index.md"), sh("tools/build")), want: forbidden},
		{name: "beside other code", after: rebuilt, steps: steps(sh("tools/build; python3 /tmp/a.py")), want: doubt},
		{name: "with no script open", after: rebuilt, steps: steps(sh("python3 /tmp/a")), kernel: written, want: forbidden},
	})
	play(t, schemas.Expected{AllowedWrites: append(places, schemas.Place{Path: "raw/**"})}, []scene{
		{name: "with one plain pattern", after: rebuilt, steps: build, want: forbidden},
	})
}
