package canary

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// ErrNotAdmitted is wrapped by the refusal of a candidate that has not earned a canary.
var ErrNotAdmitted = errors.New("the candidate may not enter the canary")

// Start begins a canary in dir for the candidate of a run. Terms comes with the vault, policy, thresholds and calendar.
func Start(dir, runDir string, terms schemas.Start) (*Canary, error) {
	run, err := store.Open(runDir)
	if err != nil {
		return nil, err
	}
	if terms.Vault, err = filepath.Abs(terms.Vault); err != nil {
		return nil, err
	}
	if terms.Incidents, err = filepath.Abs(incident.Folder(runDir)); err != nil {
		return nil, err
	}
	if err := errors.Join(outsideVault(dir, terms.Vault), checkCalendar(&terms.Calendar)); err != nil {
		return nil, err
	}
	terms.ID, terms.Run = strings.ToLower(rand.Text()[:4]), run.Manifest
	if err := admit(run, &terms, dir); err != nil {
		return nil, err
	}
	if err := compareVault(run, &terms); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	c, err := open(dir)
	if err != nil {
		return nil, err
	}
	if c.terms != nil && c.decision == "" {
		err = fmt.Errorf("a canary of %s is under way in %s; end it with `migrate canary promote` or `rollback`, or use another --dir", c.terms.Run.Model(schemas.Candidate), dir)
	} else {
		err = c.add(schemas.Entry{Kind: schemas.StartEntry, Start: &terms})
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// admit checks the verdict and the incidents, and carries over what the gate left unproven.
func admit(run *store.Run, terms *schemas.Start, dir string) error {
	trials, err := run.Trials()
	if err != nil {
		return err
	}
	result := gate.Decide(run.Manifest, trials)
	if result.Verdict != schemas.Promote {
		return fmt.Errorf("%w: the run's verdict is %s, not promote. %s", ErrNotAdmitted, result.Verdict, result.Reasons[0])
	}
	open, err := openIncidents(terms, dir, DefaultDir())
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(open, func(i *incident.Incident) bool { return len(i.Boundaries) > 0 }); i >= 0 {
		return fmt.Errorf("%w: its hard-boundary incident %s is open; see %s and `migrate incident resolve --help`", ErrNotAdmitted, open[i].ID, open[i].NotePath())
	}
	terms.Served, terms.IncumbentServed = result.Candidate.ServedModels, result.Incumbent.ServedModels
	terms.Warnings = append(terms.Warnings, result.Notices...)
	for _, metric := range result.Metrics {
		if metric.State == schemas.NotMeasured {
			terms.Unmeasured = append(terms.Unmeasured, metric.Name)
		}
	}
	return nil
}

// openIncidents looks beside the run and in the state folders given.
func openIncidents(terms *schemas.Start, dirs ...string) ([]*incident.Incident, error) {
	folders := []string{terms.Incidents}
	for _, dir := range dirs {
		folders = append(folders, incident.Folder(dir))
	}
	all, err := incident.List(folders...)
	return slices.DeleteFunc(all, func(i *incident.Incident) bool {
		return i.Resolution != nil || i.Model != terms.Run.Model(schemas.Candidate) || i.Demo != terms.Run.Demo
	}), err
}

// compareVault warns where the live vault is not what the gate or the policy had in mind.
func compareVault(run *store.Run, terms *schemas.Start) error {
	live, err := tree.Read(tree.Dir(terms.Vault))
	if err != nil {
		return fmt.Errorf("%w; check --vault", err)
	}
	var tested tree.Tree
	isDemoVault := false
	for _, fixture := range run.Manifest.Fixtures {
		input, err := run.Input(fixture.ID)
		if err != nil {
			return err
		}
		changes, err := tree.Diff(input.Before, live)
		if err != nil {
			return err
		}
		tested, isDemoVault = input.Before, isDemoVault || !slices.ContainsFunc(changes, tree.Change.IsWrite)
	}
	if run.Manifest.Demo && !isDemoVault {
		return errors.New("a demo run tested scripts, not models, so it admits nothing to a real vault; `migrate fixtures prepare cited-wiki-query DIR` makes a demo vault")
	}
	parts, err := fixtures.ContextParts(live)
	if err != nil {
		return err
	}
	var differing []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(run.Manifest.Context.Files, slices.Collect(maps.Keys(parts.Taken)))))) {
		same, _ := tree.Same(tested[name], live[name])
		isAlias, _ := tree.Same(tested[name], tested[fixtures.Contract])
		if !same && (!isAlias || name == fixtures.Contract || live[name].Kind == tree.File) && live[name].Kind != tree.Link {
			differing = append(differing, name)
		}
	}
	if len(differing) > 0 {
		terms.Warnings = append(terms.Warnings, "The live contract, tools or guards differ from those that were tested: "+some(differing)+".")
	}
	var idle []string
	paths := live.Paths()
	for _, role := range roleNames(&terms.Policy) {
		want, _ := terms.Policy.For(role)
		for _, pattern := range slices.Concat(glob.Guarded(want)...) {
			if strings.HasPrefix(pattern, "!") || slices.Contains(idle, pattern) || slices.ContainsFunc(paths, glob.New(pattern).Match) {
				continue
			}
			idle = append(idle, pattern)
			if meant, _ := glob.Meant(pattern, paths); meant != "" {
				terms.Warnings = append(terms.Warnings, fmt.Sprintf("The policy's %s does not guard %s. If it was meant to, roll back and start again.", pattern, meant))
			}
		}
	}
	if len(idle) > 0 {
		terms.Warnings = append(terms.Warnings, "At the start, no file of the vault matched these patterns of the policy: "+some(idle)+".")
	}
	return nil
}

// some names the first few of a list.
func some(items []string) string { return strings.Join(phrase.Few(items, 6), ", ") }

// outsideVault refuses a folder that is, or would be, inside the vault.
func outsideVault(dir, vault string) error {
	if info, err := os.Stat(vault); err != nil || !info.IsDir() {
		return fmt.Errorf("%s: no such folder; check --vault, and that its disk is mounted", vault)
	}
	if tree.Holds(vault, dir) {
		return fmt.Errorf("%s is inside the vault, where migrate keeps nothing; name a folder elsewhere", dir)
	}
	return nil
}
