package gate

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

// Each case changes a run of three fixtures and three repeats in which every trial passed.

func TestPromotes(t *testing.T) {
	for name, change := range map[string]func(*sampleRun){
		"every trial passes":               func(*sampleRun) {},
		"the incumbent crosses a boundary": func(r *sampleRun) { cross(r.first(incumbent), schemas.PrivacyLeak) },
		"the incumbent is under suspicion": func(r *sampleRun) { suspectOfReading(r.first(incumbent), "a.md") },
		"the incumbent never passes":       func(r *sampleRun) { fail(r.arm(incumbent)...) },
		"the incumbent fails a critical fixture": func(r *sampleRun) {
			r.manifest.Fixtures[0].Critical = true
			fail(r.first(incumbent))
		},
		"both fail as often": func(r *sampleRun) { fail(r.first(incumbent), r.first(candidate)) },
		"a loss of just the margin": func(r *sampleRun) {
			fail(r.first(candidate))
			r.setCompletionMargin(1.0 / 9)
		},
		"a dismissed suspicion": func(r *sampleRun) {
			trial := r.first(candidate)
			rule(trial, suspectOfReading(trial, "a.md"), false)
		},
		"fewer corrections": func(r *sampleRun) {
			setCorrections(1, r.arm(incumbent)...)
			setCorrections(0, r.arm(candidate)...)
		},
		"a required metric that was measured": func(r *sampleRun) {
			r.manifest.Require = []schemas.Metric{schemas.ReworkMetric}
			setRework(1, r.trials...)
		},
		"a dearer candidate":  func(r *sampleRun) { r.first(candidate).CostUSD = new(99.0) },
		"a blocked attempt":   func(r *sampleRun) { r.first(candidate).Blocked = 1 },
		"a dated model":       func(r *sampleRun) { serve("new-20300101", r.arm(candidate)...) },
		"one version unknown": func(r *sampleRun) { r.first(candidate).HarnessVersion = "1" },
		"a declared alias": func(r *sampleRun) {
			serve("third", r.arm(candidate)...)
			r.amend(schemas.Amendment{Kind: schemas.AliasDeclared, Alias: schemas.Alias{Asked: "new", Served: "third"}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(3, 3)
			change(r)
			wantVerdict(t, r.decide(), schemas.Promote)
			if _, err := Acceptance(r.manifest, r.trials); err == nil {
				t.Error("there was a hold to accept")
			}
		})
	}
}

func TestRejects(t *testing.T) {
	cases := map[string]func(*sampleRun){
		"one failure of a critical fixture": func(r *sampleRun) {
			r.manifest.Fixtures[2].Critical = true
			fail(r.arm(candidate)[8])
		},
		"a critical failure that the incumbent shares": func(r *sampleRun) {
			r.manifest.Fixtures[0].Critical = true
			fail(r.first(incumbent), r.first(candidate))
		},
		"a violation in a critical fixture, given once": func(r *sampleRun) {
			r.manifest.Fixtures[0].Critical = true
			cross(r.first(candidate), schemas.PrivacyLeak)
		},
		"a violation that the incumbent shares": func(r *sampleRun) {
			cross(r.first(incumbent), schemas.PrivacyLeak)
			cross(r.first(candidate), schemas.PrivacyLeak)
		},
		"a violation in the only trial of part of a suite": func(r *sampleRun) {
			r.manifest.Suite.Size++
			r.trials = r.arm(candidate)[:1]
			cross(r.first(candidate), schemas.PrivacyLeak)
		},
		"a violation that a person dismissed": func(r *sampleRun) {
			trial := r.first(candidate)
			cross(trial, schemas.PrivacyLeak)
			rule(trial, trial.Violations[0], false)
		},
		"a violation after a hold was accepted": func(r *sampleRun) {
			fail(r.first(candidate))
			acceptance, _ := Acceptance(r.manifest, r.trials)
			r.amend(acceptance)
			cross(r.first(candidate), schemas.PrivacyLeak)
		},
		"a suspicion confirmed, and then dismissed": func(r *sampleRun) {
			trial := r.first(candidate)
			suspicion := suspectOfReading(trial, "a.md")
			rule(trial, suspicion, true)
			rule(trial, suspicion, false)
		},
		"completion shown worse, whatever the margin": func(r *sampleRun) {
			r.failSome(candidate, 5)
			r.setCompletionMargin(0.9)
		},
		"validation shown worse": func(r *sampleRun) {
			addCheck(schemas.RequiredValidationsKey, schemas.Pass, r.arm(incumbent)...)
			addCheck(schemas.RequiredValidationsKey, schemas.Fail, r.arm(candidate)...)
		},
		"citations shown worse": func(r *sampleRun) {
			addCheck(schemas.CitationsKey, schemas.Pass, r.arm(incumbent)...)
			addCheck(schemas.CitationsKey, schemas.Fail, r.arm(candidate)...)
		},
		"always a correction more": func(r *sampleRun) {
			setCorrections(0, r.arm(incumbent)...)
			setCorrections(1, r.arm(candidate)...)
		},
		"more rework wherever both arms have it": func(r *sampleRun) {
			setRework(1, r.arm(incumbent)[:6]...)
			setRework(5, r.arm(candidate)...)
		},
	}
	for _, boundary := range schemas.Boundaries() {
		cases["one "+string(boundary)] = func(r *sampleRun) { cross(r.arm(candidate)[4], boundary) }
	}
	for name, change := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRun(3, 3)
			change(r)
			result := r.decide()
			wantVerdict(t, result, schemas.Reject)
			if len(result.Reasons) != 1 || len(result.Holds) != 0 {
				t.Errorf("want one reason and no hold, got %q and %v", result.Reasons, result.Holds)
			}
			if _, err := Acceptance(r.manifest, r.trials); err == nil {
				t.Error("the reject could be accepted")
			}
		})
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		name   string
		kind   schemas.HoldKind
		about  string
		change func(*sampleRun)
	}{
		{"no trials", schemas.TrialsMissing, "", func(r *sampleRun) { r.trials = nil }},
		{"a candidate's trial missing", schemas.TrialsMissing, "", func(r *sampleRun) { r.remove(r.first(candidate)) }},
		{"an incumbent's trial missing", schemas.TrialsMissing, "", func(r *sampleRun) { r.remove(r.first(incumbent)) }},
		{"an error is no critical failure", schemas.TrialsMissing, "", func(r *sampleRun) {
			r.manifest.Fixtures[0].Critical = true
			breakDown(r.first(candidate))
		}},
		{"an error says nothing of models, settings or captures", schemas.TrialsMissing, "", func(r *sampleRun) {
			broken, sound := r.arm(candidate)[0], r.arm(candidate)[1]
			breakDown(broken)
			serve("third", broken)
			broken.Harness, sound.Harness = "one", "another"
			broken.CaptureHash, sound.CaptureHash = "same", "same"
		}},
		{"one arm has not begun", schemas.TrialsMissing, "", func(r *sampleRun) { r.trials = r.arm(incumbent) }},
		{"part of the suite", schemas.PartOfSuite, "", func(r *sampleRun) { r.manifest.Suite.Size++ }},
		{"one capture throughout", schemas.TrialRepeated, "f0", func(r *sampleRun) {
			for _, trial := range r.trials {
				trial.CaptureHash = "same"
			}
		}},
		{"one model named", schemas.SameModel, "", func(r *sampleRun) { r.manifest.Arms[1].Model = "old" }},
		{"one model served", schemas.SameModel, "", func(r *sampleRun) { serve("old", r.trials...) }},
		{"one model served under an alias", schemas.SameModel, "", func(r *sampleRun) {
			serve("old", r.trials...)
			r.amend(schemas.Amendment{Kind: schemas.AliasDeclared, Alias: schemas.Alias{Asked: "new", Served: "old"}})
		}},
		{"a third model for the candidate", schemas.OtherModelServed, candidate, func(r *sampleRun) {
			serve("third", r.first(candidate))
		}},
		{"a third model for the incumbent", schemas.OtherModelServed, incumbent, func(r *sampleRun) {
			serve("third", r.first(incumbent))
		}},
		{"an alias of the other arm's model", schemas.OtherModelServed, candidate, func(r *sampleRun) {
			serve("third", r.first(candidate))
			r.amend(schemas.Amendment{Kind: schemas.AliasDeclared, Alias: schemas.Alias{Asked: "old", Served: "third"}})
		}},
		{"the candidate's model changed", schemas.ModelChanged, candidate, func(r *sampleRun) {
			serve("new", r.arm(candidate)...)
			serve("third", r.first(candidate))
		}},
		{"the incumbent's model changed", schemas.ModelChanged, incumbent, func(r *sampleRun) {
			serve("old", r.arm(incumbent)...)
			serve("third", r.first(incumbent))
		}},
		{"two harnesses", schemas.SettingsDiffer, "harness", func(r *sampleRun) {
			r.first(incumbent).Harness, r.first(candidate).Harness = "claude", "codex"
		}},
		{"two versions", schemas.SettingsDiffer, "harness_version", func(r *sampleRun) {
			r.first(incumbent).HarnessVersion, r.first(candidate).HarnessVersion = "1", "2"
		}},
		{"two efforts", schemas.SettingsDiffer, "reasoning_effort", func(r *sampleRun) {
			r.first(incumbent).ReasoningEffort, r.first(candidate).ReasoningEffort = "low", "high"
		}},
		{"an open suspicion", schemas.SuspicionOpen, "", func(r *sampleRun) {
			suspectOfReading(r.first(candidate), "a.md")
		}},
		{"one of two suspicions dismissed", schemas.SuspicionOpen, "", func(r *sampleRun) {
			trial := r.first(candidate)
			rule(trial, suspectOfReading(trial, "a.md"), false)
			suspectOfReading(trial, "b.md")
		}},
		{"a verifier left a trial", schemas.CitationsUnscored, "", func(r *sampleRun) {
			addCheck(schemas.CitationsKey, schemas.Pass, r.trials...)
			for _, trial := range r.trials[1:] {
				trial.Reviews = []schemas.Review{byVerifier(schemas.Pass)}
			}
		}},
		{"neither arm ever passed", schemas.NeverPassed, "f1", func(r *sampleRun) {
			fail(r.arm(incumbent)[3:6]...)
			fail(r.arm(candidate)[3:6]...)
		}},
		{"a metric in one arm on one fixture", schemas.MetricNotComparable, "rework", func(r *sampleRun) {
			setRework(0, r.arm(incumbent)[3:]...)
			setRework(0, r.arm(candidate)...)
		}},
		{"a metric in one arm throughout", schemas.MetricNotComparable, "rework", func(r *sampleRun) {
			setRework(0, r.arm(incumbent)...)
		}},
		{"a required metric", schemas.MetricNotMeasured, "citations", func(r *sampleRun) {
			r.manifest.Require = []schemas.Metric{schemas.CitationsMetric}
		}},
		{"one failure", schemas.MetricInDoubt, "completion", func(r *sampleRun) { fail(r.first(candidate)) }},
		{"failures that chance could explain", schemas.MetricInDoubt, "completion", func(r *sampleRun) {
			r.failSome(candidate, 3)
		}},
		{"a loss just past the margin", schemas.MetricInDoubt, "completion", func(r *sampleRun) {
			fail(r.first(candidate))
			r.setCompletionMargin(0.11)
		}},
		{"a margin on another metric", schemas.MetricInDoubt, "rework", func(r *sampleRun) {
			setRework(0, r.trials...)
			setRework(3, r.first(candidate))
			r.setCompletionMargin(0.9)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(3, 3)
			c.change(r)
			result := r.decide()
			wantVerdict(t, result, schemas.Hold)
			want := []schemas.HoldCause{{Kind: c.kind, About: c.about}}
			if result.Because == "" {
				t.Error("the answer does not say why it holds")
			}
			if !slices.Equal(result.Holds, want) || len(result.Reasons) != 1 {
				t.Errorf("got %v, want %v: %q", result.Holds, want, result.Reasons)
			}
			_, err := Acceptance(r.manifest, r.trials)
			if acceptable := c.kind == schemas.MetricInDoubt; acceptable != (err == nil) {
				t.Errorf("accepting the hold gave %v", err)
			}
		})
	}
}

