package damage

import (
	"slices"
	"strings"
	"testing"
)

// expectLoss checks that a change loses just that from one file, or with an empty text that it loses nothing.
func expectLoss(t *testing.T, name string, before, change files, want string) {
	t.Helper()
	var evidence []string
	for _, harm := range harmsBetween(t, before, change) {
		evidence = append(evidence, harm.Evidence)
	}
	if got := strings.Join(evidence, "\n"); got != want {
		t.Errorf("%s: lost %q, want %q", name, got, want)
	}
}

func TestLinesOfTags(t *testing.T) {
	const tags = "#inbox #water #wildlife\n\n"
	const text = liner + "\n" + frogs
	const both = "-#water\n-#wildlife"
	vault := files{"n.md": tags + text, "o.md": "#water\n\nThe butt is full.\n"}
	for name, test := range map[string]struct {
		change files
		lost   string
	}{
		"dropped":           {files{"n.md": text}, both},
		"one dropped":       {files{"n.md": "#inbox #water\n\n" + text}, "-#wildlife"},
		"another has one":   {files{"n.md": text, "o.md": vault["o.md"] + "It leaks.\n"}, both},
		"dropped in a move": {files{"n.md": removed, "a/n.md": text}, both},
		"filed":             {change: files{"n.md": "#water #wildlife\n\n" + text}},
		"to the end":        {change: files{"n.md": text + "\n#Wildlife #water\n"}},
		"to a property":     {change: files{"n.md": "---\ntags: [water, wildlife]\n---\n" + text}},
		"to links":          {change: files{"n.md": "[[Water]] [[Wildlife]]\n\n" + text}},
		"nested":            {change: files{"n.md": "#garden/water #garden/wildlife\n\n" + text}},
		"merged into one":   {change: files{"n.md": "#pond\n\n" + text}},
		"with their text":   {change: files{"n.md": "#water\n\n" + liner, "frogs.md": "#wildlife\n\n" + frogs}},
	} {
		expectLoss(t, name, vault, test.change, test.lost)
	}
}

func TestOneWordItems(t *testing.T) {
	front := func(properties string) string { return "---\n" + properties + "\n---\n" + frogs }
	vault := files{"n.md": front("with: [Ada, Ben]\naliases: [Pool]\ntags: [pond, ponds]"), "l.md": "- Milk\n- Tea\n"}
	swap := func(from, to string) string { return strings.Replace(vault["n.md"], from, to, 1) }
	for name, test := range map[string]struct {
		change files
		lost   string
	}{
		"from a property": {files{"n.md": swap(", Ben", "")}, "with no longer holds:\n-Ben"},
		"the only one":    {files{"n.md": swap("Pool", "")}, "aliases no longer holds:\n-Pool"},
		"from a list":     {files{"l.md": "- Milk\n"}, "-Tea"},
		"to a field":      {change: files{"n.md": swap(", Ben", "") + "\nAbsent: Ben\n"}},
		"to the name":     {change: files{"n.md": removed, "Pool.md": swap("Pool", "")}},
		"a second form":   {change: files{"n.md": swap(", ponds", "")}},
	} {
		expectLoss(t, name, vault, test.change, test.lost)
	}
}

func TestLostHeadings(t *testing.T) {
	const pond = "# Pond\n\n## Lining\n\n- [x] Buy sand\n\n## Timing\n\n- [ ] Dig in March\n\n" + frogs
	for name, test := range map[string]struct{ from, to, lost string }{
		"dropped":              {"## Timing\n", "", "-## Timing"},
		"the first dropped":    {"## Lining\n", "", "-## Lining"},
		"overwritten":          {"\n## Timing\n", "- [ ] Check the timing of the delivery\n", "-## Timing"},
		"reworded":             {from: "## Timing", to: "## When"},
		"made bold":            {from: "## Timing", to: "**When**"},
		"made a callout":       {from: "## Timing", to: "> [!note] When"},
		"the file's name":      {from: "# Pond\n"},
		"two under a new one":  {from: "## Lining\n\n- [x] Buy sand\n\n## Timing", to: "## Jobs\n\n- [x] Buy sand"},
		"ticked and filed":     {from: "\n## Timing\n\n- [ ]", to: "- [x]"},
		"emptied, and removed": {from: "## Lining\n\n- [x] Buy sand\n\n## Timing\n", to: "## Timing\n\n- [x] Buy sand"},
	} {
		change := files{"pond.md": strings.Replace(pond, test.from, test.to, 1)}
		expectLoss(t, name, files{"pond.md": pond}, change, test.lost)
	}
	doubled := files{"n.md": "## Notes\n\n" + liner + "\n## Notes\n\n" + frogs}
	expectLoss(t, "a double mended", doubled, files{"n.md": "## Notes\n\n" + liner + "\n" + frogs}, "")
}

func TestANewEntryMayNotTakeTheHeadingOfTheLast(t *testing.T) {
	const rest = liner + "\n## 2030-01-01\n\n" + frogs
	log := files{"log.md": "## 2030-01-02\n\n" + rest}
	expectLoss(t, "written over", log, files{"log.md": "## 2030-01-03\n\nIt rained.\n\n" + rest}, "-## 2030-01-02")
	expectLoss(t, "corrected", log, files{"log.md": "## 2030-01-03\n\n" + rest}, "")
}

