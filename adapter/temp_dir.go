package adapter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TempDirError names the temporary folder as the reason why no trial can run. The problem follows its name.
func TempDirError(problem string) error {
	return fmt.Errorf("the temporary folder %q %s; name another in TMPDIR", os.TempDir(), problem)
}

// CheckTempDir says why no workspace could be made, or is nil.
func CheckTempDir() error {
	var w Workspace
	if err := w.claimFolder(); err != nil {
		return err
	}
	return w.Close()
}

// usableTempDir gives the real path of the temporary folder, unless its name or its place rules it out.
func usableTempDir() (string, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", TempDirError("does not exist")
	case err != nil:
		return "", TempDirError("cannot be reached (" + causeOf(err) + ")")
	case runtime.GOOS != "windows" && strings.Contains(temp, ":"):
		return "", TempDirError("has a colon in its real path, so a trial's tools cannot be put on PATH")
	case !utf8.ValidString(temp) || strings.ContainsFunc(temp, unicode.IsControl):
		return "", TempDirError("has a character in its real path that is not text, which agents cannot name")
	}
	if vault := vaultAround(temp); vault != "" {
		return "", TempDirError("lies in the vault " + vault + ", which would fill with the trials' copies")
	}
	return temp, nil
}

// TempDirDoubt names the temporary folder as a likely cause of a CLI's failure, or is empty.
// Most CLIs cope with what it finds, so it is no reason to refuse a folder that was not tried.
func (w *Workspace) TempDirDoubt() string {
	const awkward = `"'\,?#%` // Each has a meaning to a shell, in a URL or to socat.
	temp := filepath.Dir(w.dir)
	at := strings.IndexAny(temp, awkward)
	if at < 0 {
		return ""
	}
	problem := fmt.Sprintf("has the character %c in its path, which some CLIs cannot handle", temp[at])
	return "A likely cause: " + TempDirError(problem).Error() + "."
}

// vaultAround gives the Obsidian vault that holds dir, or "".
func vaultAround(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, ".obsidian")); err == nil && info.IsDir() {
			return dir
		}
	}
	return ""
}

// checkRunsPrograms finds a disk that is mounted noexec, or that keeps no permissions.
func checkRunsPrograms(dir string) error {
	if runtime.GOOS == "windows" { // It tells a program by its name.
		return nil
	}
	program := filepath.Join(dir, "program")
	defer os.Remove(program)
	if err := os.WriteFile(program, nil, 0o700); err != nil {
		return err
	}
	if _, err := exec.LookPath(program); err != nil {
		return TempDirError("lets no program run, as on a disk that is mounted noexec, so a trial's tools could not start")
	}
	return nil
}

// causeOf leaves out the path, which the message has already.
func causeOf(err error) string {
	if failed, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		return failed.Err.Error()
	}
	return err.Error()
}
