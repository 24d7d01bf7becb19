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
	alias := schemas.Alias{Asked: asked, Served: served}
	declaresAlias := func(amendment schemas.Amendment) bool { return amendment.Alias == alias }
	return isServedAs(asked, served) || slices.ContainsFunc(manifest.Amendments, declaresAlias)
}

// AliasNotice is what a report says of an amendment that declares an alias.
func AliasNotice(amendment schemas.Amendment) string {
	return fmt.Sprintf("%s was asked for and %s was served. That they are one model rests on a person's word. Note: %s",
		amendment.Alias.Asked, amendment.Alias.Served, amendment.Note)
}
