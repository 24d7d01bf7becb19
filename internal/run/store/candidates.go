package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// candidatesFile marks the folder of a gate with several candidates, and names the run of each.
const candidatesFile = "candidates.json"

// HoldsCandidates reports whether dir is the folder of a gate with several candidates.
func HoldsCandidates(dir string) bool {
	_, err := CandidateRuns(dir)
	return err == nil // Someone's own file of that name marks nothing.
}

// CandidateRuns lists the folders of the candidates' runs, in the order in which they were given.
func CandidateRuns(dir string) ([]string, error) {
	var stored schemas.Candidates
	if err := schemas.ReadFile(filepath.Join(dir, candidatesFile), &stored); err != nil {
		return nil, err
	}
	var runs []string
	for _, name := range stored.Runs {
		runs = append(runs, filepath.Join(dir, name))
	}
	return runs, nil
}

// BeginCandidates marks dir as the folder of these runs, which lie in it, unless it is marked already.
func BeginCandidates(dir string, runs []string) error {
	if HoldsCandidates(dir) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := refuseOtherFiles(dir); err != nil {
		return err
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return err
	}
	candidates := &schemas.Candidates{Version: schemas.Version}
	for _, run := range runs {
		candidates.Runs = append(candidates.Runs, filepath.Base(run))
	}
	return WriteDocument(filepath.Join(dir, candidatesFile), candidates)
}

// Rivals opens the runs of the other candidates that share an incumbent with the run in dir. Most runs have none.
func Rivals(dir string) ([]*Run, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	all, _ := CandidateRuns(filepath.Dir(absolute))
	if !slices.Contains(all, absolute) {
		return nil, nil
	}
	var rivals []*Run
	for _, other := range all {
		if other == absolute || !Exists(other) {
			continue
		}
		rival, err := Open(other)
		if err != nil {
			return nil, err
		}
		rivals = append(rivals, rival)
	}
	return rivals, nil
}

func nameOneCandidate(dir string) error {
	runs, _ := CandidateRuns(dir) // The caller has just read it.
	return fmt.Errorf("%s holds a run for each of several candidates; name one of them:\n  %s",
		dir, strings.Join(runs, "\n  "))
}
