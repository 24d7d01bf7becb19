package ab

import (
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const (
	// An output that is larger than this is not read for a sample.
	mostOutputMiB = 64
	// A sample is cut here. The trial's folder has the whole.
	mostSampleBytes = 20_000
)

// addEvidence gives each rule its text and its sample, as far as the run's folder still has them.
// They decide nothing, so a run that has lost one is reported without it.
func (r *report) addEvidence(stored *store.Run) {
	for i, rule := range r.Rules {
		if rule.Kind == schemas.ControlTest {
			continue
		}
		_, treatment := r.armsOf(rule.Model)
		r.Rules[i].Text = storedRule(stored, rule.Fixtures[0].ID, treatment)
		if chosen, found := r.chooseSample(rule); found {
			r.Rules[i].Sample = readSample(stored, rule.Kind, chosen)
		}
	}
}

// storedRule finds the rule where [withRule] put it, at the end of a contract. Its hash proves that it is whole.
func storedRule(stored *store.Run, fixture string, treatment schemas.Arm) string {
	without, err := stored.Input(fixture)
	if err != nil {
		return ""
	}
	with, err := stored.InputOf(fixture, treatment)
	if err != nil {
		return ""
	}
	changes, err := tree.Diff(without.Before, with.Before)
	if err != nil {
		return ""
	}
	planned, _ := stored.Manifest.Fixture(fixture)
	for _, change := range changes {
		before, _ := change.Before.Bytes() // A file that cannot be read does not match the hash.
		after, _ := change.After.Bytes()
		added := strings.TrimPrefix(string(after), contractLead(before))
		if ruleHash(added) == planned.Test.RuleHash {
			return added
		}
	}
	return ""
}

// readSample is nil if the run has lost any part of it.
func readSample(stored *store.Run, kind schemas.TestKind, chosen chosenSample) *schemas.ABSample {
	input, err := stored.Input(chosen.fixture)
	if err != nil {
		return nil
	}
	baseline, err := readSampledTrial(stored, kind, chosen.baseline)
	if err != nil {
		return nil
	}
	treatment, err := readSampledTrial(stored, kind, chosen.treatment)
	if err != nil {
		return nil
	}
	return &schemas.ABSample{
		Fixture:   chosen.fixture,
		Prompt:    input.Fixture.Prompt,
		Chosen:    chosen.how,
		Baseline:  baseline,
		Treatment: treatment,
	}
}

func readSampledTrial(stored *store.Run, kind schemas.TestKind, trial *schemas.Trial) (schemas.SampledTrial, error) {
	var output string
	var err error
	switch {
	case isAPI(stored.Manifest.Settings.Harness):
		output, err = savedOutput(stored, trial)
		output = modelapi.WithoutThinking(output)
	case kind == schemas.VaultTest || endedEarly(trial):
		output, err = agentOutput(stored, trial)
	default:
		output, err = savedOutput(stored, trial)
	}
	return schemas.SampledTrial{
		Folder:   trial.Folder,
		Failures: trial.Failures,
		Output:   phrase.Shorten(output, mostSampleBytes),
	}, err
}

// savedOutput reads an API's reply, or what an agent's checks were applied to.
func savedOutput(stored *store.Run, trial *schemas.Trial) (string, error) {
	data, err := textfile.Bytes(filepath.Join(stored.Dir, trial.Folder, schemas.OutputFile), mostOutputMiB)
	return string(data), err
}

// agentOutput puts together what an agent said and changed, for a trial that saved no output.
func agentOutput(stored *store.Run, trial *schemas.Trial) (string, error) {
	input, err := stored.InputFor(trial.Slot)
	if err != nil {
		return "", err
	}
	evidence, err := stored.Evidence(trial, input.Before)
	if err != nil {
		return "", err
	}
	parts, err := saidAndChanged(evidence.Transcript, input.Before, evidence.After, textdiff.Plain)
	for i, part := range parts {
		parts[i] = strings.TrimRight(part, "\n")
	}
	return strings.Join(parts, "\n\n"), err
}
