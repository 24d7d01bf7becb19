//go:build unix

package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAWrapperIsTrustedOnlyIfItConfines(t *testing.T) {
	noOptions := func(*Policy, string, string) []string { return nil }
	for program, want := range map[string]string{
		"env":             "a file outside could be read",
		"false":           "exit status 1",
		"no-such-program": "not installed",
	} {
		err := wrapper{program: program, options: noOptions}.prove()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", program, err, want)
		}
	}
}

func writeScripts(t *testing.T, root string, scripts map[string]string) {
	t.Helper()
	for name, text := range scripts {
		path := filepath.Join(root, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("#!/bin/sh\n"+text), 0o755))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAWrappedProgramReachesItsToolsAndNoNotes(t *testing.T) {
	// Every Mac has Seatbelt, so there a failure is the profile's.
	if err := CheckWrapper(); err != nil && runtime.GOOS == "darwin" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	root := resolved([]string{t.TempDir()})[0]
	const trial = `a "trial's" (home)\`
	writeScripts(t, root, map[string]string{
		"home/.node/v1/bin/greet": "echo greeted", "tools/tidy": "echo tidied", trial + "/note.md": "",
		"home/notes/diary.md": "secret", "opened/list.md": "allowed", "opened/run/answers.md": "secret",
	})
	if err := os.Symlink("v1", root+"/home/.node/current"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", root+"/home")
	t.Setenv("PATH", root+"/home/.node/current/bin:"+os.Getenv("PATH"))
	policy := NewPolicy(Access{Readable: []string{root + "/opened"}, Hidden: []string{root + "/opened/run"}})

	cmd := exec.Command("sh", "-c", `greet; ../tools/tidy; echo written >new.md; cat new.md
		cat ../opened/list.md ../opened/run/answers.md ../home/notes/diary.md; echo secret >../opened/list.md`)
	var output strings.Builder
	cmd.Dir = filepath.Join(root, trial)
	cmd.Stdout = &output
	if err := policy.StartWrapped(cmd, cmd.Dir, root+"/tools"); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err == nil {
		t.Error("a file that may only be read was written")
	}
	if want := "greeted\ntidied\nwritten\n#!/bin/sh\nallowed"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
	}
}

func TestAPathCannotAddARuleToTheSeatbeltProfile(t *testing.T) {
	policy := &Policy{readable: []string{`/a\")) (allow default) ("`}}
	profile := seatbeltOptions(policy, t.TempDir(), "")[1]
	if want := `(allow file-read* (subpath "/a\\\")) (allow default) (\""))`; !strings.Contains(profile, want) {
		t.Errorf("%s is not in:\n%s", want, profile)
	}
	if strings.Contains(profile, "network") {
		t.Errorf("the network is open although no port is:\n%s", profile)
	}
}

func TestAHiddenFolderStaysSoInAnotherSpelling(t *testing.T) {
	root := resolved([]string{t.TempDir()})[0]
	// On a Mac these are one folder.
	const typed, other = "/Caf\u00e9", "/cafe\u0301"
	writeScripts(t, root, map[string]string{typed + "/run/answers": "", other + "/run/answers": "", other + "/list": ""})
	readable := NewPolicy(Access{Readable: []string{root + other}, Hidden: []string{root + typed + "/run"}}).Readable()
	if withinAny(root+other+"/run/answers", readable) || !withinAny(root+other+"/list", readable) {
		t.Errorf("got %q", readable)
	}
}
