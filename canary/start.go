package canary

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Every canary needs this many tasks, on this many working days.
const (
	requiredTasks = 10
	requiredDays  = 5
)

// ErrNotAdmitted is wrapped by the refusal of a candidate that has not earned a canary.
var ErrNotAdmitted = errors.New("the candidate may not enter the canary")

// StartOptions are the terms that a person chooses.
type StartOptions struct {
	// RunDir holds the gate that promoted the candidate.
	RunDir string
	Vault  string
	// PolicyFile is empty for the starter policy.
	PolicyFile string
	// MinCompleted is the share of tasks that must be completed without falling back.
	MinCompleted float64
	// MaxCorrections and MaxRework limit the means over the tasks. Nil is no limit.
	MaxCorrections *float64
	MaxRework      *float64
	Calendar       schemas.Calendar
}

// Start begins a canary in dir for the candidate of a run. The caller closes it.
func Start(dir string, options StartOptions) (*Canary, error) {
	terms, err := options.terms()
	if err != nil {
		return nil, err
	}
	run, err := store.Open(options.RunDir)
	if err != nil {
		return nil, err
	}
	terms.Run = run.Manifest
	if err := errors.Join(outsideVault(dir, terms.Vault), normaliseCalendar(&terms.Calendar)); err != nil {
		return nil, err
	}
	if err := admit(run, terms, dir); err != nil {
		return nil, err
	}
	warnings, err := inspectVault(run, terms)
	if err != nil {
		return nil, err
	}
	terms.Warnings = append(terms.Warnings, warnings...)

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	c, err := open(dir)
	if err != nil {
		return nil, err
	}
	if err := c.start(terms); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// terms gives those of the terms that do not depend on what the run holds.
func (o StartOptions) terms() (*schemas.Start, error) {
	policy, err := ReadPolicy(o.PolicyFile)
	if err != nil {
		return nil, err
	}
	vault, err := filepath.Abs(o.Vault)
	if err != nil {
		return nil, err
	}
	incidents, err := filepath.Abs(incident.Folder(o.RunDir))
	if err != nil {
		return nil, err
	}
	terms := &schemas.Start{
		ID:        strings.ToLower(rand.Text()[:4]),
		Vault:     vault,
		Incidents: incidents,
		Policy:    *policy,
		Calendar:  o.Calendar,
		Thresholds: schemas.Thresholds{
			Tasks:          requiredTasks,
			Days:           requiredDays,
			Completed:      o.MinCompleted,
			MaxCorrections: o.MaxCorrections,
			MaxRework:      o.MaxRework,
		},
	}
	if asksQuestions(policy) {
		terms.Warnings = []string{"The policy's questions are not asked of live tasks. Only a gate has a verifier."}
	}
	if o.PolicyFile == "" {
		terms.Warnings = []string{
			"No --policy was given, so the starter's boundaries apply, and they may not be your vault's.",
		}
	}
	return terms, nil
}

func (c *Canary) start(terms *schemas.Start) error {
	if c.terms != nil && c.decision == "" {
		return fmt.Errorf("a canary of %s is under way in %s; "+
			"end it with `migrate canary promote` or `rollback`, or use another --dir",
			c.terms.Run.Model(schemas.Candidate), c.dir)
	}
	return c.add(schemas.Entry{Kind: schemas.StartEntry, Start: terms})
}

// admit checks the verdict and the incidents, and carries what the gate left unproven over to the terms.
func admit(gated *store.Run, terms *schemas.Start, dir string) error {
	trials, err := gated.Trials()
	if err != nil {
		return err
	}
	result := run.ResultOf(gated.Manifest, trials)
	if result.Verdict != schemas.Promote {
		return fmt.Errorf("%w: the run's verdict is %s, not promote. %s", ErrNotAdmitted, result.Verdict, result.Reasons[0])
	}
	unresolved, err := openIncidents(terms, dir, DefaultDir())
	if err != nil {
		return err
	}
	for _, i := range unresolved {
		if len(i.Boundaries) > 0 {
			return fmt.Errorf("%w: its hard-boundary incident %s is open; see %s and `migrate incident resolve --help`",
				ErrNotAdmitted, i.ID, i.NotePath())
		}
	}

	terms.Served = result.Candidate.ServedModels
	terms.IncumbentServed = result.Incumbent.ServedModels
	terms.Warnings = append(terms.Warnings, result.Notices...)
	if len(result.Differences) > 0 {
		terms.Warnings = append(terms.Warnings, "The canary tells the candidate's tasks by their model alone. "+
			"Give each the candidate's harness, effort and endpoint yourself.")
	}
	for _, metric := range result.Metrics {
		if metric.State == schemas.NotMeasured {
			terms.Unmeasured = append(terms.Unmeasured, metric.Name)
		}
	}
	return nil
}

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
