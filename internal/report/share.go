package report

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

// Shared is a result that may leave the machine. Only [Share] makes one.
type Shared struct{ result *schemas.Result }

// Share copies a result without its evidence, error texts, command line, private values and home paths.
// Each finding is reduced to its kind and files, so that it quotes neither a fixture nor a model.
func Share(r *schemas.Result, private []string) (Shared, error) {
	shared, err := scrubbedCopy(r, scrub.New(private))
	if err != nil {
		return Shared{}, err
	}
	shared.Settings.Command = ""
	shared.Settings.Scripts = nil
	shared.Settings.Readable = nil
	shared.Settings.Connectable = nil
	restoreSlots(shared, r)
	for _, trial := range shared.Trials {
		if trial.Error != "" {
			trial.Error = "the infrastructure failed; its message is kept in the run"
		}
		summariseFindings(trial)
		trial.Unasked = nil
		trial.Verification = nil
	}
	for i := range shared.Unasked {
		shared.Unasked[i].Part = ""
		shared.Unasked[i].Ask = ""
	}
	if shared.Coverage != nil {
		hideQuestions(shared.Coverage.Rules)
	}
	return Shared{result: shared}, nil
}

func hideQuestions(rules []schemas.RuleCoverage) {
	for i, rule := range rules {
		if rule.Key == schemas.QuestionsKey {
			rules[i].Text = "A question about " + rule.In
		}
	}
}

// scrubbedCopy goes through JSON to reach every string, those of fields yet to be added too.
// Named types, such as a status, stay as they are.
func scrubbedCopy(r *schemas.Result, hide scrub.Scrubber) (*schemas.Result, error) {
	scrubString := json.MarshalToFunc(func(out *jsontext.Encoder, text string) error {
		return out.WriteToken(jsontext.String(hide(text)))
	})
	data, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true), json.WithMarshalers(scrubString))
	if err != nil {
		return nil, err
	}
	scrubbed := &schemas.Result{}
	if err := json.Unmarshal(data, scrubbed); err != nil {
		return nil, err
	}
	return scrubbed, nil
}

// restoreSlots gives each trial its own slot again, in case a private value was in the name of a fixture or an arm.
func restoreSlots(shared, original *schemas.Result) {
	sharedIDs := map[string]string{}
	for i, fixture := range original.Fixtures {
		if shared.Fixtures[i].ID != fixture.ID { // Two hidden names must not become one.
			shared.Fixtures[i].ID += fmt.Sprintf("-%d", i+1)
		}
		sharedIDs[fixture.ID] = shared.Fixtures[i].ID
	}
	for i, trial := range original.Trials {
		shared.Trials[i].Fixture = sharedIDs[trial.Fixture]
		shared.Trials[i].Arm = trial.Arm
	}
	for i, example := range original.Examples {
		if example != nil {
			shared.Examples[i] = &schemas.Slot{Fixture: sharedIDs[example.Fixture], Arm: example.Arm, Repeat: example.Repeat}
		}
	}
}

func summariseFindings(trial *schemas.Trial) {
	for _, findings := range [][]schemas.Finding{trial.Faults, trial.Violations, trial.Suspicions, trial.Remarks} {
		for i, finding := range findings {
			findings[i] = summarised(finding)
		}
	}
	trial.Failures = nil
	for _, fault := range trial.Faults {
		trial.Failures = append(trial.Failures, fault.Text)
	}
	for i, review := range trial.Reviews {
		if review.About != nil {
			about := summarised(*review.About)
			trial.Reviews[i].About = &about
			trial.Reviews[i].Suspicion = about.Text
		}
	}
}

// summarised keeps only what is named here, so a field that is added later stays private.
func summarised(f schemas.Finding) schemas.Finding {
	return schemas.Finding{Kind: f.Kind, Check: f.Check, Boundary: f.Boundary, Path: f.Path, Text: f.Summary()}
}