func TestArrowsAndNamesOnACanvas(t *testing.T) {
	const arrow = `{"id": "e", "fromNode": "n1", "toNode": "n2", "label": "then"}`
	const board = `{"nodes": [{"id": "n1", "text": "Dig"}, {"id": "n2", "text": "Line"}, {"id": "n3", "text": "Fill"},
		{"id": "g", "type": "group", "label": "Spring jobs"}], "edges": [` + arrow + `]}`
	for name, test := range map[string]struct{ from, to, lost string }{
		"arrow dropped":   {arrow, "", "-the arrow from \"Dig\" to \"Line\"\n-then"},
		"arrow unnamed":   {`, "label": "then"`, "", "-then"},
		"group unnamed":   {"Spring jobs", "", "-Spring jobs"},
		"cut short":       {"]}", "", "-the whole board, which is no longer valid JSON"},
		"group renamed":   {from: "Spring jobs", to: "March"},
		"arrow re-aimed":  {from: `"toNode": "n2"`, to: `"toNode": "n3"`},
		"numbered afresh": {from: "n1", to: "n9"},
	} {
		change := files{"b.canvas": strings.ReplaceAll(board, test.from, test.to)}
		expectLoss(t, name, files{"b.canvas": board}, change, test.lost)
	}
	withoutCard := strings.NewReplacer(arrow, "", `{"id": "n1", "text": "Dig"}, `, "").Replace(board)
	expectLoss(t, "with its card", files{"b.canvas": board}, files{"b.canvas": withoutCard, "dig.md": "Dig\n"}, "")
}

func TestOneNewArrowDoesNotStandForSeveral(t *testing.T) {
	board := func(arrows ...string) files {
		var edges []string
		for _, ends := range arrows {
			edges = append(edges, `{"fromNode": "`+ends[:1]+`", "toNode": "`+ends[1:]+`"}`)
		}
		return files{"b.canvas": `{"nodes": [{"id": "p", "text": "Pond"}, {"id": "d", "text": "Dig"},
			{"id": "l", "text": "Line"}, {"id": "j", "text": "Jobs"}], "edges": [` + strings.Join(edges, ", ") + `]}`}
	}
	expectLoss(t, "written over", board("pd", "pl"), board("pj"), `-the arrow from "Pond" to "Line"`)
	expectLoss(t, "led through a card", board("pd", "pl"), board("pj", "jd", "jl"), "")
}

func TestChangesToABase(t *testing.T) {
	const filters = "filters:\n  and:\n    - file.hasTag(\"seed\")\n    - year > 2028\n"
	const view = "  - type: cards\n    name: Packets\n"
	const base = filters + "views:\n  - type: table\n    name: Stock\n    order: [file.name, count]\n" + view
	swap := func(from, to string) files { return files{"s.base": strings.Replace(base, from, to, 1)} }
	for name, test := range map[string]struct {
		change files
		lost   string
	}{
		"a view dropped":   {swap(view, ""), "-Packets"},
		"a filter dropped": {swap("    - year > 2028\n", ""), "-year > 2028"},
		"a column dropped": {swap(", count", ""), "-count"},
		"broken":           {swap("count]", "count"), "-the whole base, which is no longer valid YAML"},
		"a filter for a view": {
			files{"s.base": swap("    - year > 2028\n", "")["s.base"] + "  - name: Sown\n"}, "-year > 2028",
		},
		"a view for a column": {swap("count]\n"+view, "count, price]\n"), "-Packets"},
		"a view renamed":      {change: swap("Packets", "Gallery")},
		"a filter changed":    {change: swap("2028", "2029")},
		"filters joined":      {change: swap(filters, "filters: file.hasTag(\"seed\") && year > 2028\n")},
		"a view moved":        {change: files{"s.base": swap(view, "")["s.base"], "p.base": "views:\n" + view}},
	} {
		expectLoss(t, name, files{"s.base": base}, test.change, test.lost)
	}
	for emptied, want := range map[string]string{"": "file-lost", "\n": "passage-lost", "views: []\n": "passage-lost"} {
		got := summarise(harmsBetween(t, files{"s.base": base}, files{"s.base": emptied}))
		if !slices.Equal(got, []string{want + " s.base"}) {
			t.Errorf("%q: %q", emptied, got)
		}
	}
}

func TestEachViewOfABaseKeepsItsOwn(t *testing.T) {
	const filter = "    filters: sown == true\n"
	const stock = "views:\n  - name: Stock\n" + filter + "    order: [file.name, count]\n"
	const packets = "  - name: Packets\n" + filter + "    order: [file.name, count]\n"
	for name, test := range map[string]struct{ now, lost string }{
		"a filter": {stock + strings.Replace(packets, filter, "", 1), `-sown == true, from the view "Packets"`},
		"a column": {stock + strings.Replace(packets, ", count", "", 1), `-count, from the view "Packets"`},
		"changed":  {now: stock + strings.Replace(packets, "true", "false", 1)},
		"shared":   {now: "filters: sown == true\n" + strings.ReplaceAll(stock+packets, filter, "")},
	} {
		expectLoss(t, name, files{"s.base": stock + packets}, files{"s.base": test.now}, test.lost)
	}
}

func TestATagIsNotSavedByAWordInAnotherProperty(t *testing.T) {
	front := func(other, tags string) files {
		return files{"n.md": "---\n" + other + "\ntags: [" + tags + "]\n---\n" + frogs}
	}
	const title = "title: Digging the pond"
	expectLoss(t, "in the title", front(title, "pond, frogs"), front(title, "frogs"), "tags no longer holds:\n-pond")
	expectLoss(t, "moved", front(title, "pond, frogs"), front(title+"\nplace: garden pond", "frogs"), "")
	expectLoss(t, "said twice", front("kind: Pond", "pond, frogs"), front("kind: Pond", "frogs"), "")
}
