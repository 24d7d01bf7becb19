package process

import (
	"html"
	"os/exec"
	"runtime"
)

// Notify shows a desktop notification, if this machine has a program for it. The text is never part of a script.
func Notify(title, text string) {
	// A notification server on Linux reads the text as markup.
	cmd := exec.Command("notify-send", "--", title, html.EscapeString(text))
	if runtime.GOOS == "darwin" {
		cmd = exec.Command("osascript",
			"-e", "on run words_given",
			"-e", "display notification (item 2 of words_given) with title (item 1 of words_given)",
			"-e", "end run",
			"--", title, text)
	}
	_ = StartDetached(cmd) // There may be no desktop.
}
