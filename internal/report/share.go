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
	hide := scrub.New(private)
	// Going through JSON reaches every string, those of fields yet to be added too. Named types, such as a status, stay as they are.
	data, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true), json.WithMarshalers(json.MarshalToFunc(func(out *jsontext.Encoder, text string) error {
		return out.WriteToken(jsontext.String(hide(text)))
	})))
	shared := &schemas.Result{}
	if err == nil {
		err = json.Unmarshal(data, shared)
	}
	if err != nil {
		return Shared{}, err
	}
	settings := &shared.Settings
	settings.Command, settings.Scripts, settings.Readable, settings.Connectable = "", nil, nil, nil
	ids := map[string]string{}
	for i, fixture := range r.Fixtures {
		if shared.Fixtures[i].ID != fixture.ID { // Two hidden names must not become one.
			shared.Fixtures[i].ID += fmt.Sprintf("-%d", i+1)
		}
		ids[fixture.ID] = shared.Fixtures[i].ID
	}
	for i, trial := range shared.Trials {
		trial.Fixture, trial.Arm = ids[r.Trials[i].Fixture], r.Trials[i].Arm
		if trial.Error != "" {
			trial.Error = "the infrastructure failed; its message is kept in the run"
		}
		summariseFindings(trial)
	}
	return Shared{shared}, nil
}

func summariseFindings(trial *schemas.Trial) {
	for _, findings := range [][]schemas.Finding{trial.Faults, trial.Violations, trial.Suspicions} {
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
			trial.Reviews[i].About, trial.Reviews[i].Suspicion = &about, about.Text
		}
	}
}

// summarised keeps only what is named here, so a field that is added later stays private.
func summarised(f schemas.Finding) schemas.Finding {
	return schemas.Finding{Kind: f.Kind, Check: f.Check, Boundary: f.Boundary, Text: f.Summary()}
}
