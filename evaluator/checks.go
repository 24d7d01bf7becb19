package evaluator

import "github.com/vaultgate/migrate/schemas"

// check is how one row of the table in package schemas is graded, and how `fixtures check` shows that it can fail.
type check struct {
	key schemas.CheckKey
	// applies is only for a check that no fixture asks for. Any other is graded when its key is set.
	applies func(*trial) bool
	// grade reports through [trial.fail] and [trial.suspect]. An error means that the evidence could not be read.
	// A key that only loosens others has none.
	grade func(*trial) error
	// breaks calls [Reference.demand] for each way of spoiling the reference that the check must notice.
	breaks func(*Reference)
}

// checks holds what each check's own file has registered. The table in package schemas gives their order.
var checks = map[schemas.CheckKey]check{}

func register(c check) {
	if _, taken := checks[c.key]; taken {
		panic("two graders for " + c.key)
	}
	checks[c.key] = c
}

func (c check) appliesTo(t *trial) bool {
	if c.applies != nil {
		return !t.fromPolicy && c.applies(t) // Once is enough.
	}
	return t.want.Sets(c.key)
}
