package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// relocate points a stored ledger at another folder, as if it had been written there.
// A ledger names its vault by an absolute path, and each line is chained to the last by a hash.
func relocate(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: relocate LEDGER OLD_FOLDER NEW_FOLDER")
	}
	ledger, oldFolder, newFolder := args[0], args[1], args[2]
	var moved strings.Builder
	hash := ""
	for line := range strings.Lines(ts.ReadFile(ledger)) {
		body := line[:strings.LastIndex(line, `,"hash":"`)]
		body = strings.ReplaceAll(body, oldFolder, newFolder)
		hash = fmt.Sprintf("%x", sha256.Sum256([]byte(hash+body)))
		fmt.Fprintf(&moved, "%s,\"hash\":%q}\n", body, hash)
	}
	ts.Check(os.WriteFile(ts.MkAbs(ledger), []byte(moved.String()), 0o600))
}
