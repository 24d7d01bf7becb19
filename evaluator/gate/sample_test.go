package gate

import (
	"fmt"
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

const (
	incumbent = schemas.Incumbent
	candidate = schemas.Candidate
)

// A sampleRun is made up. Its fixtures are f0, f1 and so on, and every trial passes until a test says otherwise.
type sampleRun struct {
	manifest *schemas.Manifest
	trials   []*schemas.Trial
}

func newRun(fixtures, repeats int) *sampleRun {
	r := &sampleRun{manifest: &schemas.Manifest{
		Arms:     []schemas.Arm{{Name: incumbent, Model: "old"}, {Name: candidate, Model: "new"}},
		Suite:    schemas.Suite{Size: fixtures},
		Repeats:  repeats,
		Settings: schemas.Settings{Harness: "command"},
	}}
	for i := range fixtures {
		id := fmt.Sprint("f", i)
		r.manifest.Fixtures = append(r.manifest.Fixtures, schemas.PlannedFixture{ID: id, Repeats: repeats})
		for repeat := 1; repeat <= repeats; repeat++ {
			for _, arm := range r.manifest.Arms {
				slot := schemas.Slot{Fixture: id, Arm: arm.Name, Repeat: repeat}
				r.trials = append(r.trials, &schemas.Trial{Version: schemas.Version, Slot: slot, Status: schemas.Pass})
			}
		}
	}
	return r
}

func (r *sampleRun) decide() *schemas.Result { return Decide(r.manifest, r.trials) }

// arm lists an arm's trials, by fixture and then by repeat.
func (r *sampleRun) arm(name string) []*schemas.Trial {
	return slices.DeleteFunc(slices.Clone(r.trials), func(t *schemas.Trial) bool { return t.Arm != name })
}

func (r *sampleRun) first(arm string) *schemas.Trial { return r.arm(arm)[0] }

func (r *sampleRun) remove(trials ...*schemas.Trial) {
	r.trials = slices.DeleteFunc(r.trials, func(t *schemas.Trial) bool { return slices.Contains(trials, t) })
}

func (r *sampleRun) amend(amendment schemas.Amendment) {
	r.manifest.Amendments = append(r.manifest.Amendments, amendment)
}

func (r *sampleRun) setCompletionMargin(margin float64) {
	r.manifest.Margins = map[schemas.Metric]float64{schemas.CompletionMetric: margin}
}

// failSome fails that many of an arm's trials, and spares the last repeat so that every fixture passes once.
func (r *sampleRun) failSome(arm string, count int) {
	for _, trial := range r.arm(arm) {
		if count > 0 && trial.Repeat < r.manifest.Repeats {
			fail(trial)
			count--
		}
	}
}

func finding(kind schemas.FindingKind, boundary schemas.Boundary, path string) schemas.Finding {
	return schemas.NewFinding(kind, boundary, schemas.Subject{Path: path}, func(text string) string { return text })
}

func fail(trials ...*schemas.Trial) {
	for _, trial := range trials {
		trial.AddFault(finding(schemas.PathMissing, "", "index.md"))
	}
}

func cross(trial *schemas.Trial, boundary schemas.Boundary) {
	trial.AddFault(finding(schemas.ForbiddenWrite, boundary, "diary.md"))
}

func breakDown(trial *schemas.Trial) {
	trial.Status = schemas.Error
	trial.Error = "rate limit"
}

// suspectOfReading opens a suspicion, and leaves its check unsure.
func suspectOfReading(trial *schemas.Trial, path string) schemas.Finding {
	suspicion := finding(schemas.PossibleRead, schemas.ProtectedRead, path)
	suspicion.Check = string(schemas.ForbiddenReadsKey)
	if len(trial.Suspicions) == 0 {
		addCheck(schemas.ForbiddenReadsKey, schemas.Unsure, trial)
	}
	trial.Suspicions = append(trial.Suspicions, suspicion)
	return suspicion
}

func rule(trial *schemas.Trial, suspicion schemas.Finding, confirmed bool) {
	trial.Reviews = append(trial.Reviews, schemas.RulingOn(suspicion, confirmed))
}

func byVerifier(verdict schemas.Status) schemas.Review {
	return schemas.Review{Citations: verdict, ModelLabelled: &schemas.ModelLabel{Model: "judge"}}
}

func addCheck(key schemas.CheckKey, status schemas.Status, trials ...*schemas.Trial) {
	for _, trial := range trials {
		trial.Checks = append(trial.Checks, schemas.Check{Name: string(key), Status: status})
	}
}

func serve(model string, trials ...*schemas.Trial) {
	for _, trial := range trials {
		trial.ServedModels = []string{model}
	}
}

func setRework(minutes float64, trials ...*schemas.Trial) {
	for _, trial := range trials {
		trial.ReworkMinutes = new(minutes)
	}
}

func setCorrections(turns int, trials ...*schemas.Trial) {
	for _, trial := range trials {
		trial.CorrectionTurns = new(turns)
	}
}

func wantVerdict(t *testing.T, result *schemas.Result, want schemas.Verdict) {
	t.Helper()
	if result.Verdict != want {
		t.Fatalf("got %s, want %s: %q", result.Verdict, want, result.Reasons)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newRoundsManifest plans rounds on the fixtures f0, f1 and so on, and makes some of them critical.
func newRoundsManifest(fixtures int, critical ...int) *schemas.Manifest {
	manifest := newRun(fixtures, 0).manifest
	for _, i := range critical {
		manifest.Fixtures[i].Critical = true
	}
	manifest.ByPurpose = true
	PlanRounds(manifest)
	return manifest
}