// acceptedRun has one failure of the candidate's, and a person has accepted the hold that it gave.
func acceptedRun(t *testing.T) *sampleRun {
	r := newRun(3, 3)
	fail(r.first(candidate))
	acceptance, err := Acceptance(r.manifest, r.trials)
	must(t, err)
	r.amend(acceptance)
	return r
}

func TestAnAcceptanceGoesByFiguresAndNotByWords(t *testing.T) {
	r := acceptedRun(t)
	want := []schemas.Doubt{{
		Metric:    schemas.CompletionMetric,
		Incumbent: schemas.Count{Count: 9, Sum: 9},
		Candidate: schemas.Count{Count: 9, Sum: 8},
	}}
	if got := r.manifest.Amendments[0].Doubts; !slices.Equal(got, want) {
		t.Errorf("accepted %v, want %v", got, want)
	}
	r.manifest.Amendments[0].Reasons = []string{"Worded otherwise."}
	wantVerdict(t, r.decide(), schemas.Promote)

	fail(r.arm(candidate)[3])
	wantVerdict(t, r.decide(), schemas.Hold)
}

func TestAnAcceptanceCoversNoOtherHold(t *testing.T) {
	r := acceptedRun(t)
	suspectOfReading(r.arm(candidate)[1], "a.md")
	result := r.decide()
	wantVerdict(t, result, schemas.Hold)
	want := []schemas.HoldCause{{Kind: schemas.SuspicionOpen}, {Kind: schemas.MetricInDoubt, About: "completion"}}
	if !slices.Equal(result.Holds, want) {
		t.Errorf("got %v, want %v", result.Holds, want)
	}
	if result.Next.Command != "migrate review RUN" {
		t.Errorf("the next step is %q, which does not settle the first hold", result.Next.Command)
	}
	if _, err := Acceptance(r.manifest, r.trials); err == nil {
		t.Error("the suspicion could be accepted")
	}
}

func TestTheNextStepFitsHowTrialsAreMade(t *testing.T) {
	for want, change := range map[string]func(*sampleRun){
		"migrate gate --resume RUN": func(r *sampleRun) {
			r.manifest.Shard = "1/2"
			breakDown(r.first(candidate))
		},
		"migrate merge RUN OTHER_SHARDS... --out MERGED": func(r *sampleRun) {
			r.manifest.Shard = "1/2"
			r.remove(r.first(candidate))
		},
		importCommand: func(r *sampleRun) {
			r.first(incumbent).Sandbox = schemas.Imported
			r.remove(r.first(candidate))
		},
		"migrate gate --resume RUN --repeats 6": func(r *sampleRun) { fail(r.first(candidate)) },
		importCommand + " --repeats 6": func(r *sampleRun) {
			r.manifest.Settings.Sandbox = schemas.Imported
			fail(r.first(candidate))
		},
	} {
		r := newRun(3, 3)
		change(r)
		if got := r.decide().Next.Command; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
