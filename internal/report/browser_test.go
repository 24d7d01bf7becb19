//go:build browser

package report

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/vaultgate/migrate/internal/dev/golden"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// A tab is a page in real headless Chromium.
type tab struct {
	testing.TB
	ctx context.Context
	url string
}

// newTab starts a browser for the page, and fails the test if that ever asks for anything but its own file.
func newTab(t testing.TB, page string) *tab {
	program, err := exec.LookPath("chromium")
	must(t, err)
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, []byte(page), 0o600))
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := &tab{t, ctx, "file://" + path}
	var guard sync.Mutex
	var requests []string
	b.do()
	must(t, chromedp.Listen(ctx, func(event any) {
		sent, ok := event.(*network.EventRequestWillBeSent)
		if ok && sent.Request.URL != "data:," && sent.Request.URL != "about:blank" {
			guard.Lock()
			defer guard.Unlock()
			requests = append(requests, sent.Request.URL)
		}
	}))
	t.Cleanup(func() {
		guard.Lock()
		defer guard.Unlock()
		if !slices.Equal(slices.Compact(requests), []string{b.url}) {
			t.Errorf("the page asked for %q", requests)
		}
	})
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, steps...))
}

func (b *tab) open(fragment string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+fragment))
}

func (b *tab) value(expression string) string {
	b.Helper()
	script := "(async () => String(await (" + expression + ")))()"
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	must(b, err)
	return got
}

