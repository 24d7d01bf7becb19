package run

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vaultgate/migrate/schemas"
)

// setMargins changes the margins of a run that has begun, and records that it did.
func setMargins(manifest *schemas.Manifest, margins map[schemas.Metric]float64, note string) {
	for _, metric := range slices.Sorted(maps.Keys(margins)) {
		was, now := manifest.Margin(metric), margins[metric]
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

// hasAmendment goes by kind and detail alone.
func hasAmendment(manifest *schemas.Manifest, like schemas.Amendment) bool {
	return slices.ContainsFunc(manifest.Amendments, func(a schemas.Amendment) bool {
		return a.Kind == like.Kind && a.Detail == like.Detail
	})
}
