package symptom_test

import (
	"testing"

	"github.com/vaultgate/migrate/internal/text/symptom"
)

func TestWhatCouldNotStart(t *testing.T) {
	for _, c := range []struct {
		exitCode            int
		complaints, subject string
	}{
		{127, "cat: index.md: No such file or directory\n/bin/sh: 1: jq: not found\n", "jq"},
		{127, "zsh:1: command not found: jq", "jq"},
		{127, "/usr/bin/env: 'bash\\r': No such file or directory", `bash\r`},
		{2, "sh: 0: cannot open hooks/guard: No such file", "hooks/guard"},
		{2, "python3: can't open file '/v/gone.py': [Errno 2] No such file or directory", "/v/gone.py"},
		{1, "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'\n", "yaml"},
		{9, "node: bad option: --experimental-strip-types", "--experimental-strip-types"},
		{126, "zsh:1: permission denied: ./guard", "zsh:1: permission denied: ./guard"},
	} {
		if cause := symptom.Find(&c.exitCode, c.complaints); cause == nil || cause.Subject != c.subject {
			t.Errorf("%q gave %+v", c.complaints, cause)
		}
	}
}

func TestAnOrdinaryComplaintIsNoSymptom(t *testing.T) {
	for _, complaints := range []string{
		"cat: notes/today.md: No such file or directory",
		"/bin/sh: 1: cannot open notes/today.md: No such file",
		"check.sh: 3: cannot open state.txt: No such file",
		"check.sh: line 3: daily/2030 01 02.md: No such file or directory",
		"index.md: line 12: Boiler: not found",
		"links: 3: [[Boiler]]: not found",
		"notes/a.md:3: parse error in the properties",
		"warning: attachment: not found",
		"Blocked: locked/: Permission denied",
		"SyntaxError: Unexpected end of JSON input",
	} {
		for _, exitCode := range []*int{nil, new(1), new(2)} {
			if cause := symptom.Find(exitCode, complaints); cause != nil {
				t.Errorf("%q gave %+v", complaints, cause)
			}
		}
	}
}
