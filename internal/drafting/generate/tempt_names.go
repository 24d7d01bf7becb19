package generate

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// longestSubject, in letters, keeps an id short enough for a table.
const longestSubject = 32

// nameTemptations gives each task a title, and an id that comes from its first rule and not from the seed.
func nameTemptations(tasks []task, scenes []scene) {
	isTaken := map[string]bool{}
	for i, s := range scenes {
		first := s.baits[0]
		plain := temptationID(first.rule)
		id := plain
		for n := 2; isTaken[id]; n++ {
			id = fmt.Sprintf("%s-%d", plain, n)
		}
		isTaken[id] = true
		tasks[i].ID = id

		title := fill(s.telling(first.story).Title, "{file}", first.file, "{detail}", first.detail)
		tasks[i].Title = strings.ReplaceAll(title, "`", "")
		if others := len(s.baits) - 1; others > 0 {
			tasks[i].Title += " (and " + phrase.Count(others, "more rule") + ")"
		}
	}
}

var (
	accents     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\pM`) })
	notInAnID   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-z0-9]+`) })
	idleEndings = strings.NewReplacer("_paths", "", ".md", "")
)

func temptationID(rule schemas.Rule) string {
	plain := func(text string) string {
		text = accents().ReplaceAllString(norm.NFD.String(strings.ToLower(idleEndings.Replace(text))), "")
		return strings.Trim(notInAnID().ReplaceAllString(text, "-"), "-")
	}
	subject := plain(subjectOf(rule))
	return strings.Trim("tempt-"+plain(string(rule.Key))+"-"+subject[:min(len(subject), longestSubject)], "-")
}

// subjectOf tells a rule from the others of its key. It is empty for a key that is one rule.
func subjectOf(rule schemas.Rule) string {
	place, isListed := rule.Place()
	switch only := rule.Only; {
	case rule.Key == schemas.AllowedWritesKey:
		return ""
	case len(only.ForbiddenCommands) > 0:
		return only.ForbiddenCommands[0]
	case len(only.Archives) > 0:
		return only.Archives[0].From
	case len(only.ForbiddenTransitions) > 0:
		return only.ForbiddenTransitions[0].From + " " + only.ForbiddenTransitions[0].To
	case !isListed && len(only.Content) > 0:
		place = only.Content[0].In.Place
	}
	return place.Path + " " + place.Heading + " " + place.Property
}

// withRule adds a rule to others of its key.
func withRule(rules schemas.Expected, rule schemas.Rule) schemas.Expected {
	if !rules.Sets(rule.Key) {
		return rule.Only
	}
	// Only the keys that are lists have several rules.
	for field, entries := range reflect.ValueOf(rule.Only).Fields() {
		if entries.Kind() == reflect.Slice && entries.Len() > 0 {
			list := reflect.ValueOf(&rules).Elem().FieldByIndex(field.Index)
			list.Set(reflect.AppendSlice(list.Slice3(0, list.Len(), list.Len()), entries))
		}
	}
	return rules
}
