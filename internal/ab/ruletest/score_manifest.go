package ruletest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

const maxSkills = 5000

// manifest is a loss-bundle-manifest.json, which chooses the run that counts for each skill.
type manifest struct {
	Target *float64        `json:"target_normalized"`
	Skills []manifestSkill `json:"skills"`
}

// manifestSkill may give counts of its own. Each stands in for that in the run's score.md.
type manifestSkill struct {
	Name  string   `json:"name"`
	Run   string   `json:"canonical_run"`
	Red   *float64 `json:"red"`
	Green *float64 `json:"green"`
	Size  *int     `json:"rubric_max"`
}

func (m manifestSkill) givesEveryCount() bool { return m.Red != nil && m.Green != nil && m.Size != nil }

func (m manifestSkill) givesAnyCount() bool { return m.Red != nil || m.Green != nil || m.Size != nil }

func (m manifestSkill) override(loss Loss) Loss {
	if m.Red != nil {
		loss.Baseline = *m.Red
	}
	if m.Green != nil {
		loss.Treatment = *m.Green
	}
	if m.Size != nil {
		loss.Size = *m.Size
	}
	return loss
}

func readManifest(path string) (*manifest, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return nil, jsonError(path, 1, text, err)
	}
	if m.Target != nil && (*m.Target < 0 || *m.Target > 1) {
		return nil, fmt.Errorf("%s: target_normalized must be from 0 to 1", path)
	}
	if len(m.Skills) > maxSkills {
		return nil, fmt.Errorf("%s: more than the limit of %d skills", path, maxSkills)
	}
	return &m, nil
}

// readChosen takes the target and the runs that the manifest at path chooses.
func (s *Scores) readChosen(path string, rubrics []string) error {
	m, err := readManifest(path)
	if err != nil {
		return err
	}
	if m.Target != nil {
		s.Target = *m.Target
	}
	for _, skill := range m.Skills {
		if err := s.addChosen(path, skill); err != nil {
			return err
		}
	}
	for _, skill := range s.skillsWithoutLoss(rubrics) {
		s.warn("%s is not in the manifest, so not in the mean", skill)
	}
	return nil
}

func (s *Scores) addChosen(manifestPath string, skill manifestSkill) error {
	if skill.Name == "" || s.hasLoss(skill.Name) {
		return fmt.Errorf("%s: each skill needs a name of its own, and %q is not one", manifestPath, skill.Name)
	}
	dir := filepath.Join(filepath.Dir(manifestPath), skill.Name)
	losses, err := s.chosenLosses(dir, skill)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s: %s has no score.md in %q; correct canonical_run, or give red, green and rubric_max",
			manifestPath, skill.Name, skill.Run)
	}
	if err != nil {
		return err
	}
	for _, loss := range losses {
		if !loss.isPossible() {
			return fmt.Errorf("%s: %s: %s", manifestPath, skill.Name, impossibleLoss)
		}
	}
	if skill.givesAnyCount() {
		s.warn("%s: counts come from the manifest, not from a score.md", skill.Name)
	}
	s.names[absolute(dir)] = skill.Name
	s.add(dir, losses)
	return nil
}

// chosenLosses reads no score.md if the manifest gives every count.
func (s *Scores) chosenLosses(dir string, skill manifestSkill) ([]Loss, error) {
	if skill.givesEveryCount() {
		return []Loss{skill.override(Loss{})}, nil
	}
	losses, err := s.readScoreFile(filepath.Join(dir, skill.Run, scoreFile))
	if err != nil {
		return nil, err
	}
	for i, loss := range losses {
		losses[i] = skill.override(loss)
	}
	return losses, nil
}
