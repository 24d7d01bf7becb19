package canary

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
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
	// PolicyFile is empty for the gate's own policy, or else the starter.
	PolicyFile string
	// MinCompleted is the share of tasks that must be completed without falling back.
	MinCompleted float64
	// MaxCorrections and MaxRework limit the means over the tasks. Nil is no limit.
	MaxCorrections *float64
	MaxRework      *float64
	Calendar       schemas.Calendar
	// Announce, if it is not nil, is told what will be copied before that begins.
	Announce func(Cover)
}

// Start begins a canary in dir for the candidate of a run. The caller closes it.
func Start(dir string, options StartOptions) (*Canary, error) {
	run, err := store.Open(options.RunDir)
	if err != nil {
		return nil, err
	}
	terms, err := options.terms(run.Manifest)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(outsideVault(dir, terms.Vault), normaliseCalendar(&terms.Calendar)); err != nil {
		return nil, err
	}
	if err := admit(run, terms, dir); err != nil {
		return nil, err
	}
	live, err := snapshot.List(terms.Vault)
	if err != nil {
		return nil, fmt.Errorf("%w; check --vault", err)
	}
	warnings, err := inspectVault(run, live.Entries)
	if err != nil {
		return nil, err
	}
	terms.Warnings = append(terms.Warnings, warnings...)
	terms.PolicyWarnings = append(terms.PolicyWarnings, inspectPolicy(&terms.Policy, live.Entries)...)

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	c, err := open(dir)
	if err != nil {
		return nil, err
	}
	announce := func() {
		if options.Announce != nil {
			options.Announce(coverOf(terms.Vault, live))
		}
	}
	if err := c.start(terms, announce); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// terms gives those of the terms that do not depend on the run's trials.
func (o StartOptions) terms(gate *schemas.Manifest) (*schemas.Start, error) {
	policy, warnings, err := choosePolicy(o.PolicyFile, gate)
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
		ID:             strings.ToLower(rand.Text()[:4]),
		Vault:          vault,
		Run:            gate,
		Incidents:      incidents,
		PolicyWarnings: warnings,
		Policy:         *policy,
		Calendar:       o.Calendar,
		Thresholds: schemas.Thresholds{
			Tasks:          requiredTasks,
			Days:           requiredDays,
			Completed:      o.MinCompleted,
			MaxCorrections: o.MaxCorrections,
			MaxRework:      o.MaxRework,
		},
	}
	return terms, nil
}

// start keeps the first copies, so that no task has to wait for them.
func (c *Canary) start(terms *schemas.Start, announce func()) error {
	if c.terms != nil && c.decision == "" {
		return fmt.Errorf("a canary of %s is under way in %s; "+
			"end it with `migrate canary promote` or `rollback`, or use another --dir",
			c.terms.Run.Model(schemas.Candidate), c.dir)
	}
	announce()
	if err := c.keepFirstCopies(terms); err != nil {
		return err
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
