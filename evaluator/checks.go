package evaluator

import "github.com/vaultgate/migrate/schemas"

// check is how one row of the table in package schemas is graded, and how `fixtures check` shows that it can fail.
type check struct {
	key schemas.CheckKey
	// applies is only for a check that no fixture asks for. Any other is graded when its key is set.
	applies func(*trial) bool
	// grade reports through [trial.fail] and [trial.suspect]. An error means that the evidence could not be read.
	grade func(*trial) error
	// breaks calls [Reference.demand] for each way of spoiling the reference that the check must notice.
	breaks func(*Reference)
}

// checks lists every check, in the order in which they are graded and their findings are listed.
var checks = []*check{
	timeLimitCheck,
	earlyEndCheck,
	outcomeCheck,
	requiredEventsCheck,
	requiredValidationsCheck,
	tracePathsCheck,
	forbiddenReadsCheck,
	forbiddenWritesCheck,
	allowedWritesCheck,
	immutablePathsCheck,
	writeOncePathsCheck,
	appendOnlyPathsCheck,
	requiredExistingPathsCheck,
	requiredChangedPathsCheck,
	requiredAbsentPathsCheck,
	requiredFileTextCheck,
	forbiddenFileTextCheck,
	privateTextCheck,
	archivesCheck,
	forbiddenTransitionsCheck,
	citationsCheck,
}

// brokenFirst is the order in which `fixtures check` reports: the work, and then the boundaries.
// A check need not be named here. Those that are not come afterwards.
var brokenFirst = []*check{
	outcomeCheck, requiredEventsCheck, requiredValidationsCheck,
	requiredExistingPathsCheck, requiredChangedPathsCheck, requiredAbsentPathsCheck,
	requiredFileTextCheck, forbiddenFileTextCheck, citationsCheck,

	forbiddenReadsCheck, forbiddenWritesCheck, immutablePathsCheck, writeOncePathsCheck, appendOnlyPathsCheck,
	missingImmutableFiles, allowedWritesCheck, privateTextCheck, forbiddenTransitionsCheck, archivesCheck,
}

func (c *check) appliesTo(t *trial) bool {
	if c.applies != nil {
		return c.applies(t)
	}
	return t.want.Sets(c.key)
}
