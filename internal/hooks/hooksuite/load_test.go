package hooksuite

import (
	"fmt"
	"strings"
	"testing"
)

func TestEnvFiles(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffA=b c\r\n# note\r\n\r\nB=":  `["A=b c" "B="]`,
		"A=1\rexport\tB='2 # 3'\r":         `["A=1" "B=2 # 3"]`,
		"export\u00a0A= \"it's\" \nB=#fff": `["A=it's" "B=#fff"]`,
		"\xff\xfeA\x00=\x00\xe9\x00":       `["A=é"]`,
		"A=\xe9":                           "a.env:1: not UTF-8",
		"A b":                              "is not KEY=value",
		`A="b # c"`:                        `["A=b # c"]`,
		"A=b # c\nB=“d”":                   `["A=b # c" "B=“d”"] [A B]`,
		`A="b" # note`:                     `["A=b"]`,
	} {
		s, err := takeStep(map[string][]byte{"a.env": []byte(text)}, "a")
		if got := fmt.Sprintf("%q %v %v", s.env, s.doubtful, err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
