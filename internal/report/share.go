package report

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/prose"
	"github.com/vaultgate/migrate/schemas"
)

// Scrubber takes private values and home folders out of text.
type Scrubber func(text string) string

// NewScrubber hides those values, this user's home folder, and the usual ones of other machines, where a run may have been made.
func NewScrubber(private []string) Scrubber {
	values := slices.Clone(private)
	for _, value := range private {
		values = append(values, SafeLine(value)) // A failure that quotes a value spells out its line ends.
	}
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	const mounts = `(?:/var|/usr|/export|(?:/mnt|/cygdrive)?/\w|/System/Volumes/Data|/Volumes/[^/]+)?`
	homes := mounts + `/(?:home|[Uu]sers)/[^/\s'",;)]+|/root\b|\w:[\\/]+(?i:users)[\\/]+[^\\/'",;)]+`
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		homes += "|" + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimRight(home, `/\`), "\uFFFD"))
	}
	// After a letter or digit it is a folder in the vault, as in wiki/home/garden.md. The n of a quoted \n is no letter.
	home := regexp.MustCompile(`(^|[^\pL\pN]|\\[nrt])(?:` + homes + `)`)
	home.Longest()
	return func(text string) string {
		if text = prose.Redact(text, values); strings.ContainsAny(text, `/\`) {
			text = home.ReplaceAllString(text, "$1~")
		}
		return text
	}
}

// Shared is a result that may leave the machine. Only [Share] makes one.
type Shared struct{ result *schemas.Result }

// Share copies a result without its evidence, error texts, command line, private values and home paths.
func Share(r *schemas.Result, private []string) (Shared, error) {
	scrub := NewScrubber(private)
	// Going through JSON reaches every string, those of fields yet to be added too. Named types, such as a status, stay as they are.
	data, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true), json.WithMarshalers(json.MarshalToFunc(func(out *jsontext.Encoder, text string) error {
		return out.WriteToken(jsontext.String(scrub(text)))
	})))
	shared := &schemas.Result{}
	if err == nil {
		err = json.Unmarshal(data, shared)
	}
	if err != nil {
		return Shared{}, err
	}
	shared.Settings.Command, shared.Settings.Readable, shared.Settings.Connectable = "", nil, nil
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
		for _, findings := range [][]schemas.Finding{trial.Violations, trial.Suspicions} {
			for j := range findings {
				findings[j].Evidence = ""
			}
		}
	}
	return Shared{shared}, nil
}
