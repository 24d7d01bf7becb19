package run

import (
	"path/filepath"
	"testing"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

func TestAnArmIsAModelAndThenItsOwnSettings(t *testing.T) {
	for text, want := range map[string]ArmSpec{
		"opus":                 {Model: "opus"},
		"a,b=c":                {Model: "a,b=c"},
		"low-effort=1":         {Model: "low-effort=1"},
		"a,b=c, harness=codex": {Model: "a,b=c", OwnSettings: OwnSettings{Harness: "codex"}},
		"m,endpoint=http://localhost:1/a=b/,effort=high": {
			Model: "m", OwnSettings: OwnSettings{Effort: "high", Endpoint: "http://localhost:1/a=b"},
		},
	} {
		got, err := ParseArm(text)
		check(t, err)
		wantEqual(t, text, got, want)
	}
	for text, want := range map[string]string{
		"harness=claude":                     "the model comes first",
		"m,effort=":                          "once, with a value",
		"m,effort=low,effort=high":           "once, with a value",
		"m,harness=claude,efort=high":        "can follow the value of harness=",
		"m,endpoint=localhost:11434":         "takes a base URL",
		"m,endpoint=http://localhost/?key=k": "cannot hold",
	} {
		_, err := ParseArm(text)
		wantError(t, err, want)
	}
}

func TestARecheckAllowsANewVersionAndNoOtherSetting(t *testing.T) {
	was := newManifest(1)
	was.Settings = schemas.Settings{Harness: "claude", HarnessVersion: "1.0.0"}
	now := newManifest(1)
	now.Arms = gateArms("old", "old")
	now.Settings = schemas.Settings{Harness: "claude", HarnessVersion: "2.0.0"}
	changed, err := recheckChanges(&store.Run{Manifest: was}, schemas.Incumbent, now)
	check(t, err)
	wantList(t, "with a new version", changed)

	now.Arms[1].Effort = "high"
	changed, err = recheckChanges(&store.Run{Manifest: was}, schemas.Incumbent, now)
	check(t, err)
	wantList(t, "with another effort", changed, `--effort was "" and is now "high"`)
}

func TestARecheckThatWasCutShortWhileCopyingIsNotResumed(t *testing.T) {
	first := newSpec(t, doesTheWork)
	runGate(t, first)
	spec := Spec{Dir: secondRun(first).Dir, Recheck: first.Dir, Pace: first.Pace}
	check(t, spec.PrepareRecheck(typed()))
	run := runGate(t, spec).Run
	run.Manifest.Amendments = nil
	check(t, run.SaveManifest(run.Manifest))

	resumed := Spec{Dir: spec.Dir, Pace: first.Pace}
	check(t, resumed.ResumeGate(typed()))
	_, err := Gate(t.Context(), &resumed, quiet)
	wantError(t, err, "start the recheck again")
}

func TestACandidatesFolderStaysInTheGates(t *testing.T) {
	dir := t.TempDir()
	dirs, err := CandidateDirs(dir, []ArmSpec{{Model: "../a/b:c"}, {Model: "../a/b:c"}, {Model: "模型"}})
	check(t, err)
	wantList(t, "folders", dirs,
		filepath.Join(dir, "1-a-b-c"), filepath.Join(dir, "2-a-b-c"), filepath.Join(dir, "3-candidate"))
}
