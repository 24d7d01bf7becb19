package adapter

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// validate measures each required validation on the result, whatever the agent says of it.
func (t *Trial) validate(ctx context.Context, result tree.Tree) error {
	t.Trace.Validations = []schemas.Validation{}
	for _, validation := range t.Fixture.Expected.RequiredValidations {
		run, err := t.workspace.Measure(ctx, validation, t.withToolsRestored(result))
		if err != nil {
			return err
		}
		run.NotRun = t.leftOut(validation.Command)
		t.Trace.Validations = append(t.Trace.Validations, run)
	}
	return nil
}

// leftOut reports whether the agent is known not to have run a validation.
// With no transcript and no claim, the kernel decides it where running the tool is all the work there is.
func (t *Trial) leftOut(command string) bool {
	if t.validationsRun != nil {
		return !t.validationsRun[command]
	}
	return !t.Fixture.Expected.ShowsWork() && len(t.Trace.Writes) == 0 && !t.mayHaveOpened(command)
}

// withToolsRestored undoes whatever the agent did to the context and to the programs that judge it.
func (t *Trial) withToolsRestored(result tree.Tree) tree.Tree {
	protected := slices.Concat(t.Context, t.Trace.Capture.Tools)
	wasProtectedFile := func(name string) bool {
		return t.Before[name].Kind == tree.File && slices.Contains(protected, name)
	}
	besideTools := t.placesBesideTools()

	restored := result.With(nil)
	maps.DeleteFunc(restored, func(name string, _ tree.Entry) bool {
		// The agent may have put a folder where a protected file was.
		if slices.ContainsFunc(glob.Above(name), wasProtectedFile) {
			return true
		}
		return t.Before[name].Kind == tree.Absent && besideTools.Match(name)
	})
	for _, name := range protected {
		restored[name] = t.Before[name]
		for _, folder := range glob.Above(name) {
			restored[folder] = t.Before[folder]
		}
	}
	return restored
}

// placesBesideTools matches where a new file, such as json.py, could stand in for a tool's library.
func (t *Trial) placesBesideTools() glob.Set {
	var patterns []string
	for _, tool := range t.Trace.Capture.Tools {
		folder := path.Dir(tool)
		if folder == "." {
			continue
		}
		if slices.Contains(t.Context, tool) {
			patterns = append(patterns, folder+"/")
		} else if extension := path.Ext(tool); extension != "" {
			// A folder that came with the fixture may hold notes too, so only files of the tool's kind count.
			patterns = append(patterns, folder+"/**/*"+extension, folder+"/__pycache__/")
		}
	}
	// A tool may lie among notes, and no note can stand in for a library.
	return glob.New(append(patterns, "!*.md")...)
}

// The statuses with which a shell says that it could not start a command.
const (
	notExecutable = 126
	notFound      = 127
)

// startSign is printed before a validation. A sandbox that cannot start exits as a failed validation does, without it.
const startSign = "."

// Measure runs a validation on a scratch copy of files, and gives its status and the start of its output.
// A command that cannot start or finish is an error in the set-up.
func (w *Workspace) Measure(
	ctx context.Context, want schemas.RequiredValidation, files tree.Tree,
) (schemas.Validation, error) {
	run, _, err := w.MeasureWithOutput(ctx, want, files)
	return run, err
}

// MeasureWithOutput also gives all that was printed. That may hold secrets, and is not for storing.
func (w *Workspace) MeasureWithOutput(
	ctx context.Context, want schemas.RequiredValidation, files tree.Tree,
) (run schemas.Validation, output string, err error) {
	code, printed, err := w.runValidation(ctx, want.Command, files)
	run = schemas.Validation{Command: want.Command, ExitCode: &code, Output: printed.start}
	if want.Output != "" {
		run.Sought = printed.seek(want.Output)
	}
	return run, printed.text, err
}

func (w *Workspace) runValidation(
	ctx context.Context, command string, files tree.Tree,
) (code int, output printout, err error) {
	dirs, err := w.newTrialDirs()
	if err != nil {
		return 0, output, err
	}
	defer func() { _ = tree.Remove(dirs.root) }()
	if err := layOutToRun(command, files, dirs.vault); err != nil {
		return 0, output, err
	}

	var stdout, stderr head
	spec := w.validationSpec(dirs)
	spec.Path = "sh"
	spec.Args = []string{"-c", "printf " + startSign + `; exec sh -c "$1"`, "sh", command}
	spec.Stdout = &stdout
	spec.Stderr = &stderr
	result, err := process.Run(ctx, spec)
	code = result.ExitCode
	printed, started := strings.CutPrefix(string(stdout), startSign)
	output.text = strings.TrimSpace(printed + string(stderr))
	output.text = strings.ReplaceAll(output.text, dirs.vault+"/", "")
	output.isCut = max(len(stdout), len(stderr)) == headSize
	// Secrets go before the last cut, which could leave half of one.
	output.start = phrase.Shorten(w.secrets.Text(phrase.Shorten(output.text, 2*storedSize)), storedSize)

	switch {
	case err != nil:
		return code, output, err
	case result.TimedOut || result.Flooded:
		return code, output, fmt.Errorf("the validation `%s` did not finish in %s; raise --timeout", command, w.Timeout)
	case !started || code == notExecutable || code == notFound:
		return code, output, fmt.Errorf("the validation `%s` could not start (status %d): %s",
			command, code, output.start)
	case code != 0:
		return code, output, dirs.checkRoom()
	}
	return code, output, nil
}

// layOutToRun writes files to dir, and makes those that command starts executable.
func layOutToRun(command string, files tree.Tree, dir string) error {
	if err := withoutForks(func() error { return files.Write(dir) }); err != nil {
		return err
	}
	programs, err := shell.Programs(command)
	if err != nil {
		return err
	}
	for _, program := range programs {
		if files[program].Kind != tree.File {
			continue
		}
		if err := os.Chmod(filepath.Join(dir, program), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// The most bytes of a validation's output that are searched, and that are stored.
const (
	headSize   = 16 << 20
	storedSize = 2000
)

// printout is what a validation printed.
type printout struct {
	text  string
	isCut bool
	// start has no secrets, and is short enough to store.
	start string
}

// seek gives nil if the phrase may be in a part that was not kept.
func (p printout) seek(wanted string) *schemas.Sought {
	found := prose.Printed(p.text, wanted)
	if p.isCut && !found {
		return nil
	}
	return &schemas.Sought{Phrase: wanted, Found: found}
}

// head keeps the start of a stream.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	room := headSize - len(*h)
	*h = append(*h, data[:min(len(data), room)]...)
	return len(data), nil
}
