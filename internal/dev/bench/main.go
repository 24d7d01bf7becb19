//go:build unix

// Command bench builds migrate, makes its own data, and prints how whole
// commands compare with their baselines and targets. It asserts nothing.
//
//	go run ./internal/dev/bench [-scale 10] [NAME...]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

// work is one row: a command, and perhaps the baseline that it is measured against.
type work struct {
	name, target string
	runs         int
	// before prepares each run, and is not timed.
	before            func()
	command, baseline []string
	exit              int
}

type bench struct {
	scale        int
	dir, migrate string
	table        *tabwriter.Writer
}

func main() {
	b := bench{table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	flag.IntVar(&b.scale, "scale", 1, "multiply every size by this")
	flag.Parse()
	root, err := os.MkdirTemp("", "migrate-bench-")
	must(err)
	defer os.RemoveAll(root)
	log.Println("working in", root, "- remove it if you interrupt this")
	b.migrate = filepath.Join(root, "migrate")
	build := exec.Command("go", "build", "-o", b.migrate, "github.com/vaultgate/migrate/cmd/migrate")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	must(build.Run())

	fmt.Fprintln(b.table, "work\ttime\tpeak MiB\tbaseline\tratio\ttarget")
	for _, group := range []struct {
		name string
		run  func()
	}{{"small", b.smallEval}, {"large", b.largeEval}, {"attachment", b.attachment}, {"gate", b.gate}, {"demo", b.demo}, {"decide", b.decide}, {"canary", b.canary}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), group.name) {
			b.dir = filepath.Join(root, group.name)
			must(os.Mkdir(b.dir, 0o700))
			group.run()
			must(os.RemoveAll(b.dir))
		}
	}
	must(b.table.Flush())
}

// measure alternates the command with its baseline after a warm-up, and gives medians.
func (b *bench) measure(w work) {
	var ours, theirs []time.Duration
	var peak int64
	syscall.Sync()
	for run := range max(1, w.runs/b.scale) + 1 {
		if w.before != nil {
			w.before()
		}
		took, memory := b.run(w.exit, w.command...)
		var baseline time.Duration
		if w.baseline != nil {
			baseline, _ = b.run(0, w.baseline...)
		}
		if run > 0 {
			ours, theirs, peak = append(ours, took), append(theirs, baseline), max(peak, memory)
		}
	}
	took, baseline, ratio := median(ours), "", ""
	if w.baseline != nil {
		baseline, ratio = median(theirs).String(), fmt.Sprintf("%.2f", float64(took)/float64(median(theirs)))
	}
	fmt.Fprintf(b.table, "%s\t%s\t%d\t%s\t%s\t%s\n", w.name, took, peak>>20, cmp.Or(baseline, "-"), cmp.Or(ratio, "-"), w.target)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2].Round(100 * time.Microsecond)
}

func (b *bench) run(exit int, command ...string) (took time.Duration, peakBytes int64) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = b.dir
	began := time.Now()
	output, err := cmd.CombinedOutput()
	took = time.Since(began)
	if cmd.ProcessState.ExitCode() != exit {
		log.Fatalf("%s: %v, want exit status %d\n%s", strings.Join(command, " "), err, exit, output)
	}
	peakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peakBytes <<= 10
	}
	return took, peakBytes
}

func (b *bench) write(name, content string) {
	path := filepath.Join(b.dir, name)
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	must(os.WriteFile(path, []byte(content), 0o644))
}

func (b *bench) remove(name string) func() {
	return func() { must(os.RemoveAll(filepath.Join(b.dir, name))) }
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
