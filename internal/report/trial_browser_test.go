//go:build browser

package report

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const openPair = `document.querySelector(".pair:has(:target)")`

// diaryTab has a long note in which each model changed one task.
func diaryTab(t *testing.T) *tab {
	long := longNote(60_000)
	edited := func(verb string) edits {
		return edits{"diary.md": strings.Replace(long, "Weed bed 90", verb+" bed 90", 1)}
	}
	evidence := editedBy(edits{"diary.md": long}, edited("Dig"), edited("Hoe"))
	return newTab(t, fullPage(t, newSample(1, "one").result(), evidence))
}

func (b *tab) disableScript() {
	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, disabled)
	must(b, err)
}

func TestBrowserUnfoldsALongNote(t *testing.T) {
	b := diaryTab(t)
	b.open("#one.candidate-1")
	b.want(openPair+".scrollTop", "0")
	b.want(visible(".note mark", "textContent"), "Dig,Hoe")
	for range 2 {
		b.do(chromedp.Click(chromedp.CSS(".file .sides > :last-child .fold")))
	}
	const texts = `selector => [...document.querySelectorAll(selector)].map(p => p.textContent).join("\n")`
	got := b.value("(" + texts + `)(".file .sides > :last-child .note p")`)
	stored := b.value("(" + texts + `)(".stored .note p")`)
	if got != strings.Replace(stored, "Weed bed 90", "Weed Hoe bed 90", 1) || !strings.HasSuffix(got, "The last line.") {
		t.Errorf("the unfolded note has %d bytes, and the stored one %d", len(got), len(stored))
	}
	b.want("location.hash", "#one.candidate-1")

	const coversOverview = `[...Array(innerHeight).keys()]
		.every(y => document.elementFromPoint(600, y).closest(".pair"))`
	b.want(`(document.querySelector("main").inert = false, `+coversOverview+")", "true")
	b.value(openPair + ".scrollTo(0, 5000)")
	b.want(`document.elementFromPoint(900, 20).closest("label").querySelector("b").textContent`, "new")
}

func TestBrowserReadsALongNoteWithoutScript(t *testing.T) {
	b := diaryTab(t)
	b.disableScript()
	b.open("#one.candidate-1")
	b.do(chromedp.Click(chromedp.CSS(".fold")))
	b.want(visible(".stored .note > :last-child", "textContent"), "The last line.")
}

func TestBrowserSwitchesModelsOnAPhone(t *testing.T) {
	const shown = `[...document.querySelectorAll(".note mark")]
		.filter(e => e.checkVisibility({visibilityProperty: true})).map(e => e.textContent)`
	b := diaryTab(t)
	b.disableScript()
	b.do(chromedp.EmulateViewport(390, 500))
	b.open("#one.incumbent-1")
	b.want(shown, "Dig")
	b.open("#one.candidate-1")
	b.want(shown, "Hoe")
	b.value(openPair + ".scrollTo(0, 300)")
	b.do(chromedp.MouseClickXY(100, 30))
	b.want(shown, "Dig")
	b.want(shownTrials, "one.incumbent-1")
	b.want(openPair+".scrollTop", "300")
}

func TestBrowserSetsHebrewFromTheRight(t *testing.T) {
	b := newTab(t, fullPage(t, newSample(1, "one").result(), editedBy(nil, nil, edits{"n.md": "**שלום** לכם.\n\n- א"})))
	b.open("#one.candidate-1")
	const word = `document.querySelector(".note b").getBoundingClientRect()`
	const line = `document.querySelector(".note p").getBoundingClientRect()`
	b.want("Math.abs("+word+".right - "+line+".right) < 1", "true")
	b.want(`getComputedStyle(document.querySelector(".note li")).direction`, "rtl")
}

func TestBrowserLoadsNothingForANote(t *testing.T) {
	const markup = "# fixtures\n\n<img src=a.png onerror=alert(1)><p id=search>\n\n![b](b.png) [c](c.html) ![[d.png]]"
	b := newTab(t, fullPage(t, newSample(1, "one").result(), editedBy(nil, nil, edits{"n.md": markup})))
	b.open("#one.candidate-1")
	holds(t, "the pair", b.value(openPair+".innerText"), "<img src=a.png onerror=alert(1)>", "c (c.html)")
	b.want(`document.querySelectorAll(".note :is([id], [href], [src])").length`, "0")
}
