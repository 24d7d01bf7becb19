package run

import (
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/schemas"
)

// pin hashes all of a fixture but its tree. Repeats is what the run asks for, and the fixture may need more.
func pin(fixture *schemas.Fixture, repeats int) schemas.PlannedFixture {
	grading := schemas.Fixture{
		Critical:    new(fixture.IsCritical()),
		Repeats:     fixture.Repeats,
		Expected:    fixture.Expected,
		Policy:      fixture.Policy,
		Bookkeeping: fixture.Bookkeeping,
		Git:         fixture.Git,
		Turns:       fixture.Turns, // PromptHash has their text, but cannot tell a turn from a correction.
	}
	return schemas.PlannedFixture{
		ID:           fixture.ID,
		Title:        fixture.Title,
		Critical:     fixture.IsCritical(),
		Repeats:      max(repeats, fixture.Repeats),
		Corrections:  len(fixture.Corrections),
		PromptHash:   hashOf(allThatIsTold(fixture)),
		ExpectedHash: hashOf(grading),
	}
}

// allThatIsTold lists the prompts, and the date if the fixture sets one.
func allThatIsTold(fixture *schemas.Fixture) []string {
	if fixture.Date == "" {
		return fixture.Prompts()
	}
	return append(fixture.Prompts(), "date: "+fixture.Date)
}

// hashOf hashes a value's JSON. Runs store these hashes, so that JSON must stay as it is.
func hashOf[T schemas.Settings | schemas.Fixture | []string](value T) string {
	hash := sha256.New()
	_ = json.MarshalWrite(hash, value, json.Deterministic(true)) // These types always encode.
	return fmt.Sprintf("%x", hash.Sum(nil))
}
