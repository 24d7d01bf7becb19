package watch

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func sh(t *testing.T, dir, line string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", line, err, output)
	}
}

func start(t *testing.T) *Watcher {
	root := filepath.Join(t.TempDir(), "vault")
	sh(t, filepath.Dir(root),
		"mkdir -p vault/a/b; cd vault; echo x >a/b/note; echo x >secret; echo x >guarded; echo : >tool")
	is := func(want string) func(string) bool { return func(name string) bool { return name == want } }
	w, err := New(root, Focus{Reads: is("secret"), Writes: is("guarded"), Tools: is("tool")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

// told lists the events. Two reads in a row are one or two events, as the clock has it.
func told(record Record) string {
	var lines []string
	for _, event := range record.Events {
		lines = append(lines, strings.TrimSpace(string(event.Op)+" "+event.Path+" "+event.To))
	}
	return strings.Join(slices.Compact(lines), ", ")
}

func TestEvents(t *testing.T) {
	for line, want := range map[string]string{
		"echo x >new; rm new":                    "create new, remove new",
		"mv a c; echo x >>c/b/note":              "move a/b/note c/b/note, write c/b/note",
		"mv a ..":                                "remove a/b/note",
		"echo x >../new; mv ../new a":            "create a/new",
		"mkdir ../c; echo x >../c/n; mv ../c .":  "mkdir c, found c/n",
		"ln guarded ../link; echo x >>../link":   "write guarded",
		"mv secret other; cat other":             "move secret other, read secret",
		"echo x >>secret":                        "write secret",
		"sh tool; cat secret":                    "tool-open tool, tool-close tool, read secret",
		"ls -lR; cat guarded; chmod 600 secret":  "",
		": >\"$(printf 'cafe\\314\\201\\377')\"": "create caf\u00e9\uFFFD",
	} {
		w := start(t)
		w.Resume()
		sh(t, w.root, line)
		if got := w.Pause(); told(got) != want || len(got.Gaps) > 0 {
			t.Errorf("%s: got %q with gaps %q, want %q", line, told(got), got.Gaps, want)
		}
	}
}

func TestAPauseHidesOurOwnReadsAndKeepsNewFolders(t *testing.T) {
	w := start(t)
	w.Resume()
	sh(t, w.root, "mkdir c")
	w.Pause()
	sh(t, w.root, "cat secret")
	w.Resume()
	sh(t, w.root, ": >c/new; rm c/new")
	if got := told(w.Pause()); got != "mkdir c, create c/new, remove c/new" {
		t.Errorf("got %q", got)
	}
}

func TestAnOverflowIsAGap(t *testing.T) {
	setting, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(setting)))
	if err != nil || limit > maxEvents {
		t.Skip("the kernel's queue is too long to fill, or of unknown length")
	}
	w := start(t)
	// Nothing reads the queue yet, and each pass adds two events.
	for range limit/2 + 1 {
		if _, err := os.ReadFile(filepath.Join(w.root, "tool")); err != nil {
			t.Fatal(err)
		}
	}
	if w.drain(w.parse); !slices.Equal(w.Gaps, []string{"the kernel's event queue overflowed"}) {
		t.Errorf("got gaps %q", w.Gaps)
	}
}

func TestTooManyEventsAreAGap(t *testing.T) {
	var w Watcher
	for i := range maxEvents + 1 {
		w.record("write", strconv.Itoa(i))
	}
	if len(w.Events) != maxEvents || len(w.Gaps) != 1 {
		t.Errorf("got %d events and gaps %q", len(w.Events), w.Gaps)
	}
}
