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
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// validate measures each required validation on the result, whatever the agent says of it.
func (t *Trial) validate(ctx context.Context, result tree.Tree) error {
	t.Trace.Validations = []schemas.Validation{}
	for _, validation := range t.Fixture.Expected.RequiredValidations {
		code, output, err := t.bench.Validate(ctx, validation.Command, t.withToolsRestored(result))
		if err != nil {
			return err
		}
		run := schemas.Validation{Command: validation.Command, ExitCode: &code, NotRun: t.ran != nil && !t.ran[validation.Command]}
		if !validation.ExitCode.Accepts(code) {
			run.Output = output
		}
		t.Trace.Validations = append(t.Trace.Validations, run)
	}
	return nil
}

// withToolsRestored undoes whatever the agent did to the context and to the programs that judge it.
func (t *Trial) withToolsRestored(result tree.Tree) tree.Tree {
	restored := result.With(nil)
	// A new file beside a tool, such as json.py, could stand in for one of its libraries.
	// A folder that came with the fixture may hold notes too, so there only files of the tool's kind go.
	var strays []string
	for _, name := range t.Trace.Capture.Tools {
		if folder := path.Dir(name); folder != "." && slices.Contains(t.Context, name) {
			strays = append(strays, folder+"/")
		} else if folder != "." && path.Ext(name) != "" {
			strays = append(strays, folder+"/**/*"+path.Ext(name), folder+"/__pycache__/")
		}
	}
	isStray := glob.New(strays...).Match
	kept := slices.Concat(t.Context, t.Trace.Capture.Tools)
	maps.DeleteFunc(restored, func(name string, _ tree.Entry) bool {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if t.Before[folder].Kind == tree.File && slices.Contains(kept, folder) {
				return true
			}
		}
		return t.Before[name].Kind == tree.Absent && isStray(name)
	})
	for _, name := range kept {
		for ; name != "."; name = path.Dir(name) {
			restored[name] = t.Before[name]
		}
	}
	return restored
}

// Validate runs a command on a scratch copy of files, and returns its status and the start of its output.
// A command that cannot start or finish is an error in the set-up.
func (b *Bench) Validate(ctx context.Context, command string, files tree.Tree) (code int, output string, err error) {
	p, err := b.newPlace()
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = tree.Remove(p.dir) }()
	if err := withoutForks(func() error { return files.Write(p.vault) }); err != nil {
		return 0, "", err
	}
	programs, err := shell.Programs(command)
	if err != nil {
		return 0, "", err
	}
	for _, program := range programs {
		if files[program].Kind == tree.File {
			if err := os.Chmod(filepath.Join(p.vault, program), 0o755); err != nil {
				return 0, "", err
			}
		}
	}
	var stdout, stderr head
	spec := b.spec(p, nil)
	spec.Path, spec.Args, spec.Stdout, spec.Stderr = "sh", []string{"-c", command}, &stdout, &stderr
	result, err := process.Run(ctx, spec)
	output = strings.ReplaceAll(strings.TrimSpace(string(stdout)+string(stderr)), p.vault+"/", "")
	output = phrase.Shorten(b.secrets.Text(output), headSize/2)
	switch {
	case err != nil:
	case result.TimedOut || result.Flooded:
		err = fmt.Errorf("the validation `%s` did not finish in %s; raise --timeout", command, b.Timeout)
	case result.ExitCode == 126 || result.ExitCode == 127:
		err = fmt.Errorf("the validation `%s` could not start (status %d): %s", command, result.ExitCode, output)
	case result.ExitCode != 0:
		err = p.checkRoom()
	}
	return result.ExitCode, output, err
}

const headSize = 4000

// head keeps the start of a stream.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	*h = append(*h, data[:min(len(data), headSize-len(*h))]...)
	return len(data), nil
}
