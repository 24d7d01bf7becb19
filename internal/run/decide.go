package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Decision is what a person chose after seeing a run's results. Every report of the run shows it.
type Decision struct {
	Margins map[schemas.Metric]float64
	// Aliases are written ASKED=SERVED.
	Aliases []string
	// Accept accepts a hold that is only statistical.
	Accept bool
	Note   string
}

// Kind is the kind of run that the decision can be about. Only a gate has margins, and holds to accept.
func (d Decision) Kind() store.Kind {
	if len(d.Margins) > 0 || d.Accept {
		return store.Gate
	}
	return store.Either
}

// Record stores all of the decision, or none of it.
func (d Decision) Record(run *store.Run) error {
	trials, err := run.Trials()
	if err != nil {
		return err
	}
	manifest := run.Manifest
	setMargins(manifest, d.Margins, d.Note)
	for _, pair := range d.Aliases {
		alias, err := findAlias(pair, manifest, trials)
		if err != nil {
			return err
		}
		amend(manifest, schemas.Amendment{Kind: schemas.AliasDeclared, Detail: pair, Alias: alias, Note: d.Note})
	}
	if d.Accept {
		acceptance, err := gate.Acceptance(manifest, trials)
		if err != nil {
			return err
		}
		acceptance.Note = d.Note
		amend(manifest, acceptance)
	}
	return run.SaveManifest(manifest)
}

// findAlias reads ASKED=SERVED, and refuses a pair that no trial shows.
func findAlias(pair string, manifest *schemas.Manifest, trials []*schemas.Trial) (schemas.Alias, error) {
	asked, served, _ := strings.Cut(pair, "=")
	for _, trial := range trials {
		if manifest.Model(trial.Arm) == asked && slices.Contains(trial.ServedModels, served) {
			return schemas.Alias{Asked: asked, Served: served}, nil
		}
	}
	return schemas.Alias{}, fmt.Errorf("--alias %s: no trial asked for %q and was served %q; "+
		"`migrate report` shows both names", pair, asked, served)
}
