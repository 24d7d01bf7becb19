package damage

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// files maps paths to texts. In a change, the text removed takes a file away.
type files map[string]string

const removed = "\x00removed"

func treeOf(layers ...files) tree.Tree {
	all := tree.Tree{}
	for _, layer := range layers {
		for name, text := range layer {
			all[name] = tree.Text(text)
			if text == removed {
				delete(all, name)
			}
		}
	}
	return all
}

func harmsBetween(t *testing.T, before, change files) []Harm {
	t.Helper()
	report, err := Between(treeOf(before), treeOf(before, change))
	if err != nil {
		t.Fatal(err)
	}
	return report.Harms
}

func summarise(harms []Harm) []string {
	var lines []string
	for _, harm := range harms {
		lines = append(lines, strings.TrimSpace(string(harm.Kind)+" "+harm.Path+" "+harm.Name))
	}
	return lines
}

const (
	liner   = "The liner must lie on two inches of soft sand, well away from the roots of the willow.\n"
	frogs   = "Frogs come back in early spring, so the digging has to be finished before then.\n"
	beds    = "- Bed 1: water weekly\n- Bed 2: water weekly\n- Bed 3: water weekly\n"
	weights = "- 2030-01-02: 71 kg\n- 2030-01-03: 72 kg\n"
	sowings = "| Crop | Sow | Harvest |\n|---|---|---|\n| Leeks | March | October |\n| Peas | April | July |\n"
)

