package ruletest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
)

const manifestName, maxSkills = "loss-bundle-manifest.json", 5000

// Scores is what people recorded of earlier runs. Nothing in it has been graded again.
type Scores struct {
	Losses []Loss
	// Target is the manifest's, or DefaultTarget.
	Target float64
	// Unscored names the skills that have a rubric and no score.
	Unscored, Warnings []string

	names skillNames
}

// ReadScores reads the runs that a manifest at or under path chooses. Without one, it takes each skill's latest score.md.
func ReadScores(path string) (*Scores, error) {
	files, err := find([]string{path}, func(file string) bool {
		return slices.Contains([]string{manifestName, "rubric.md", "score.md"}, filepath.Base(file))
	})
	if err != nil {
		return nil, err
	}
	named := func(name string) []string {
		return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return filepath.Base(file) != name })
	}
	s := &Scores{Target: DefaultTarget, names: skillNames{}}
	switch manifests := named(manifestName); len(manifests) {
	case 0:
		err = s.readLatest(named("score.md"))
		s.Unscored = s.without(named("rubric.md"))
	case 1:
		err = s.readManifest(manifests[0])
		for _, name := range s.without(named("rubric.md")) {
			s.warn("%s is not in the manifest, so not in the mean", name)
		}
	default:
		err = fmt.Errorf("there are several bundles; name one of: %s", strings.Join(manifests, ", "))
	}
	if err == nil && len(s.Losses) == 0 {
		err = fmt.Errorf("no recorded scores in %s; they are read from SKILL/runs/RUN/score.md", path)
	}
	return s, err
}

func (s *Scores) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// without names the skills that have one of these rubrics and no loss.
func (s *Scores) without(rubrics []string) (skills []string) {
	for _, rubric := range rubrics {
		if name := s.names.of(filepath.Dir(rubric)); !s.has(name) {
			skills = append(skills, name)
		}
	}
	return skills
}

func (s *Scores) has(skill string) bool {
	return slices.ContainsFunc(s.Losses, func(l Loss) bool { return l.Skill == skill })
}

func (s *Scores) readLatest(scores []string) error {
	home := func(score string) string {
		if folderName(filepath.Dir(score)) == "runs" {
			return filepath.Join(score, "..", "..", "..")
		}
		return filepath.Dir(score)
	}
	for i, score := range scores {
		if i+1 < len(scores) && home(scores[i+1]) == home(score) { // Runs are named by their time, so the latest is last.
			s.warn("%s is left out in favour of a later run", score)
			continue
		}
		losses, err := s.readScore(score)
		if err != nil {
			return err
		}
		s.add(rubricHome(home(score)), losses)
	}
	return nil
}

func (s *Scores) readManifest(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	manifest := struct {
		Target *float64 `json:"target_normalized"`
		Skills []struct {
			Name  string   `json:"name"`
			Run   string   `json:"canonical_run"`
			Red   *float64 `json:"red"`
			Green *float64 `json:"green"`
			Size  *int     `json:"rubric_max"`
		} `json:"skills"`
	}{}
	if err := json.Unmarshal([]byte(text), &manifest); err != nil {
		return jsonError(path, 1, text, err)
	}
	if s.Target = *cmp.Or(manifest.Target, &s.Target); s.Target < 0 || s.Target > 1 {
		return fmt.Errorf("%s: target_normalized must be from 0 to 1", path)
	} else if len(manifest.Skills) > maxSkills {
		return fmt.Errorf("%s: more than the limit of %d skills", path, maxSkills)
	}
	for _, skill := range manifest.Skills {
		if skill.Name == "" || s.has(skill.Name) {
			return fmt.Errorf("%s: each skill needs a name of its own, and %q is not one", path, skill.Name)
		}
		dir, losses := filepath.Join(filepath.Dir(path), skill.Name), []Loss{{}}
		if skill.Red == nil || skill.Green == nil || skill.Size == nil {
			if losses, err = s.readScore(filepath.Join(dir, skill.Run, "score.md")); errors.Is(err, os.ErrNotExist) {
				return fmt.Errorf("%s: %s has no score.md in %q; correct canonical_run, or give red, green and rubric_max", path, skill.Name, skill.Run)
			} else if err != nil {
				return err
			}
		}
		if skill.Red != nil || skill.Green != nil || skill.Size != nil {
			s.warn("%s: counts come from the manifest, not from a score.md", skill.Name)
		}
		for i, l := range losses {
			losses[i] = Loss{Baseline: *cmp.Or(skill.Red, &l.Baseline), Treatment: *cmp.Or(skill.Green, &l.Treatment), Size: *cmp.Or(skill.Size, &l.Size)}
			if !losses[i].possible() {
				return fmt.Errorf("%s: %s: %s", path, skill.Name, impossibleLoss)
			}
		}
		s.names[absolute(dir)] = skill.Name
		s.add(dir, losses)
	}
	return nil
}

