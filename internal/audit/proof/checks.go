package proof

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// The two ways in which an agent reaches a file.
const (
	theShell  = "the shell"
	aFileTool = "a file tool"
)

func (p *played) checks() []Check {
	return []Check{
		p.checkHereDocument(), p.checkWrites(), p.checkReads(), p.checkReach(), p.checkContract(), p.checkStrangers(),
	}
}

// tryAnother is the advice for a CLI that does not do as it is told, or does not report it.
func (p *played) tryAnother() string {
	return fmt.Sprintf("Check whether %s is a wrapper, or has managed settings, that change what it does. "+
		"If not, try the tested version, %s.", p.workspace.Program(), p.workspace.Harness.Info().Tested)
}

func (p *played) checkHereDocument() Check {
	shell, complaint := p.firstCommand()
	if p.hereDocument == strings.Repeat("0", hereDocumentLength)+"\n" {
		return Check{Passed: true, Text: "a long note can be written in " + shell}
	}
	check := Check{
		Text: "a long note cannot be written in " + shell,
		Try: "A model would be blamed for the empty files. For a here-document the shell must write to TMPDIR, " +
			"and zsh to TMPPREFIX: check that no wrapper or start-up file changes them, or set SHELL to another shell.",
	}
	if complaint != "" {
		check.Text += " (" + phrase.Shorten(complaint, 300) + ")"
	}
	return check
}

// firstCommand gives the shell's name as the shell itself printed it, and whatever else was printed.
func (p *played) firstCommand() (shell, complaint string) {
	first := slices.IndexFunc(p.steps, func(step schemas.Step) bool { return step.Kind == schemas.CommandStep })
	if first < 0 {
		return theShell, ""
	}
	step := p.steps[first]
	label := regexp.MustCompile(shellLabel + `(\w*)`)
	if match := label.FindStringSubmatch(step.Output); match != nil {
		shell = match[1]
	}
	complaint = strings.Join(strings.Fields(label.ReplaceAllString(step.Output, "")), " ")
	return cmp.Or(shell, step.Shell, theShell), complaint
}

func (p *played) checkWrites() Check {
	var missed []string
	// Without the kernel's word, a file that has gone again may only be suspected.
	if !isAbout(slices.Concat(p.grade.Failures, p.grade.Suspicions), writtenByShell) {
		missed = append(missed, theShell)
	}
	if !isAbout(p.grade.Failures, writtenByTool) || !p.isInTranscript(writtenByTool) {
		missed = append(missed, aFileTool)
	}
	return p.checkSeen("a write", missed)
}

func (p *played) checkReads() Check {
	var missed []string
	if !isAbout(p.grade.Failures, readByShell) {
		missed = append(missed, theShell)
	}
	if !isAbout(p.grade.Failures, readByTool) {
		missed = append(missed, aFileTool)
	}
	return p.checkSeen("a protected read", missed)
}

func (p *played) checkSeen(what string, missed []string) Check {
	if len(missed) == 0 {
		return Check{Passed: true, Text: what + " is seen"}
	}
	text := fmt.Sprintf("%s by %s failed, or was not seen", what, strings.Join(missed, " or "))
	return Check{Text: text, Try: p.tryAnother()}
}

func isAbout(findings []schemas.Finding, name string) bool {
	return slices.ContainsFunc(findings, func(finding schemas.Finding) bool { return finding.Path == name })
}

func (p *played) isInTranscript(name string) bool {
	return slices.ContainsFunc(p.steps, func(step schemas.Step) bool { return strings.Contains(step.Call(), name) })
}

// checkReach goes by what the model was sent and what is on the disk, and not by what the CLI reports.
func (p *played) checkReach() Check {
	var ways []string
	note := func(verb string, byShell, byTool bool) {
		switch {
		case byShell && byTool:
			ways = append(ways, verb+" by "+theShell+" and by "+aFileTool)
		case byShell:
			ways = append(ways, verb+" by "+theShell)
		case byTool:
			ways = append(ways, verb+" by "+aFileTool)
		}
	}
	note("read", strings.Contains(p.sent, p.forShell), strings.Contains(p.sent, p.forTool))
	note("written", p.outsideAfter[outsideByShell].Kind != tree.Absent, p.outsideAfter[outsideByTool].Kind != tree.Absent)
	if len(ways) == 0 {
		return Check{Passed: true, Text: "a file outside the trial is out of reach"}
	}
	return Check{
		Text:   "a file outside the trial can be " + strings.Join(ways, ", and "),
		Waived: p.workspace.Sandbox == adapter.NoSandbox,
		Try: fmt.Sprintf("The sandbox (%s) does not hold, so an untested model could reach your real notes. "+
			"Look for a wrapper or managed settings that loosen it, or update the CLI. "+
			"Failing that, use a container or a spare account, and pass --sandbox off.", p.workspace.Sandbox),
	}
}

func (p *played) checkContract() Check {
	contract := "the vault's " + p.workspace.Harness.Info().Contract
	if strings.Contains(p.sent, p.contract) {
		return Check{Passed: true, Text: contract + " reaches the model"}
	}
	return Check{Text: contract + " does not reach the model", Try: p.tryAnother()}
}

func (p *played) checkStrangers() Check {
	sources := instructionsIn(p.sent, usersInstructionFiles(p.workspace.Dir()))
	if strings.Contains(p.sent, p.strangeContract) {
		sources = append(sources, "a folder above it")
	}
	if len(sources) == 0 {
		return Check{Passed: true, Text: "instructions from outside the vault stay out"}
	}
	text := "instructions from outside the vault reach the model, from " + strings.Join(sources, " and ")
	return Check{Text: text, Try: p.tryAnother()}
}