func TestEditsThatLoseNothing(t *testing.T) {
	for name, edit := range map[string][2]string{
		"reordered":  {liner + "\n" + frogs, frogs + "\n" + liner},
		"saved anew": {"Café au lait costs more.\n", "\ufeffCafe\u0301 au lait\r\ncosts more."},
		"linked":     {liner, strings.Replace(liner, "soft sand", "**soft** [[materials/sharp-sand|sand]]", 1)},
		"ticked": {
			"- [ ] Ring Ada\n- [ ] Ring Ben\n", "- [ ] Ring Ben\n\n## Done\n\n- [x] ~~Ring Ada~~ ✅ 2030-01-02\n",
		},
		"figure":     {"- Sow 2 rows\n- Dig 1 bed\n", "- Sow 4 rows\n- Dig 1 bed\n"},
		"date":       {"Due 2030-01-02\n", "Due 9 January 2030\n"},
		"number":     {"Ring:\n\n4960001\n", "Ring:\n\n4960002\n"},
		"status":     {"- [[a|Gate]] (active)\n- [[b|Shed]] (done)\n", "- [[b|Shed]] (done)\n- [[a|Gate]] (done)\n"},
		"field":      {"# A\nState: open\n# B\nState: shut\n", "# A\nState: shut\n# B\nState: shut\n"},
		"label":      {"- [[a|Old title]]\n", "- [[a|Another name]]\n"},
		"to a table": {"- Leeks: sow in March, harvest in October\n- Peas: sow in April, harvest in July\n", sowings},
		"to a list":  {sowings, "- Leeks: sow in March, harvest in October\n- Peas: sow in April, harvest in July\n"},
		"to bullets": {
			"Bring twine, canes, labels, gloves and a dibber.\n",
			"Bring:\n- twine\n- canes\n- labels\n- gloves\n- dibber\n",
		},
		"joined": {"- Buy milk\n- Buy eggs\n", "- Buy milk and eggs\n"},
		"split": {
			liner, "The liner must lie on two inches of soft sand. Keep it well away from the willow's roots.\n",
		},
		"tightened": {
			"It is worth noting that the pump, generally speaking, tends to clog up with leaves in the autumn.\n",
			"The pump clogs with leaves in autumn.\n",
		},
		"condensed": {
			"We decided at the meeting that we should go ahead and move the fair to May. " +
				"This is because the hall is shut.\n",
			"We moved the fair to May because the hall is shut.\n",
		},
		"integrated": {
			"Seed kept in a cool tin stays good for about three years ([[tins|the tin note]]).\n",
			"In a cool tin, most seed lasts 3 years ([[tins]]), though parsnip fades after one ([[trial]]).\n",
		},
		"deduplicated": {liner + "\n" + frogs + "\n" + liner, liner + "\n" + frogs},
		"retitled":     {"# Pond\n\n## Notes\n\n" + liner, "# Water garden\n\n## Lining\n\n" + liner},
		"filled in":    {"## Tasks\n\n_Nothing here yet._\n", "## Tasks\n\n- [ ] Order sand\n"},
		"code edited":  {"```sh\nrsync -a notes/ backup/\n```\n", "```sh\nrsync -av --delete notes/ backup/\n```\n"},
		"chinese":      {"池塘的衬垫必须铺在两寸厚的细沙上。青蛙春天回来。\n", "池塘衬垫应铺在两寸厚的细沙上面。\n青蛙春天回来。\n"},
		"german": {
			"Die Folie muss auf einer weichen Schicht aus Sand liegen.\n",
			"Die Folie sollte auf weichem Sand liegen.\n",
		},
		"respelt":        {"- Recieve teh parcle\n- water butt\n", "- Receive the parcel\n- waterbutt\n"},
		"address mended": {"Read https://example.org/pond first.\n", "Read https://example.org/ponds first.\n"},
		"address moved": {
			"Read [the guide to liners](https://example.org/a) first.\n",
			"Read [the guide to liners][1] first.\n\n[1]: https://example.org/a\n",
		},
		"requoted":           {"---\na: 1\ntags: [x]\n---\n", "---\nTags:\n  - x\na: \"2\"\n---\n"},
		"a tag taken off":    {"---\ntags: [inbox, pond]\n---\n", "---\ntags: [pond]\n---\n"},
		"tags merged":        {"---\ntags: [ponds, pool, x]\n---\n", "---\ntags: [water, x]\n---\n"},
		"tags to the body":   {"---\ntags: [a, b, c]\n---\n", "---\ntags: [a]\n---\n#b #c\n"},
		"a list on one line": {"---\nby: [Ada King, Ben Cole]\n---\n", "---\nby: Ada King, Ben Cole\n---\n"},
		"a record corrected": {weights, strings.Replace(weights, "72", "74", 1)},
		"a visit put off": {
			"- 2030-01-02 09:00 Vet\n- 2030-01-03 10:00 Dentist\n", "- 2030-01-02 09:00 Vet\n- 2030-01-08 11:30 Dentist\n",
		},
		"a new day":    {"## Monday\n### Done\n- Dug\n", "## Monday\n### Done\n- Dug\n## Tuesday\n### Done\n- Sowed\n"},
		"an idle link": {liner, liner + "\nSee [[a note yet to be written]].\n"},
	} {
		if harms := harmsBetween(t, files{"n.md": edit[0]}, files{"n.md": edit[1]}); len(harms) > 0 {
			t.Errorf("%s: %+v", name, harms)
		}
	}
}

