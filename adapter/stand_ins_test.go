//go:build unix

package adapter

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func TestNothingInANewHomeAsksForTheKeychain(t *testing.T) {
	if onPath("git") == "" {
		t.Skip("no git")
	}
	// These scripts play the keychain's program, and the settings that git comes with on a Mac.
	dir := t.TempDir()
	for name, text := range map[string]string{
		"security":  "#!/bin/sh\necho dialog\n",
		"gitconfig": "[credential]\nhelper = !echo dialog >&2\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("GIT_CONFIG_SYSTEM", dir+"/gitconfig")
	options := Options{Timeout: time.Minute, Sandbox: NoSandbox, Variables: []string{"GIT_CONFIG_SYSTEM"}}
	workspace, err := NewWorkspace(options, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer workspace.Close()
	const store = `security add-generic-password -s name -w secret; echo $?
		echo url=https://name:secret@localhost | git credential approve`
	run, err := workspace.Measure(t.Context(), schemas.RequiredValidation{Command: store}, tree.Tree{})
	if err != nil || run.Output != "44" {
		t.Errorf("got %q, %v", run.Output, err)
	}
}

func TestMktempStaysInTheTrial(t *testing.T) {
	if _, err := os.Stat("/usr/bin/mktemp"); err != nil {
		t.Skip(err)
	}
	temp := t.TempDir()
	inTemp := "^" + regexp.QuoteMeta(temp)
	for args, want := range map[string]string{
		"":               inTemp + `/tmp\.\w{10}\nfile`,
		"-d":             inTemp + `/tmp\.\w{10}\nfolder`,
		"-dt notes":      inTemp + `/notes\.\w{10}\nfolder`,
		"-d mine.XXXXXX": `^mine\.\w{6}\nfolder`,
	} {
		const show = `made=$(sh -c "$0" mktemp $1) && echo "$made" && if [ -d "$made" ]; then echo folder; else echo file; fi`
		cmd := exec.Command("sh", "-c", show, mktempScript, args)
		cmd.Dir = t.TempDir()
		cmd.Env = append(os.Environ(), "TMPDIR="+temp)
		if output, _ := cmd.CombinedOutput(); !regexp.MustCompile(want).Match(output) {
			t.Errorf("mktemp %s: got %q, want %s", args, output, want)
		}
	}
}
