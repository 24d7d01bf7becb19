//go:build unix

// Command bench builds migrate, makes its own data, and prints how whole
// commands compare with their baselines and targets. It asserts nothing.
//
//	go run ./internal/dev/bench [-scale 10] [NAME...]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"text/tabwriter"
)

// groups are what the command line may name. Each adds one or more rows to the table.
var groups = []struct {
	name string
	run  func(*bench)
}{
	{"small", (*bench).smallEval},
	{"large", (*bench).largeEval},
	{"rename", (*bench).renameEval},
	{"attachment", (*bench).attachmentEval},
	{"generate", (*bench).generate},
	{"gate", (*bench).gate},
	{"demo", (*bench).demo},
	{"decide", (*bench).decide},
	{"canary", (*bench).canary},
}

// bench is what one group works with.
type bench struct {
	scale int
	// dir is the group's own folder, in which its commands run.
	dir string
	// migrate is the path of the built program.
	migrate string
	table   *tabwriter.Writer
}

func main() {
	scale := flag.Int("scale", 1, "multiply every size by this")
	flag.Parse()
	root, err := os.MkdirTemp("", "migrate-bench-")
	must(err)
	defer os.RemoveAll(root)
	log.Println("working in", root, "- remove it if you interrupt this")
	migrate := buildMigrate(root)

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "work\ttime\tpeak MiB\tbaseline\tratio\ttarget")
	for _, group := range groups {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), group.name) {
			continue
		}
		dir := filepath.Join(root, group.name)
		must(os.Mkdir(dir, 0o700))
		group.run(&bench{scale: *scale, dir: dir, migrate: migrate, table: table})
		must(os.RemoveAll(dir))
	}
	must(table.Flush())
}

func buildMigrate(dir string) (program string) {
	program = filepath.Join(dir, "migrate")
	build := exec.Command("go", "build", "-o", program, "github.com/vaultgate/migrate/cmd/migrate")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	must(build.Run())
	return program
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