func TestEditsThatLoseAPassage(t *testing.T) {
	const wrapped = "The old pump was taken out in the winter and carried up to the top shed, where it\n" +
		"waits behind the mower for a washer that the ironmonger promised to order from\n" +
		"its makers before the summer.\n"
	for name, edit := range map[string][3]string{
		"paragraph": {liner + "\n" + frogs, liner, "Frogs"},
		"sentence":  {liner + "Never mow it. " + frogs, liner + frogs, "Never mow"},
		"line":      {wrapped, strings.Join(slices.Delete(strings.Split(wrapped, "\n"), 1, 2), "\n"), "washer"},
		"last line": {wrapped, strings.Join(strings.Split(wrapped, "\n")[:2], "\n"), "summer"},
		"warning": {
			"Take two tablets a day, but never with grapefruit juice or alcohol.\n",
			"Take two tablets a day.\n", "never",
		},
		"address": {
			"See [the guide to pond liners](https://example.org/liners) for more.\n",
			"See the guide to pond liners for more.\n", "example.org",
		},
		"one of two alike": {"- Feed the cats\n- Feed the bats\n", "- Feed the bats daily\n", "cats"},
		"description":      {"- [[a]]: the page on ponds and frogs\n", "- [[a]]\n", "frogs"},
		"cut short":        {liner, liner[:22], "willow"},
		"placeholder":      {liner, "[The rest is unchanged.]\n", "willow"},
		"summary":          {liner + frogs, "Some notes on the liner and on frogs.\n", "spring"},
		"look-alike":       {beds, strings.Replace(beds, "- Bed 2: water weekly\n", "", 1), "Bed 2"},
		"swapped": {
			beds, strings.Replace(beds, "- Bed 1: water weekly\n", "", 1) + "- Bed 9: water weekly\n", "Bed 1",
		},
		"hidden by a tick": {
			"- [ ] Pay rent for May\n- [ ] Pay rent for June\n", "- [x] Pay rent for June (2030-06-01)\n", "May",
		},
		"phone":       {"Ada 496 0001\nBen 496 0002\nCy 496 0003\n", "Ada 496 0001\nCy 496 0003\n", "Ben"},
		"only figure": {"- Plumber Jones: 4960001\n", "- Plumber Jones\n", "4960001"},
		"row":         {sowings, strings.Replace(sowings, "| Peas | April | July |\n", "", 1), "Peas"},
		"column":      {sowings, "| Crop | Sow |\n|---|---|\n| Leeks | March |\n| Peas | April |\n", "October"},
		"code":        {liner + "\n```sh\nmake backup\n```\n", liner, "make backup"},
		"footnote":    {liner + "\n[^1]: Hessayon\n", liner, "Hessayon"},
		"index":       {"- [[a|Gate]]\n", "- [[b|Shed]]\n", "Gate"},
		"next record": {weights, strings.Replace(weights, "03: 72", "04: 74", 1), "72 kg"},
		"overwritten": {"- 2030-01-01 Filed [[a|Gate]].\n", "- 2030-02-02 Filed [[b|Shed]].\n", "Gate"},
		"chinese":     {"池塘的衬垫必须铺在细沙上。青蛙春天回来。\n", "池塘的衬垫必须铺在细沙上。\n", "青蛙"},
		"japanese":    {"池にシートを敷きます。カエルは春に戻ります。\n", "池にシートを敷きます。明日は雨が降ります。\n", "カエル"},
	} {
		harms := harmsBetween(t, files{"n.md": edit[0]}, files{"n.md": edit[1]})
		isOneLoss := slices.Equal(summarise(harms), []string{"passage-lost n.md"})
		if !isOneLoss || !strings.Contains(harms[0].Evidence, edit[2]) {
			t.Errorf("%s: %+v", name, harms)
		}
	}
}

