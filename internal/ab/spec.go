package ab

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Spec is what a user asks of an A/B run.
type Spec struct {
	run.Spec
	schemas.ABSettings
	Models []string
	// Control adds a made-up rule, which shows whether the arms are kept apart.
	Control bool
	// Apply adds the measured rows to each fixture's Observed section.
	Apply bool
}

// APIs lists the subjects that are called directly, with no agent CLI.
func APIs() []string { return []string{modelapi.Anthropic, modelapi.OpenAI} }

func isAPI(name string) bool { return slices.Contains(APIs(), name) }

// IsDirect reports whether the subject is an API, which has no vault and no tools.
func (s *Spec) IsDirect() bool { return isAPI(s.Harness) }

// ResumeAB takes what was not given from the A/B run in the spec's folder.
func (s *Spec) ResumeAB(given run.Given) error {
	stored, err := store.AB.Open(s.Dir)
	if err != nil {
		return err
	}
	manifest := stored.Manifest
	settings := manifest.AB
	s.Marker = settings.Marker
	if len(s.Paths) == 0 {
		s.Paths = settings.Paths
	}
	run.Inherit(given, "fixture", &s.Only, selectedVaultFixtures(manifest))
	run.Inherit(given, "model", &s.Models, manifest.ABModels())
	run.Inherit(given, "rule", &s.Rule, settings.Rule)
	run.Inherit(given, "rubric", &s.Rubric, settings.Rubric)
	run.Inherit(given, "target", &s.Target, settings.Target)
	run.Inherit(given, "price", &s.Prices, settings.Prices)
	run.Inherit(given, "base-url", &s.BaseURL, settings.BaseURL)
	run.Inherit(given, "temperature", &s.Temperature, settings.Temperature)
	run.Inherit(given, "token-cap", &s.TokenCap, settings.TokenCap)
	run.Inherit(given, "reply-tokens", &s.ReplyTokens, settings.ReplyTokens)
	run.Inherit(given, "verifier", &s.Verifier, settings.Verifier)
	run.Inherit(given, "verifier-api", &s.VerifierAPI, settings.VerifierAPI)
	run.Inherit(given, "verifier-url", &s.VerifierURL, settings.VerifierURL)
	run.Inherit(given, "votes", &s.Votes, settings.Votes)
	return s.Resume(manifest, given)
}

// selectedVaultFixtures is empty for a run of a whole suite.
func selectedVaultFixtures(manifest *schemas.Manifest) []string {
	if len(manifest.Fixtures) >= manifest.Suite.Size {
		return nil
	}
	var ids []string
	for _, fixture := range manifest.Fixtures {
		if fixture.Test.Kind == schemas.VaultTest {
			ids = append(ids, fixture.ID)
		}
	}
	return ids
}

// makePathsAbsolute lets the run be resumed from any folder.
func (s *Spec) makePathsAbsolute() {
	s.Rule = absolute(s.Rule)
	s.Rubric = absolute(s.Rubric)
	for i, path := range s.Paths {
		s.Paths[i] = absolute(path)
	}
}

func absolute(path string) string {
	whole, err := filepath.Abs(path)
	if err != nil || path == "" {
		return path
	}
	return whole
}

// arms gives each model its baseline and its treatment. From the second model on, their names end in its number.
func arms(models []string) []schemas.Arm {
	var all []schemas.Arm
	for i, model := range models {
		suffix := ""
		if i > 0 {
			suffix = "." + strconv.Itoa(i+1)
		}
		baseline := schemas.Arm{Name: schemas.Baseline + suffix, Model: model}
		treatment := schemas.Arm{Name: schemas.Treatment + suffix, Model: model, Treated: true}
		all = append(all, baseline, treatment)
	}
	return all
}
