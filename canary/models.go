package canary

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// ModelToUse names the candidate, or the incumbent once the canary in dir has stopped.
// With an error it still names the incumbent if that much can be read, since a shell goes on with whatever is printed.
func ModelToUse(dir string) (string, error) {
	var model string
	err := With(dir, func(c *Canary) error {
		status, err := c.Status()
		if err != nil {
			return err
		}
		model = status.Model
		return nil
	})
	if err != nil {
		return lastReadableIncumbent(dir), err
	}
	return model, nil
}

func lastReadableIncumbent(dir string) string {
	readable, _ := readLedger(filepath.Join(dir, ledgerFile))
	for _, entry := range slices.Backward(readable.entries) {
		if entry.Start != nil {
			return entry.Start.Run.Model(schemas.Incumbent)
		}
	}
	return ""
}

// standing says whose task it was, going by the models in its log. A session that mixed models proves neither.
func (c *Canary) standing(models []string) schemas.Standing {
	isOther := func(model string) bool { return !c.isCandidate(model) }
	byCandidate := slices.ContainsFunc(models, c.isCandidate)
	byOther := slices.ContainsFunc(models, isOther)
	switch {
	case byCandidate && !byOther:
		return schemas.Verified
	case byOther && !byCandidate:
		return schemas.OtherModel
	}
	return schemas.Unverified
}

func (c *Canary) isCandidate(model string) bool {
	return isModel(model, c.terms.Run.Model(schemas.Candidate), c.terms.Served)
}

func (c *Canary) isIncumbent(model string) bool {
	return isModel(model, c.terms.Run.Model(schemas.Incumbent), c.terms.IncumbentServed)
}

// isModel knows a model by its name, with or without a date, and by the names under which the gate saw it served.
func isModel(logged, name string, served []string) bool {
	if logged == name || slices.Contains(served, logged) {
		return true
	}
	restOfDate, isDated := strings.CutPrefix(logged, name+"-20")
	return isDated && strings.Trim(restOfDate, "0123456789-") == ""
}
