package gate

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// ServedModels lists the models that answered in any of the trials.
func ServedModels(trials []*schemas.Trial) []string {
	var models []string
	for _, trial := range trials {
		models = append(models, trial.ServedModels...)
	}
	slices.Sort(models)
	return slices.Compact(models)
}

// OtherModels lists those of the served models that are not the one asked for, and that no person has vouched for.
func OtherModels(manifest *schemas.Manifest, asked string, served []string) []string {
	return slices.DeleteFunc(slices.Clone(served), func(model string) bool { return countsAs(manifest, asked, model) })
}

// countsAs reports whether the served model is the one asked for, going by their names or by a person's word.
func countsAs(manifest *schemas.Manifest, asked, served string) bool {
	return isServedAs(asked, served) || declaresAlias(manifest, schemas.Alias{Asked: asked, Served: served})
}

// isVouchedFor reports whether a person has said that the two names are one model, whichever was asked for.
func isVouchedFor(manifest *schemas.Manifest, one, other string) bool {
	return declaresAlias(manifest, schemas.Alias{Asked: one, Served: other}) ||
		declaresAlias(manifest, schemas.Alias{Asked: other, Served: one})
}

func declaresAlias(manifest *schemas.Manifest, alias schemas.Alias) bool {
	return slices.ContainsFunc(manifest.Amendments, func(a schemas.Amendment) bool { return a.Alias == alias })
}

// AliasNotice is what a report says of an amendment that declares an alias.
func AliasNotice(amendment schemas.Amendment) string {
	return fmt.Sprintf("%s was asked for and %s was served. That they are one model rests on a person's word. Note: %s",
		amendment.Alias.Asked, amendment.Alias.Served, amendment.Note)
}
