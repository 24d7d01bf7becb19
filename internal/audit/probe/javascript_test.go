package probe

import (
	"strings"
	"testing"
)

func TestImportedNames(t *testing.T) {
	for code, want := range map[string]string{
		"import a from './a.js'\r\nconst { b } = require(\"b\")\r\n":    "./a.js b",
		"import type { A } from './a'\nimport fs from 'node:fs'":        "",
		"if (wanted) {\n  require('a')\n}":                              "",
		"  /*\nimport 'a'\n*/\nconst sample = `\nimport 'b'\n`":         "",
		"// A ` opens code.\nimport 'a'\nconst sample = `\nimport 'b'`": "a",
	} {
		if got := strings.Join(importedNames(code), " "); got != want {
			t.Errorf("%q imports %q, want %q", code, got, want)
		}
	}
}
