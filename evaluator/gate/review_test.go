package gate

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestWhoseVerdictOnCitationsCounts(t *testing.T) {
	const pass, failed = schemas.Pass, schemas.Fail
	byPerson := func(verdict schemas.Status) schemas.Review { return schemas.Review{Citations: verdict} }
	for _, c := range []struct {
		name    string
		links   schemas.Status
		reviews []schemas.Review
		want    schemas.Status
	}{
		{"a person over sound links", pass, []schemas.Review{byPerson(failed)}, failed},
		{"a person where links are not checked", "", []schemas.Review{byPerson(pass)}, pass},
		{"a person's last word", pass, []schemas.Review{byPerson(failed), byPerson(pass), {Note: "later"}}, pass},
		{"a person over a later verifier", pass, []schemas.Review{byPerson(failed), byVerifier(pass)}, failed},
		{"a verifier over sound links", pass, []schemas.Review{byVerifier(failed)}, failed},
		{"no verifier where links are not checked", "", []schemas.Review{byVerifier(pass)}, ""},
		{"a broken link over both", failed, []schemas.Review{byPerson(pass), byVerifier(pass)}, failed},
	} {
		trial := &schemas.Trial{Reviews: c.reviews}
		if c.links != "" {
			addCheck(schemas.CitationsKey, c.links, trial)
		}
		if got := Reviewed(trial).StatusOf(schemas.CitationsKey); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestACheckIsUnsureUntilEachSuspicionIsRuledOn(t *testing.T) {
	for confirmed, want := range map[bool]schemas.Status{false: schemas.Pass, true: schemas.Fail} {
		trial := &schemas.Trial{Status: schemas.Pass}
		first := suspectOfReading(trial, "a.md")
		second := suspectOfReading(trial, "b.md")
		rule(trial, first, false)
		if got := Reviewed(trial).StatusOf(schemas.ForbiddenReadsKey); got != schemas.Unsure {
			t.Errorf("with a suspicion open, the check is %s", got)
		}
		rule(trial, second, confirmed)
		got := Reviewed(trial)
		if got.Status != want || got.StatusOf(schemas.ForbiddenReadsKey) != want || len(got.Suspicions) != 0 {
			t.Errorf("confirmed %t: got %+v, want %s", confirmed, got, want)
		}
	}
}

func TestTheLastReworkEnteredCounts(t *testing.T) {
	trial := &schemas.Trial{Reviews: []schemas.Review{{ReworkMinutes: new(9.0)}, {ReworkMinutes: new(2.0)}, {}}}
	if got := *Reviewed(trial).ReworkMinutes; got != 2 {
		t.Errorf("got %g minutes", got)
	}
}