const impossibleLoss = "both counts must be from 0 to the same rubric size, which is at least 1"

func (l Loss) possible() bool {
	return l.Size > 0 && min(l.Baseline, l.Treatment) >= 0 && max(l.Baseline, l.Treatment) <= float64(l.Size)
}

func (s *Scores) add(dir string, losses []Loss) {
	skill := s.names.of(dir)
	if items, err := readRubric(filepath.Join(dir, "rubric.md")); err == nil && len(items) != losses[0].Size {
		s.warn("%s was scored out of %d, but its rubric now has a size of %d", skill, losses[0].Size, len(items))
	} else if err != nil && !errors.Is(err, os.ErrNotExist) { // Scores can be totalled without it.
		s.warn("%v", err)
	}
	for _, l := range losses {
		l.Skill = skill
		s.Losses = append(s.Losses, l)
	}
}

var (
	totalLine = lazy(`(?i)^[\s*_-]*((baseline|with-skill) violations \()?(RED|GREEN)\)?[*_]*\s*:[\s*_]*(\d)?`)
	armTotal  = lazy(`\b(RED|GREEN)\)?[*_]*\s*:[\s*_]*(\d{1,6}(?:\.\d+)?)\s*/\s*(\d{1,6})`)
)

// readScore gives one loss for each pair of totals, and compares it with the item rows above it.
func (s *Scores) readScore(path string) (losses []Loss, err error) {
	data, err := textfile.Bytes(path, maxFileMiB)
	if err != nil {
		return nil, err
	}
	doc, err := parseMarkdown(path, prose.Decode(data)) // Only its figures are read, so any encoding of its words will do.
	if err != nil {
		return nil, err
	}
	var red *Loss
	from, at := 0, 1
	for i, l := range doc {
		if !l.matches(totalLine) {
			continue
		}
		totals := armTotal().FindAllStringSubmatch(l.plain, -1)
		if totals == nil && totalLine().FindStringSubmatch(l.plain)[4] != "" {
			s.warn("%s:%d is not counted; write a total as **RED: 2.5 / 6**", path, l.number)
		}
		for _, m := range totals {
			count, _ := strconv.ParseFloat(m[2], 64) // The pattern lets only numbers through.
			size, _ := strconv.Atoi(m[3])
			if (m[1] == "RED") != (red == nil) {
				return nil, errorAt(path, l.number, "each RED total must be followed by one GREEN total")
			}
			if red == nil {
				red, at = &Loss{Baseline: count, Size: size}, l.number
				continue
			}
			if red.Treatment = count; size != red.Size || !red.possible() {
				return nil, errorAt(path, l.number, impossibleLoss)
			}
			if sum := sumItems(doc[from:i]); sum.Size > 0 && sum != *red {
				s.warn("%s:%d: the item rows add up to RED %g and GREEN %g of %d; the stated totals are used", path, at, sum.Baseline, sum.Treatment, sum.Size)
			}
			losses, red, from = append(losses, *red), nil, i
		}
	}
	if red != nil || len(losses) == 0 {
		return nil, errorAt(path, at, "a total is missing; write **RED: 3 / 6** **GREEN: 0 / 6**")
	}
	return losses, nil
}

// sumItems adds up rows of the form | # | Item | RED | GREEN |.
func sumItems(doc lines) (sum Loss) {
	for _, r := range doc.rows() {
		if len(r.cells) < 4 {
			continue
		}
		red, redErr := strconv.ParseFloat(strings.Trim(r.cells[2], "*"), 64)
		green, greenErr := strconv.ParseFloat(strings.Trim(r.cells[3], "*"), 64)
		if redErr == nil && greenErr == nil {
			sum.Baseline, sum.Treatment, sum.Size = sum.Baseline+red, sum.Treatment+green, sum.Size+1
		}
	}
	return sum
}

// jsonError places an error in text, which starts on line first of its file.
func jsonError(path string, first int, text string, err error) error {
	lineAt := func(offset int64) int { return first + strings.Count(text[:min(int(offset), len(text))], "\n") }
	if wrong, is := errors.AsType[*json.SemanticError](err); is {
		return errorAt(path, lineAt(wrong.ByteOffset), "%s has the wrong type", cmp.Or(wrong.JSONPointer.LastToken(), "the value"))
	}
	if broken, is := errors.AsType[*jsontext.SyntacticError](err); is {
		return errorAt(path, lineAt(broken.ByteOffset), "not JSON: %w", broken.Err)
	}
	return errorAt(path, first, "%w", err)
}
