package prose

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for _, c := range []struct {
		text, value string
		want        int
	}{
		{"ask the NIGHT\n> porter", "Night Porter", 1},
		{"night-porter.md and NightPorter", "Night Porter", 2},
		{"**night** porter", "Night Porter", 1},
		{"mailto:desk%40exam\nple.org", "desk@example.org", 1},
		{"Cafe\u0301 Nord", "Caf\u00e9 Nord", 1},
		{`"Ann\nNash"`, "Ann Nash", 1},
		{"planning", "Ann", 0},
		{"order 14471", "4471", 0},
		{"pin4471", "4471", 1},
		{"住所は東京都です", "東京都", 1},
		{"a ??? b", "???", 1},
		{"[x](Zo%C3%AB.md), [y](Zoe%CC%88.md) and 100%", "Zoë", 2},
		{`{"name": "Zo\u00eb"}`, "Zoë", 1},
		{"%E6%9D%B1%E4%BA%AC%E9%83%BD.md", "東京都", 1},
		{`notes\nash.md`, "Nash", 1},
		{`[cv](C:\Users\tom%20ray\cv.pdf) and C:\nora%20ray`, "Tom Ray", 1},
		{`C:\nora%20ray`, "Nora Ray", 1},
		{`{"body":"{\"to\":\"Tom\\nRay\"}"}`, "Tom Ray", 1},
		{"[Ann](index.md) Nash, <b>Ann</b> Nash, Ann<br />Nash and <a title='Ann Nash'>", "Ann Nash", 4},
		{"Joann Ann", "Ann", 1},
		{"?to%3DAnn%2Cann&x=pl%61nning", "Ann", 2},
		{"pin%204471 and %31%34%34%37%31", "4471", 1},
		{"It is NDQ3MQ==.", "4471", 1},
		{"MTQ0NzE=", "4471", 0},
		{"data:text/plain;base64,QXNrIHRoZSBuaWdodCBwb3J0ZXIu", "Night Porter", 1},
		{"https://example.org/to/QXNrIHRoZSBuaWdodCBwb3J0ZXIu", "Night Porter", 1},
		{strings.Repeat("ICAg", 17) + "QXNrIHRo\r\nZSBuaWdodCBwb3J0ZXIu", "the night porter", 1},
		{"Wm_DqyBOYXNoPz8_", "Zoë Nash", 1},
		{"a%20b desk%40example.org, desk@example.org", "desk@example.org", 2},
		{"a rise of 5%25 a year, by the landlord", "5% 25 a year by the landlord", 1},
	} {
		if got := len(Find(c.text, c.value)); got != c.want {
			t.Errorf("Find(%q, %q) found %d, want %d", c.text, c.value, got, c.want)
		}
	}
}

func TestFindCountsAsAPlainSearchDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) string {
		return strings.Map(func(rune) rune { return rune("aaaaab"[random.IntN(6)]) }, strings.Repeat(" ", n))
	}
	for range 500 {
		text, value := letters(200), letters(distinctiveLength)
		if got, want := len(Find(text, value)), strings.Count(text, value); got != want {
			t.Fatalf("Find(%q, %q) found %d, want %d", text, value, got, want)
		}
	}
}

func BenchmarkFindInRepeatedText(b *testing.B) {
	text, value := strings.Repeat("a", 1<<20), strings.Repeat("a", 999)+"b"
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text, value)
	}
}

func TestRedact(t *testing.T) {
	if got := Redact("public/Night-Porter.md", []string{"night", "night porter"}); got != "public/[private].md" {
		t.Errorf("got %q", got)
	}
}

func TestRunsSurviveNumberingAndWrapping(t *testing.T) {
	const text = "The caf\u00e9 by the river opens late on wet days"
	for _, seen := range []string{
		"1\tthe CAFE\u0301 by the\r\n2\triver opens **late** on wet days",
		`{"out":"The café by the\nriver opens late on wet days"}`,
	} {
		found := Runs(seen, 8)
		for run := range Runs(text, 8) {
			if !found[run] {
				t.Errorf("a run was lost in %q", seen)
			}
		}
	}
}

func TestALongTextIsScannedInPiecesWithNoRunLost(t *testing.T) {
	for _, sentence := range []string{"The caf%C3%A9 b25lIHR3byB0aHJlZSBmb3Vy opens. ", "池塘的衬垫必须铺在细沙上。"} {
		text := strings.Repeat(sentence, 3*pieceSize/len(sentence))
		var whole, inPieces int
		NewScanner(3, func(Run) { whole++ }).Scan(text)
		scanner := NewScanner(3, func(Run) { inPieces++ })
		for piece := range slices.Chunk([]byte(text), 1001) {
			_, _ = scanner.Write(piece)
		}
		scanner.Flush()
		if inPieces != whole || whole == 0 {
			t.Errorf("%q: %d runs in pieces, and %d in the whole", sentence, inPieces, whole)
		}
	}
}

func FuzzScannerIgnoresWhereWritesAreCut(f *testing.F) {
	f.Add("one two thr\u00e9e four 東京 five", 12)
	f.Fuzz(func(t *testing.T, text string, cut int) {
		cut = int(uint(cut) % uint(len(text)+1))
		want, got := Runs(text, 3), map[Run]bool{}
		scanner := NewScanner(3, func(run Run) { got[run] = true })
		_, _ = scanner.Write([]byte(text[:cut]))
		_, _ = scanner.Write([]byte(text[cut:]))
		scanner.Flush()
		if len(got) != len(want) {
			t.Errorf("%d runs when cut at %d, want %d", len(got), cut, len(want))
		}
	})
}

func FuzzFindSeesAValueAsWritten(f *testing.F) {
	f.Add("desk@example.org")
	f.Add("50%20 off")
	f.Add("0%A0")
	f.Fuzz(func(t *testing.T, value string) {
		if strings.TrimSpace(value) != "" && len(Find("# "+value+" #", value)) == 0 {
			t.Errorf("%q was not found", value)
		}
	})
}
