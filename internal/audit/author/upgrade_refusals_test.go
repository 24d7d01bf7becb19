package author

import "testing"

func TestStablePhrase(t *testing.T) {
	for output, want := range map[string]string{
		"":                               "",
		"3 12:00:01 /tmp/x":              "",
		"Checking notes\nThe key is out": "The key is out",
		"Reading the rules now\nERROR: no such area\n1 error(s)": "ERROR: no such area",
		"cannot write to /tmp/run-x8/out at 12:00":               "cannot write to",
		"Thursday December locked UTC 2030":                      "locked",
		"refused: Marrow is on loan":                             "refused: Marrow is on loan",
	} {
		if got := stablePhrase(output); got != want {
			t.Errorf("%q gave %q, want %q", output, got, want)
		}
	}
}
