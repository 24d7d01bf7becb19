package harnesses_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/schemas"
)

// account tells all that an import makes of a log, one thing a line.
func account(t *testing.T, text string) string {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(log, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	name, read, err := harnesses.Identify(log)
	if err != nil {
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), log), ";")
		return "refused" + cause + "\n"
	}
	lines := []string{name}
	reply, err := adapter.ReadLog(log, read, func(step schemas.Step) {
		line := strings.Join(conformance.Outline([]schemas.Step{step}), "")
		if step.Shell != "" {
			line += " in " + step.Shell
		}
		if line != "" {
			lines = append(lines, line)
		}
	})
	for _, gap := range reply.Gaps {
		lines = append(lines, "gap: "+gap)
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ";")
		lines = append(lines, "error: "+cause)
	}
	return strings.Join(lines, "\n") + "\n"
}

// sample is a hand-written log, and its account.
type sample struct{ name, log, want string }

func samples(t *testing.T) []sample {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/logs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	for i := 0; i < len(archive.Files); i += 2 {
		log, want := archive.Files[i], archive.Files[i+1]
		all = append(all, sample{name: log.Name, log: string(log.Data), want: string(want.Data)})
	}
	return all
}

func TestLogsOfEveryShape(t *testing.T) {
	for _, s := range samples(t) {
		if got := account(t, s.log); got != s.want {
			t.Errorf("%s gives\n%s\nwant\n%s", s.name, got, s.want)
		}
	}
}

func TestLogsThatWereSavedAgain(t *testing.T) {
	for _, s := range samples(t) {
		if !strings.HasPrefix(s.name, "sound/") {
			continue
		}
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.log)
		if err != nil {
			t.Fatal(err)
		}
		forms := map[string]string{
			"with a BOM and CRLF": "\ufeff" + strings.ReplaceAll(s.log, "\n", "\r\n"),
			"in UTF-16":           wide,
			"on one line":         strings.ReplaceAll(s.log, "\n", ""),
			"indented":            strings.Join(indentedRows(t, s.log), "\n"),
			"after a warning":     "[warning] the network is slow\n" + s.log,
		}
		if strings.HasSuffix(s.name, ".jsonl") {
			forms["in a list"] = "[\n" + strings.Join(indentedRows(t, s.log), ",\n") + "\n]"
		}
		for form, text := range forms {
			if got := account(t, text); got != s.want {
				t.Errorf("%s %s gives\n%s\nwant\n%s", s.name, form, got, s.want)
			}
		}
	}
}

func indentedRows(t *testing.T, log string) []string {
	t.Helper()
	var rows []string
	decoder := jsontext.NewDecoder(strings.NewReader(log))
	for decoder.PeekKind() == '{' {
		row, err := decoder.ReadValue()
		if err != nil {
			t.Fatal(err)
		}
		row = row.Clone()
		if err := row.Indent(); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, string(row))
	}
	return rows
}
