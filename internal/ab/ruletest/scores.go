package ruletest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/ab/answer"
)

// Scores is what people recorded of earlier runs. Nothing in it has been graded again.
type Scores struct {
	// Target is the manifest's, or DefaultTarget.
	Target float64

	losses []Loss
	// unscored names the skills that have a rubric and no score.
	unscored []string
	warnings []string
	names    skillNames
}

// ReadScores reads the runs that a manifest at or under path chooses.
// Without one, it takes each skill's latest score.md.
func ReadScores(path string) (*Scores, error) {
	files, err := find([]string{path}, func(file string) bool {
		return slices.Contains([]string{manifestFile, rubricFile, scoreFile}, filepath.Base(file))
	})
	if err != nil {
		return nil, err
	}
	named := map[string][]string{}
	for _, file := range files {
		name := filepath.Base(file)
		named[name] = append(named[name], file)
	}
	s := &Scores{Target: DefaultTarget, names: skillNames{}}
	manifests := named[manifestFile]
	switch len(manifests) {
	case 0:
		err = s.readLatest(named[scoreFile], named[rubricFile])
	case 1:
		err = s.readChosen(manifests[0], named[rubricFile])
	default:
		err = fmt.Errorf("there are several bundles; name one of: %s", strings.Join(manifests, ", "))
	}
	if err != nil {
		return nil, err
	}
	if len(s.losses) == 0 {
		return nil, fmt.Errorf("no recorded scores in %s; they are read from SKILL/runs/RUN/score.md", path)
	}
	return s, nil
}

// readLatest takes the last score file of each scenario. Runs are named by their time, so that is the latest.
func (s *Scores) readLatest(scoreFiles, rubrics []string) error {
	for i, path := range scoreFiles {
		dir := scenarioDir(path)
		hasLaterRun := i+1 < len(scoreFiles) && scenarioDir(scoreFiles[i+1]) == dir
		if hasLaterRun {
			s.warn("%s is left out in favour of a later run", path)
			continue
		}
		losses, err := s.readScoreFile(path)
		if err != nil {
			return err
		}
		s.add(findRubricDir(dir), losses)
	}
	s.unscored = s.skillsWithoutLoss(rubrics)
	return nil
}

// scenarioDir is DIR, for both DIR/runs/RUN/score.md and DIR/score.md.
func scenarioDir(scorePath string) string {
	dir := filepath.Dir(scorePath)
	if folderName(dir) == runsFolder {
		return filepath.Join(dir, "..", "..")
	}
	return dir
}

// add counts the losses towards the skill whose rubric is in dir.
func (s *Scores) add(dir string, losses []Loss) {
	skill := s.names.of(dir)
	s.compareWithRubric(skill, losses[0].Size, filepath.Join(dir, rubricFile))
	for _, loss := range losses {
		loss.Skill = skill
		s.losses = append(s.losses, loss)
	}
}

// compareWithRubric only warns, since scores can be totalled without their rubric.
func (s *Scores) compareWithRubric(skill string, size int, rubric string) {
	items, err := readRubric(rubric)
	if errors.Is(err, os.ErrNotExist) {
		return
	}
	if err != nil {
		s.warn("%v", err)
		return
	}
	if len(items) != size {
		s.warn("%s was scored out of %d, but its rubric now has a size of %d", skill, size, len(items))
	}
}

func (s *Scores) skillsWithoutLoss(rubrics []string) []string {
	var skills []string
	for _, rubric := range rubrics {
		skill := s.names.of(filepath.Dir(rubric))
		if !s.hasLoss(skill) {
			skills = append(skills, skill)
		}
	}
	return skills
}

func (s *Scores) hasLoss(skill string) bool {
	return slices.ContainsFunc(s.losses, func(l Loss) bool { return l.Skill == skill })
}

func (s *Scores) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

func (s *Scores) totals() Totals { return Bundle(s.losses, s.Target) }

// Verdict is Hold if the scored skills pass, but some skill has no score.
func (s *Scores) Verdict() answer.Verdict {
	switch {
	case !s.totals().Passed():
		return answer.Fail
	case len(s.unscored) > 0:
		return answer.Hold
	}
	return answer.Pass
}
