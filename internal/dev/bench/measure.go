//go:build unix

package main

import (
	"fmt"
	"log"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// work is one row: a command, and perhaps the baseline that it is measured against.
type work struct {
	name, target string
	// runs is how many are timed at a scale of 1. A larger scale gets fewer.
	runs int
	// before prepares each run, and is not timed.
	before            func()
	command, baseline []string
	// exit and baselineExit are the statuses with which they must end.
	exit, baselineExit int
}

// cost is what one run of a command took.
type cost struct {
	time      time.Duration
	peakBytes int64
}

// measure alternates the command with its baseline after a warm-up, and adds a row of medians.
func (b *bench) measure(w work) {
	syscall.Sync() // Or the data that was just made would be written out during the runs.
	b.runPair(w)
	var times, baselineTimes []time.Duration
	var peakBytes int64
	for range max(1, w.runs/b.scale) {
		command, baseline := b.runPair(w)
		times = append(times, command.time)
		baselineTimes = append(baselineTimes, baseline.time)
		peakBytes = max(peakBytes, command.peakBytes)
	}
	took := median(times)
	baseline, ratio := "-", "-"
	if w.baseline != nil {
		baselineTook := median(baselineTimes)
		baseline = baselineTook.String()
		ratio = fmt.Sprintf("%.2f", float64(took)/float64(baselineTook))
	}
	fmt.Fprintf(b.table, "%s\t%s\t%d\t%s\t%s\t%s\n", w.name, took, peakBytes>>20, baseline, ratio, w.target)
}

func (b *bench) runPair(w work) (command, baseline cost) {
	if w.before != nil {
		w.before()
	}
	command = b.runExpecting(w.exit, w.command)
	if w.baseline != nil {
		baseline = b.runExpecting(w.baselineExit, w.baseline)
	}
	return command, baseline
}

func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return sorted[len(sorted)/2].Round(100 * time.Microsecond)
}

// run runs a command that must succeed.
func (b *bench) run(command ...string) { b.runExpecting(0, command) }

func (b *bench) runExpecting(exit int, command []string) cost {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = b.dir
	began := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(began)
	if cmd.ProcessState.ExitCode() != exit {
		log.Fatalf("%s: %v, want exit status %d\n%s", strings.Join(command, " "), err, exit, output)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak <<= 10 // Other systems count in KiB.
	}
	return cost{time: took, peakBytes: peak}
}
