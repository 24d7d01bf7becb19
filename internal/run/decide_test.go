package run

import (
	"testing"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

func decide(dir string, decision Decision) (*Outcome, error) {
	return Amend(dir, decision.Kind(), decision.Record, Conclude)
}

func TestAnAcceptedHoldPromotesUntilTheEvidenceChanges(t *testing.T) {
	spec := newSpec(t, missesOnce)
	spec.Repeats = 3
	wantEqual(t, "verdict", runGate(t, spec).Result.Verdict, schemas.Hold)

	accepted, err := decide(spec.Dir, Decision{Accept: true, Note: "A typo."})
	check(t, err)
	wantEqual(t, "once accepted", accepted.Result.Verdict, schemas.Promote)
	wantList(t, "amendments", amendmentKinds(accepted.Run.Manifest), schemas.HoldAccepted)
	wantEqual(t, "note", accepted.Run.Manifest.Amendments[0].Note, "A typo.")

	spec.Repeats = 4
	wantEqual(t, "with more trials", runGate(t, spec).Result.Verdict, schemas.Hold)
}

func TestAMarginIsRecordedWhenItChanges(t *testing.T) {
	spec := newSpec(t, missesOnce)
	spec.Repeats = 3
	runGate(t, spec)
	decision := Decision{Margins: map[schemas.Metric]float64{schemas.CompletionMetric: 0.4}, Note: "Bearable."}
	for range 2 {
		outcome, err := decide(spec.Dir, decision)
		check(t, err)
		wantEqual(t, "verdict", outcome.Result.Verdict, schemas.Promote)
		wantList(t, "amendments", amendmentKinds(outcome.Run.Manifest), schemas.MarginChanged)
	}
}

func TestARefusedDecisionStoresNoneOfItsParts(t *testing.T) {
	spec := newSpec(t, trespasses)
	runGate(t, spec)
	_, err := decide(spec.Dir, Decision{Margins: map[schemas.Metric]float64{schemas.CompletionMetric: 0.9}, Accept: true})
	wantError(t, err, "nothing overrides a reject")
	run, err := store.Open(spec.Dir)
	check(t, err)
	wantList(t, "amendments", amendmentKinds(run.Manifest))
	wantEqual(t, "margins", len(run.Manifest.Margins), 0)
}

func TestAnAliasMustBeOneThatATrialShows(t *testing.T) {
	run := newRun(t, newManifest(1))
	served := &schemas.Trial{Slot: candidate("note", 1), Status: schemas.Pass, ServedModels: []string{"proxy"}}
	check(t, storeTrial(run, served))
	wantError(t, Decision{Aliases: []string{"old=proxy"}}.Record(run), "no trial asked for")
	wantError(t, Decision{Aliases: []string{"new=other"}}.Record(run), "no trial asked for")

	check(t, Decision{Aliases: []string{"new=proxy"}}.Record(run))
	wantList(t, "amendments", amendmentKinds(run.Manifest), schemas.AliasDeclared)
	wantEqual(t, "alias", run.Manifest.Amendments[0].Alias, schemas.Alias{Asked: "new", Served: "proxy"})
}

func TestOnlyAnAliasAppliesToAnABRun(t *testing.T) {
	margins := map[schemas.Metric]float64{schemas.CompletionMetric: 0.1}
	wantEqual(t, "an alias", Decision{Aliases: []string{"a=b"}}.Kind(), store.Either)
	wantEqual(t, "a margin", Decision{Margins: margins}.Kind(), store.Gate)
	wantEqual(t, "an acceptance", Decision{Accept: true}.Kind(), store.Gate)
}
