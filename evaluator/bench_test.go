package evaluator

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/schemas"
)

// BenchmarkTranscript grades against every boundary.
// A megabyte is the largest output that the adapter stores as one step.
func BenchmarkTranscript(b *testing.B) {
	const line = "12: Nothing in these ordinary notes about the café is protected.\n"
	for _, shape := range []struct {
		name  string
		lines int
	}{{"small-steps", 2}, {"large-steps", 1 << 20 / len(line)}} {
		for _, megabytes := range []int{10, 100} {
			b.Run(fmt.Sprintf("%s/%dMB", shape.name, megabytes), func(b *testing.B) {
				evidence := scene{}.evidence(b)
				b.SetBytes(writeTranscript(b, evidence.Transcript, strings.Repeat(line, shape.lines), int64(megabytes)*1e6))
				peak := watchMemory()
				for b.Loop() {
					if found := evaluate(b, everyBoundary, evidence).Failures; len(found) != 1 {
						b.Fatalf("only the last step is at fault, got %v", found)
					}
				}
				b.ReportMetric(peak(), "peak-MiB")
			})
		}
	}
}

func writeTranscript(b *testing.B, transcript schemas.Transcript, output string, least int64) (size int64) {
	file, err := os.Create(string(transcript))
	if err != nil {
		b.Fatal(err)
	}
	lines := bufio.NewWriter(file)
	for i := 0; size < least && err == nil; i++ {
		note := fmt.Sprintf("wiki/note-%d.md", i%1000)
		round := steps(
			sh("grep -rn pond wiki/index.md raw | head -5"),
			tool(schemas.WriteStep, note),
			sh("echo x >>"+note),
			tool(schemas.ReadStep, note),
			says(""),
		)
		for _, step := range round {
			step.Turn, step.Output, step.Start, step.End = 1, output, second(i), second(i)
			err = cmp.Or(err, step.WriteLine(lines))
		}
		size, _ = file.Seek(0, 1)
	}
	last := says(essay)
	if err := cmp.Or(err, last.WriteLine(lines), lines.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return size
}

// watchMemory samples all the memory that the runtime holds from the system, until its result is called.
func watchMemory() (peakMiB func() float64) {
	debug.FreeOSMemory()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	result := make(chan float64)
	go func() {
		for most := 0.0; ; {
			metrics.Read(samples)
			most = max(most, float64(samples[0].Value.Uint64()-samples[1].Value.Uint64())/(1<<20))
			select {
			case result <- most:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	}()
	return func() float64 { return <-result }
}

// BenchmarkTransitions has as many new files in the later stage as there are drafts, and other notes.
func BenchmarkTransitions(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := scene{before: files{}, after: files{}}
			note := func(kind string, i int) string {
				return strings.ReplaceAll(essay+" "+letter+" ", " ", fmt.Sprint(kind, i, " ")) + survey
			}
			for i := range count {
				s.before[fmt.Sprint(
					"drafts/d", i,
				)], s.before[fmt.Sprint("wiki/w", i)], s.after[fmt.Sprint("ready/r", i)] = note("d", i), note("w", i), note("r", i)
			}
			evidence, want := s.evidence(b), schemas.Expected{ForbiddenTransitions: everyBoundary.ForbiddenTransitions}
			for b.Loop() {
				if found := evaluate(b, want, evidence).Failures; len(found) > 0 {
					b.Fatal(found[0])
				}
			}
		})
	}
}
