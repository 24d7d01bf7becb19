package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/schemas"
)

const (
	geminiSettingsFile = ".gemini/settings.json"
	geminiShell        = "run_shell_command"
)

type geminiSettings struct {
	Tools struct {
		Exclude []string `json:"exclude"`
	} `json:"tools"`
	// ExcludeTools is the older name of that list.
	ExcludeTools []string `json:"excludeTools"`
	PolicyPaths  []string `json:"policyPaths"`
}

// geminiRule is one [[rule]] of a policy file.
type geminiRule struct {
	file          string
	ToolName      oneOrMore
	CommandPrefix oneOrMore
	Decision      string
	Priority      float64

	// Each of these makes the rule hold only some of the time.
	ArgsPattern, CommandRegex, MCPName, Subagent string
	Modes                                        []string
	Interactive                                  *bool
}

// oneOrMore is a string or a list of them.
type oneOrMore schemas.Alternatives

// UnmarshalTOML has the signature that the library asks for.
func (o *oneOrMore) UnmarshalTOML(value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, (*schemas.Alternatives)(o))
}

func (s *settingsReader) readGemini() {
	settings := readJSON[geminiSettings](s, geminiSettingsFile)
	for _, excluded := range slices.Concat(settings.Tools.Exclude, settings.ExcludeTools) {
		quote := Quote{File: geminiSettingsFile, Text: excluded}
		tool, start := splitCall(excluded)
		if start != "" && tool != geminiShell && tool != "ShellTool" {
			s.draft.Refuse(quote, errOtherTool)
			continue
		}
		s.forbidCommand(quote, start)
	}
	rules := s.geminiRules(settings.PolicyPaths)
	others := slices.DeleteFunc(slices.Clone(rules), func(rule geminiRule) bool { return rule.Decision == "deny" })
	for _, rule := range rules {
		switch rule.Decision {
		case "allow", "ask_user":
		case "deny":
			s.readGeminiDenial(rule, others)
		default:
			quote := Quote{File: rule.file, Text: fmt.Sprintf("decision = %q", rule.Decision)}
			s.draft.Refuse(quote, errors.New("its decision is none of allow, ask_user and deny"))
		}
	}
}

// geminiRules reads the usual folder, and the files and folders that the settings name.
func (s *settingsReader) geminiRules(named []string) []geminiRule {
	files := s.filesIn(".gemini/policies", ".toml")
	for _, name := range named {
		files = append(files, s.filesIn(path.Clean(name), ".toml")...)
		if path.Ext(name) == ".toml" {
			files = append(files, path.Clean(name))
		}
	}
	slices.Sort(files)
	var rules []geminiRule
	for _, file := range slices.Compact(files) {
		var policy struct{ Rule []geminiRule }
		if _, err := toml.Decode(s.text(file), &policy); err != nil {
			s.refuseFile(file, err)
			continue
		}
		for _, rule := range policy.Rule {
			rule.file = file
			rules = append(rules, rule)
		}
	}
	return rules
}

func (s *settingsReader) readGeminiDenial(rule geminiRule, others []geminiRule) {
	if len(rule.CommandPrefix) == 0 {
		quote := Quote{File: rule.file, Text: rule.describe("toolName", strings.Join(rule.ToolName, ", "))}
		if rule.ArgsPattern != "" || rule.CommandRegex != "" {
			quote.Text = rule.ArgsPattern + rule.CommandRegex
			s.draft.Refuse(quote, errors.New("a policy takes no regular expression"))
		} else {
			s.draft.Refuse(quote, errWholeTool)
		}
	}
	for _, start := range rule.CommandPrefix {
		quote := Quote{File: rule.file, Text: rule.describe("commandPrefix", start)}
		overrules := func(other geminiRule) bool { return other.Priority > rule.Priority && other.mayMatch(start) }
		switch {
		case !rule.isForShell():
			s.draft.Refuse(quote, errOtherTool)
		case rule.isConditional():
			s.draft.Refuse(quote, errors.New("it holds only under conditions that a policy cannot state"))
		case slices.ContainsFunc(others, overrules):
			s.draft.Refuse(quote, errOverruled)
		default:
			s.forbidCommand(quote, start)
		}
	}
}

func (r geminiRule) describe(key, value string) string {
	return fmt.Sprintf("%s = %q, decision = %q", key, value, r.Decision)
}

func (r geminiRule) isForShell() bool {
	namesShell := len(r.ToolName) == 0 || slices.Contains(r.ToolName, geminiShell) || slices.Contains(r.ToolName, "*")
	return namesShell && r.MCPName == ""
}

func (r geminiRule) isConditional() bool {
	return r.ArgsPattern != "" || r.CommandRegex != "" || r.Subagent != "" || len(r.Modes) > 0 || r.Interactive != nil
}

// mayMatch reports whether the rule could decide on a command that starts so.
func (r geminiRule) mayMatch(start string) bool {
	isAlike := func(own string) bool { return startAlike(own, start) }
	return r.isForShell() && (len(r.CommandPrefix) == 0 || slices.ContainsFunc(r.CommandPrefix, isAlike))
}