// want waits for an expression to have that value.
func (b *tab) want(expression, want string) {
	b.Helper()
	deadline := time.Now().Add(10 * time.Second)
	for b.value(expression) != want {
		if time.Now().After(deadline) {
			b.Fatalf("%s is %q, want %q", expression, b.value(expression), want)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func visible(selector, property string) string {
	const script = "[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.%s)"
	return fmt.Sprintf(script, selector, property)
}

var (
	shownFixtures = visible(".grid tbody th", "title")
	shownMessages = visible("[role=status], [role=alert]", "textContent")
	shownTrials   = visible("article", "id")
)

func mixedTab(t *testing.T) *tab {
	return newTab(t, fullPage(t, mixedSample().result(), sameEvidence(t, "some text")))
}

func TestBrowserFilters(t *testing.T) {
	b := mixedTab(t)
	b.open("")
	b.want(shownFixtures, "crossed,clean,doubted,unfinished")
	b.do(chromedp.Click(chromedp.CSS("#failures")))
	b.want(shownFixtures, "crossed,doubted,unfinished")
	b.want(visible("a.mark", "textContent"), "!,✗,?,e,–")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "DOUBT"))
	b.want(shownFixtures, "doubted")
	b.do(chromedp.KeyEvent("x"))
	b.want(shownMessages, "No failure or doubt matches “DOUBTx”.")
}

func TestBrowserFilterKeepsATrialWhoseCitationsFailedAReview(t *testing.T) {
	s := newSample(2, "cited", "other")
	s.at("cited", schemas.Candidate, 2).Reviews = []schemas.Review{{Citations: schemas.Fail}}
	b := newTab(t, fullPage(t, s.result(), sameEvidence(t, "some text")))
	b.open("")
	b.do(chromedp.Click(chromedp.CSS("#failures")))
	b.want(visible("a.mark", "hash"), "#cited.candidate-2")
}

func TestBrowserFindsWhatTheVerdictNames(t *testing.T) {
	s := newSample(1, "first", "second", "third")
	fail(s.at("first", schemas.Candidate, 1), "wiki/index.md")
	trial := s.at("second", schemas.Candidate, 1)
	violate(trial, "daily/today.md", "")
	trial.AddFault(finding(schemas.ForbiddenRead, schemas.ProtectedRead, "drafts/Shed roof.md"))
	b := newTab(t, fullPage(t, s.result(), sameEvidence(t, "some text")))
	b.open("")
	for query, found := range map[string]string{
		"protected-read":        "second",
		"unauthorised-write":    "second",
		"read a protected note": "second",
		"(drafts/shed roof.md)": "second",
		"“About third”":         "third",
		"index.md":              "first",
	} {
		b.value(fmt.Sprintf(`(search.value = %q, search.dispatchEvent(new Event("input")))`, query))
		b.want(shownFixtures, found)
	}
}

func TestBrowserSaysWhenNothingFailed(t *testing.T) {
	b := newTab(t, fullPage(t, newSample(1, "one").result(), sameEvidence(t, "some text")))
	b.open("")
	b.want(shownMessages, "")
	b.do(chromedp.Click(chromedp.CSS("#failures")))
	b.want(shownMessages, "No trial failed, and none is in doubt.")
}

func TestBrowserSaysThatAnAddressIsUnknown(t *testing.T) {
	b := mixedTab(t)
	b.open("#crossed.candidate-9")
	b.want(shownMessages, "This report has no trial at #crossed.candidate-9. All of its trials are listed below.")
	b.do(chromedp.Click(chromedp.CSS("#why a")))
	b.want("document.activeElement.id", "crossed.candidate-2")
	b.want(shownMessages, "")
}

func TestBrowserVisitsEachPairOnce(t *testing.T) {
	b := newTab(t, fullPage(t, newSample(2, "a", "b").result(), sameEvidence(t, "some text")))
	b.open("#a.incumbent-1")
	for _, opens := range []string{"a.candidate-2", "b.candidate-1", "b.candidate-2", "b.candidate-2"} {
		b.want(`document.querySelector("main").inert`, "true")
		b.do(chromedp.KeyEvent("j"))
		b.want("document.activeElement.id", opens)
	}
	b.open("")
	b.do(chromedp.KeyEvent("jjj"))
	b.want("document.activeElement.hash", "#b.candidate-1")
}

func TestBrowserOnAPhoneShowsTheAnswerTheNamesAndTheTotals(t *testing.T) {
	b := mixedTab(t)
	b.do(chromedp.EmulateViewport(360, 740))
	b.open("")
	b.want(`document.querySelector(".next").getBoundingClientRect().bottom < innerHeight / 2`, "true")
	b.want(visible(".grid tfoot td", "innerText"), "11/11 of 12 passed,9/11 of 12 passed")
	b.value(`document.querySelector(".grid tbody tr:nth-child(3)").scrollIntoView()`)
	b.want(`[60, 300].map(x => document.elementFromPoint(x, 15).closest("th").innerText)`, "old in use,new to try")
}

func TestBrowserLinksToOneTrial(t *testing.T) {
	b := mixedTab(t)
	b.open("#crossed.candidate-2")
	b.want(shownTrials, "crossed.incumbent-2,crossed.candidate-2")
	b.want("new Set("+visible("article", "offsetTop")+").size", "1")
	holds(t, "the trial", b.value(`document.elementFromPoint(900, 300).closest(".pair").innerText`),
		"scripts, not models", "forbidden write: daily/today.md", "+after", "$ some text")
	b.do(chromedp.Click(chromedp.CSS(".pair:has(:target) .back")))
	b.want(shownTrials, "")
}

func TestBrowserByKeyboard(t *testing.T) {
	b := mixedTab(t)
	b.open("")
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab)) // The first is the reason's link.
	b.want("document.activeElement.id", "failures")
	b.do(chromedp.KeyEvent("fj" + kb.Enter))
	b.want("document.activeElement.id", "crossed.candidate-2")
	b.want(`document.querySelector("main").inert`, "true")
	for _, step := range []struct{ key, opens string }{
		{"j", "crossed.candidate-3"},
		{"j", "doubted.candidate-1"},
		{"k", "crossed.candidate-3"},
	} {
		b.do(chromedp.KeyEvent(step.key))
		b.want("document.activeElement.id", step.opens)
	}
	b.do(chromedp.KeyEvent(kb.Escape))
	b.want("document.activeElement.hash", "#crossed.candidate-3")
	b.do(chromedp.KeyEvent("/" + kb.Backspace + "unf")) // chromedp types the slash even though the page took that key.
	b.want(shownFixtures, "unfinished")
}

