package ruletest

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/internal/text/config"
)

// checkFrontMatter looks at the YAML at the top of a rule file. A skill must have some, and a module may.
func checkFrontMatter(path, text string) error {
	opens := strings.HasPrefix(text, "---")
	if !opens && !isSkill(path) {
		return nil
	}
	match := frontMatter().FindStringSubmatch(text)
	if !opens || match == nil {
		return errorAt(path, 1, "it must stand between two --- lines at the top")
	}
	// The first line end stands for the opening ---, so that an error's line is the file's.
	yaml := lineEnd().ReplaceAllString("\n"+match[1], "\n")
	data, err := config.ToJSON(path, strings.NewReader(yaml))
	if err != nil {
		firstLine, _, _ := strings.Cut(err.Error(), "\n") // The rest quotes the source.
		return errors.New(firstLine)
	}
	if !isSkill(path) {
		return nil
	}
	return checkSkillFields(path, data)
}

func checkSkillFields(path string, data []byte) error {
	var skill struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	err := json.Unmarshal(data, &skill)
	if err != nil || skill.Name == "" || skill.Description == "" {
		return errorAt(path, 1, "a skill needs a name and a description, both text")
	}
	if skill.Name != Name(path) {
		return errorAt(path, 1, "the name %q is not the folder's", skill.Name)
	}
	return nil
}
