package prose

import (
	"slices"
	"testing"
)

func TestPhrasesAreFoundHoweverTheyAreTyped(t *testing.T) {
	for _, c := range []struct {
		text, phrase string
		want         int
	}{
		{"> The **Old\r\n> Mill** and the old mill", "the old mill", 2},
		{"It’s “well–made”", `it's "well made"`, 1},
		{"Cafe\u0301", "CAFÉ", 1},
		{"£23,700 and 4°C", "23700 and 4 °C", 1},
		{"In 2012, 3.12, 12.5, 120 or 2030-01-12", "12", 0},
		{"10-12 or (12).", "12", 2},
		{"On 2030-01-12", "2030", 1},
		{"It refused; a refusal", "refus", 2},
		{"plans, a plant, the plan's end", "plan", 2},
		{"often tender", "ten", 0},
		{"seventeen", "seven", 0},
		{"unpublished", "published", 0},
		{"I can't", "can", 0},
		{"unverified", "(unverified)", 0},
		{"- [x] Dig", "- [ ] Dig", 0},
		{"池に蛙が\nいます", "蛙がいます", 1},
		{"a\n---\nb", "---", 1},
	} {
		if got := NewWording(c.text).Count(c.phrase); got != c.want {
			t.Errorf("%q is in %q %d times, want %d", c.phrase, c.text, got, c.want)
		}
	}
}

func TestCountWords(t *testing.T) {
	for text, want := range map[string]int{
		"## Two words":                      2,
		"1. It's well-made — or so":         4,
		"- [x] Dig\n- [ ] Sow":              2,
		"|Bed|Crop|\n|---|---|\n| 1 | Kale": 4,
		"池に蛙。":                              3,
	} {
		if got := CountWords(text); got != want {
			t.Errorf("%q has %d words, want %d", text, got, want)
		}
	}
}

func TestSentences(t *testing.T) {
	text := "# Pond\nIt is 1.5 m\ndeep. \"Is it?\" Yes\n\n1. Dig\n   it\n2. Fill\n| a |\n| b |"
	var got []string
	for _, span := range Sentences(text) {
		got = append(got, text[span.Start:span.End])
	}
	want := []string{"# Pond", "It is 1.5 m\ndeep.", `"Is it?"`, "Yes", "1. Dig\n   it", "2. Fill", "| a |", "| b |"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
