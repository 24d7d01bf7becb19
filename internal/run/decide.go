package run

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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
		asked, served, _ := strings.Cut(pair, "=")
		happened := func(t *schemas.Trial) bool {
			return manifest.Model(t.Arm) == asked && slices.Contains(t.ServedModels, served)
		}
		if !slices.ContainsFunc(trials, happened) {
			return fmt.Errorf("--alias %s: no trial asked for %q and was served %q; `migrate report` shows both names",
				pair, asked, served)
		}
		alias := schemas.Alias{Asked: asked, Served: served}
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

// setMargins changes the margins of a run that has begun, and records that it did.
func setMargins(manifest *schemas.Manifest, margins map[schemas.Metric]float64, note string) {
	for _, metric := range slices.Sorted(maps.Keys(margins)) {
		was, now := manifest.Margins[metric], margins[metric]
		if was == now {
			continue
		}
		detail := fmt.Sprintf("%s from %g to %g", metric, was, now)
		amend(manifest, schemas.Amendment{Kind: schemas.MarginChanged, Detail: detail, Note: note})
		if manifest.Margins == nil {
			manifest.Margins = map[schemas.Metric]float64{}
		}
		manifest.Margins[metric] = now
	}
}

func amend(manifest *schemas.Manifest, amendment schemas.Amendment) {
	amendment.Time = time.Now().UTC()
	manifest.Amendments = append(manifest.Amendments, amendment)
}

func hasAmendment(manifest *schemas.Manifest, like schemas.Amendment) bool {
	return slices.ContainsFunc(manifest.Amendments, func(a schemas.Amendment) bool {
		return a.Kind == like.Kind && a.Detail == like.Detail
	})
}
