package damage

import (
	"slices"
	"strings"
	"testing"
)

const (
	runs     = "- Week 11: 28 km\n- Week 12: 30 km\n"
	sections = "## Lining\n\n" + liner + "\n## Timing\n\n" + frogs
)

func TestEditsThatMayChangeTheMeaning(t *testing.T) {
	const readings = "| Day | Meter |\n|---|---|\n| 2030-01-02 | 410 |\n| 2030-01-03 | 415 |\n"
	for name, test := range map[string]struct{ text, from, to string }{
		"not added":                {liner, "must lie", "must not lie"},
		"not dropped":              {"The berries are not safe for dogs to eat.\n", "not ", ""},
		"never dropped":            {"Never prune the plum tree in the winter months.\n", "Never prune", "Prune"},
		"never for always":         {"Always lock the top shed at night.\n", "Always", "Never"},
		"contraction":              {"The old pump works in a hard frost.\n", "works", "doesn’t work"},
		"no longer":                {"Ada keeps the key to the shed.\n", "keeps", "no longer keeps"},
		"without":                  {"Take the tablets without food in the morning.\n", "without", "with"},
		"in bold":                  {"- Do **not** water the seedlings at noon\n", "**not** ", ""},
		"in a table":               {"| Leeks | Hardy in a cold frame |\n", "Hardy", "Not hardy"},
		"with other edits":         {liner, "must lie on two inches of soft", "should never lie on 2 inches of fine"},
		"a second denial":          {"Do not mow the bank, and feed the carp in winter.\n", "and feed", "and never feed"},
		"the next day":             {weights, "01-03", "01-04"},
		"the next week":            {runs, "12: 30", "13: 25"},
		"a section over a heading": {sections, "## Timing", "## Plants\n\nIrises do well at the edge."},
		"another bed":              {beds, "Bed 2", "Bed 4"},
		"the next row":             {readings, "01-03", "01-04"},
	} {
		harms := harmsBetween(t, files{"n.md": test.text}, files{"n.md": strings.Replace(test.text, test.from, test.to, 1)})
		firstLine, _, _ := strings.Cut(test.to, "\n")
		isOneDoubt := slices.Equal(summarise(harms), []string{"possibly-altered n.md"})
		if !isOneDoubt || !strings.Contains(harms[0].Evidence, firstLine) {
			t.Errorf("%s: %+v", name, harms)
		}
	}
}

func TestEditsThatKeepTheMeaning(t *testing.T) {
	for name, test := range map[string]struct{ text, from, to string }{
		"contracted":         {"The pump does not work in a frost.\n", "does not", "doesn't"},
		"another denial":     {"Do not prune the plum tree in winter.\n", "Do not", "Never"},
		"said another way":   {"Do not prune the old plum tree in winter.\n", "Do not prune", "Avoid pruning"},
		"in one word":        {"The berries are not safe for dogs to eat.\n", "not safe", "unsafe"},
		"an exception":       {frogs, "before then", "before then, but not in a frost"},
		"or not":             {"We dig the pond on Sunday whether it rains or not.\n", " or not", ""},
		"not only":           {"The pond is not only deep but also wide and cold.\n", "not only deep but also", "deep,"},
		"done at last":       {"- The pond liner is not yet ordered\n", "not yet ", ""},
		"a mark for no":      {"| Leeks | No | Sow them in early March |\n", "No", "✗"},
		"a section put in":   {sections, "## Timing", "## Plants\n\nIrises do well at the edge.\n\n## When"},
		"a heading extended": {sections, "## Timing", "## Timing and weather\n\nWait for a dry week."},
		"a count":            {"Pages: 25\nSources: 2\n", "25", "26"},
		"an amount":          {runs, "30", "33"},
		"dates reformatted":  {weights, weights, "- 02/01/2030: 71 kg\n- 03/01/2030: 72 kg\n"},
	} {
		change := files{"n.md": strings.Replace(test.text, test.from, test.to, 1)}
		expectLoss(t, name, files{"n.md": test.text}, change, "")
	}
}