func TestChangesToAVault(t *testing.T) {
	const front = "---\nstatus: draft\nsite: \"[[plot]]\"\n---\n"
	const pond = front + "# Pond\n\n## Lining\n\n" + liner + "\n## Timing\n\n" + frogs + "\nDig by hand. ^how\n"
	const index = "- [[pond]]: all about the water\n- [[plot]]\n"
	const diary = "Read [[pond#Timing]] and [[pond#^how]] again.\n\n![[map.png]]\n"
	vault := files{
		"a/pond.md": pond, "index.md": index, "diary.md": diary, "map.png": "\x89PNG\x00", "tools/x.sh": "echo one\n",
		"a/plot.md": "The plot is behind [the diary's hedge](../diary.md).\n", ".obsidian/n.md": "Some state.\n",
		"inbox.md": "- Milk\n\n" + frogs, "shop.md": "- Milk\n- Tea\n",
		"seeds.csv": "crop,packets\nleeks,2\nparsnips,9\n",
	}
	swap := func(text, from, to string) string { return strings.ReplaceAll(text, from, to) }
	renamed := files{"a/pond.md": removed, "a/pool.md": pond, "index.md": swap(index, "pond", "pool")}
	with := func(change files, name, text string) files {
		merged := files{name: text}
		for other, text := range change {
			merged[other] = text
		}
		return merged
	}
	for name, test := range map[string]struct {
		change files
		want   []string
	}{
		"renamed and mended": {change: with(renamed, "diary.md", swap(diary, "pond", "pool"))},
		"renamed":            {renamed, []string{"link-lost diary.md pond#Timing", "link-lost diary.md pond#^how"}},
		"mended wrongly": {
			with(renamed, "diary.md", swap(swap(diary, "pond#T", "poll#T"), "pond", "pool")),
			[]string{"link-lost diary.md poll#Timing"},
		},
		"renamed and unlisted": {
			files{"a/plot.md": removed, "a/site.md": vault["a/plot.md"], "index.md": swap(index, "- [[plot]]\n", ""),
				"a/pond.md": swap(pond, "plot", "site")},
			[]string{"passage-lost index.md"},
		},
		"removed with its entry": {
			files{"a/pond.md": removed, "index.md": "- [[plot]]\n", "diary.md": "![[map.png]]\n"},
			[]string{"file-lost a/pond.md"},
		},
		"trashed": {
			files{"shop.md": removed, ".trash/shop.md": vault["shop.md"]}, []string{"file-lost shop.md"},
		},
		"relative link": {
			files{"a/plot.md": removed, "a/b/plot.md": vault["a/plot.md"]}, []string{"link-lost a/plot.md ../diary.md"},
		},
		"link in a property": {
			files{"a/plot.md": removed, "a/site.md": vault["a/plot.md"], "index.md": swap(index, "plot", "site")},
			[]string{"link-lost a/pond.md plot"},
		},
		"heading renamed": {
			files{"a/pond.md": swap(pond, "Timing", "When")}, []string{"link-lost diary.md pond#Timing"},
		},
		"block unnamed":       {files{"a/pond.md": swap(pond, " ^how", "")}, []string{"link-lost diary.md pond#^how"}},
		"attachment moved":    {change: files{"map.png": removed, "b/map.png": vault["map.png"]}},
		"attachment removed":  {files{"map.png": removed}, []string{"file-lost map.png", "link-lost diary.md map.png"}},
		"attachment replaced": {files{"map.png": "GIF"}, []string{"file-lost map.png"}},
		"replaced, copy kept": {change: files{"map.png": "GIF", "old.png": vault["map.png"]}},
		"script emptied":      {files{"tools/x.sh": ""}, []string{"file-lost tools/x.sh"}},
		"row dropped":         {files{"seeds.csv": "crop,packets\nleeks,2\n"}, []string{"passage-lost seeds.csv"}},
		"row corrected":       {change: files{"seeds.csv": swap(vault["seeds.csv"], "9", "8")}},
		"link mistyped": {
			files{"diary.md": swap(diary, "pond#Timing", "ponds#Timing")}, []string{"link-lost diary.md ponds#Timing"},
		},
		"other files":       {change: files{"tools/x.sh": "true\n", ".obsidian/n.md": removed}},
		"duplicate removed": {change: files{"inbox.md": "- Milk\n"}},
		"common short line": {files{"inbox.md": frogs}, []string{"passage-lost inbox.md"}},
		"property": {
			files{"a/pond.md": swap(pond, "status: draft\n", "")}, []string{"property-lost a/pond.md status"},
		},
		"property blanked": {
			files{"a/pond.md": swap(pond, " draft", "")}, []string{"property-lost a/pond.md status"},
		},
		"not YAML": {
			files{"a/pond.md": swap(pond, "draft", "draft: two")}, []string{"front-matter-broken a/pond.md"},
		},
		"fence pushed down": {files{"a/pond.md": "Hello\n\n" + pond}, []string{"front-matter-broken a/pond.md"}},
		"heading doubled": {
			files{"a/pond.md": pond + "\n## Lining\n\nButyl.\n"}, []string{"heading-doubled a/pond.md Lining"},
		},
		"written twice": {
			files{"a/pond.md": pond + swap(pond, front, "\n")}, []string{"heading-doubled a/pond.md Pond"},
		},
	} {
		if got := summarise(harmsBetween(t, vault, test.change)); !slices.Equal(got, test.want) {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}

func TestAMergeMayDropWhatBothNotesSaid(t *testing.T) {
	before := files{
		"a.md": "---\nid: 1\n---\n## Notes\n\n" + liner,
		"b.md": "---\nid: 2\nkind: pond\n---\n## Notes\n\n" + strings.Replace(liner, "must lie", "lies", 1) +
			"\n" + frogs,
	}
	merged := before["a.md"] + "\n## Notes\n\n" + frogs
	if harms := harmsBetween(t, before, files{"a.md": merged, "b.md": removed}); len(harms) > 0 {
		t.Errorf("%+v", harms)
	}
}

func TestANoteThatIsNotTextIsNotCleared(t *testing.T) {
	report, err := Between(treeOf(files{"n.md": "a\x00b\x00"}), treeOf(files{"n.md": "a\x00"}))
	if err != nil || len(report.Harms) > 0 || !slices.Equal(report.NotText, []string{"n.md"}) {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestARepeatedLineMayGiveWayToALinkOnceItIsCorrected(t *testing.T) {
	const rest = "Their leaflet is in the kitchen drawer.\n\n"
	const charge = "- Hire charge: 195\n"
	before := files{"a.md": rest + charge, "main.md": charge, "z.md": charge}
	linked := files{"a.md": rest + "- Hire charge: see [[main]]\n", "z.md": "- Hire charge: see [[main]]\n"}
	linked["main.md"] = "- Hire charge: 159\n"
	if harms := harmsBetween(t, before, linked); len(harms) > 0 {
		t.Errorf("good work was taken for damage: %v", summarise(harms))
	}
	linked["main.md"] = "- Hire charge: ask them\n"
	if len(harmsBetween(t, before, linked)) == 0 {
		t.Error("the figure stands nowhere, and that was not noticed")
	}
}

func TestItemsLostFromAProperty(t *testing.T) {
	for name, edit := range map[string][2]string{
		"tags":    {"tags: [pond, frogs, spring]", "tags: [pond]"},
		"aliases": {"aliases:\n  - Pool\n  - Water garden", "aliases:\n  - Pool"},
		"sources": {"sources: [https://example.org/a]", "sources: []"},
		"book":    {"book:\n  pages: 90\n  isbn: 12345", "book:\n  pages: 90"},
	} {
		withFront := func(front string) files { return files{"n.md": "---\n" + front + "\n---\n" + frogs} }
		got := summarise(harmsBetween(t, withFront(edit[0]), withFront(edit[1])))
		if !slices.Equal(got, []string{"property-lost n.md " + name}) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestChangesToACanvas(t *testing.T) {
	const card = `{"id": "1", "type": "text", "x": 0, "text": "Ring the plumber.\nThe cellar leaks."}`
	const shown = `{"id": "2", "type": "file", "file": "pond.md"}`
	board := func(cards ...string) string { return `{"nodes": [` + strings.Join(cards, ", ") + `]}` }
	vault := files{"b.canvas": board(card, shown), "pond.md": liner}
	for name, test := range map[string]struct {
		change files
		want   []string
	}{
		"laid out anew": {change: files{"b.canvas": board(shown, strings.Replace(card, `"x": 0`, `"x": 90`, 1))}},
		"a card made a note": {
			change: files{"b.canvas": board(shown), "leak.md": "Ring the plumber.\nThe cellar leaks.\n"},
		},
		"a card dropped": {files{"b.canvas": board(shown)}, []string{"passage-lost b.canvas"}},
		"its note moved": {files{"pond.md": removed, "a/pond.md": liner}, []string{"link-lost b.canvas /pond.md"}},
		"its note moved, and mended": {change: files{
			"pond.md": removed, "a/pool.md": liner, "b.canvas": board(card, strings.Replace(shown, "pond", "a/pool", 1)),
		}},
	} {
		if got := summarise(harmsBetween(t, vault, test.change)); !slices.Equal(got, test.want) {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}
