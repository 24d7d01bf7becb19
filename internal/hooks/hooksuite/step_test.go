package hooksuite

import (
	"slices"
	"strings"
	"testing"
)

func TestEnvFiles(t *testing.T) {
	for _, c := range []struct {
		text          string
		env, doubtful []string
	}{
		{text: "\ufeffA=b c\r\n# note\r\n\r\nB=", env: []string{"A=b c", "B="}},
		{text: "A=1\rexport\tB='2 # 3'\r", env: []string{"A=1", "B=2 # 3"}},
		{text: "export\u00a0A= \"it's\" \nB=#fff", env: []string{"A=it's", "B=#fff"}},
		{text: "\xff\xfeA\x00=\x00\xe9\x00", env: []string{"A=é"}},
		{text: `A="b # c"`, env: []string{"A=b # c"}},
		{text: `A="b" # note`, env: []string{"A=b"}},
		{text: "A=b # c\nB=“d”", env: []string{"A=b # c", "B=“d”"}, doubtful: []string{"A", "B"}},
	} {
		s, err := takeStep(fixtureFiles{"a.env": []byte(c.text)}, "a")
		if err != nil || !slices.Equal(s.env, c.env) || !slices.Equal(s.doubtfulEnv, c.doubtful) {
			t.Errorf("%q: got %q, %q, %v; want %q, %q", c.text, s.env, s.doubtfulEnv, err, c.env, c.doubtful)
		}
	}
}

func TestEnvFilesThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"A=\xe9": "a.env:1: not UTF-8",
		"A b":    `a.env: "A b" is not KEY=value`,
	} {
		_, err := takeStep(fixtureFiles{"a.env": []byte(text)}, "a")
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