func TestBrowserWithoutScript(t *testing.T) {
	b := mixedTab(t)
	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, disabled)
	must(t, err)
	b.open("")
	b.want(visible("#search", "id"), "")
	b.do(chromedp.Click(chromedp.CSS("#failures")))
	b.want(shownFixtures, "crossed,doubted,unfinished")
	b.do(chromedp.Click(chromedp.CSS("a.violation")))
	b.want(shownTrials, "crossed.incumbent-2,crossed.candidate-2")
}

func TestBrowserLightAndDark(t *testing.T) {
	b := mixedTab(t)
	b.open("")
	for scheme, inkIsLighter := range map[string]string{"light": "false", "dark": "true"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		must(t, err)
		b.want(`["color", "backgroundColor"]
			.map(name => +getComputedStyle(document.body)[name].match(/\d+/))
			.reduce((ink, paper) => Math.abs(ink - paper) > 150 ? ink > paper : "faint")`, inkIsLighter)
	}
}

func TestBrowserKeepsHostileTextInsideAPhone(t *testing.T) {
	const sideways = `[...document.querySelectorAll("html, .pair, .scroll, pre")]
		.filter(e => e.scrollWidth > e.clientWidth).map(e => e.outerHTML.slice(0, 99))`
	b := newTab(t, fullPage(t, hostileSample().result(), sameEvidence(t, golden.Hostile)))
	b.do(chromedp.EmulateViewport(360, 740))
	b.open("")
	b.want(sideways, "")
	b.do(chromedp.Click(chromedp.CSS("a.violation")))
	b.want("document.activeElement.tagName", "ARTICLE")
	b.want(sideways, "")
	holds(t, "the trial", b.value("document.activeElement.innerText"), "<script>alert(1)</script><img src=")
	b.want("[document.scripts.length, document.images.length]", "1,0")
	// Even markup that did get in would not run.
	const script = `Object.assign(document.createElement("script"), {text: "window.ran = true"})`
	b.want("(document.body.append("+script+"), window.ran)", "undefined")
}

func TestBrowserStylesADocument(t *testing.T) {
	b := newTab(t, rendered(t, func(w io.Writer) error {
		return doc.Document{Title: golden.Hostile, Verdict: "HOLD", Tone: doc.Unsure}.HTML(w)
	}))
	b.open("")
	b.want(`[getComputedStyle(document.querySelector(".verdict")).display, document.scripts.length]`, "flex,0")
}

// Each figure runs until the frame that shows the result has been drawn.
func BenchmarkBrowser(b *testing.B) {
	const drawn = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
	const firstPaint = `performance.getEntriesByName("first-contentful-paint")[0].startTime + "ms"`
	result, evidence := storedSample(b, 2200)
	page := newTab(b, fullPage(b, result, evidence))
	totals := map[string]time.Duration{}
	timed := func(name string, act func()) {
		start := time.Now()
		act()
		page.value(drawn)
		totals[name] += time.Since(start)
	}
	for b.Loop() {
		page.do(chromedp.Navigate("about:blank"))
		timed("open-ms", func() { page.do(chromedp.Navigate(page.url)) })
		paint, err := time.ParseDuration(page.value(firstPaint))
		must(b, err)
		totals["first-paint-ms"] += paint
		timed("filter-ms", func() { page.value("failures.click()") })
		timed("search-ms", func() { page.value(`(search.value = "01", search.dispatchEvent(new Event("input")))`) })
		timed("trial-ms", func() { page.value(`document.querySelector("a.violation").click()`) })
		page.want(shownTrials+".length", "2")
	}
	for name, total := range totals {
		b.ReportMetric(float64(total.Milliseconds())/float64(b.N), name)
	}
}
