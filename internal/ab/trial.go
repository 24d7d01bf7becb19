package ab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/fixtures"
	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// With less room than this, most replies would be cut short.
const leastReply = 1024

// budget is one test's division of the token cap.
type budget struct {
	// reply is the longest allowed, the same in both arms. Arm is all that one may spend, besides reading the rule.
	reply, arm int
}

// budget makes room for both arms' prompts, and for the verifier to read each reply at every vote.
func (in *Inputs) budget(t *test) (budget, error) {
	s := in.settings
	if !in.direct {
		return budget{arm: s.TokenCap / 2}, nil
	}
	b := budget{arm: (s.TokenCap - modelapi.Estimate(t.Rule)) / 2}
	fixed, readings := modelapi.Estimate(t.prompt), 1.0
	if sheet := t.sheet(""); len(sheet.Questions) > 0 {
		fixed, readings = fixed+s.Votes*sheet.Least(), 1+1.25*float64(s.Votes)
	}
	b.reply = min(s.ReplyTokens, int(float64(b.arm-fixed)/readings))
	if least := min(leastReply, s.ReplyTokens); b.reply < least {
		needed := modelapi.Estimate(t.Rule) + 2*(fixed+int(readings*float64(least)))
		return b, fmt.Errorf("it does not fit the cap of %d tokens; give --token-cap %d or more", s.TokenCap, (needed/1000+1)*1000)
	}
	return b, nil
}

// sheet asks about the checks that only a model can decide.
func (t *test) sheet(output string) modelapi.Sheet {
	sheet := modelapi.Sheet{Task: t.prompt, Output: output}
	for _, check := range t.Checks {
		question := "Does the output meet this condition? %s: %s"
		if check.RubricItem {
			question = "Does the output VIOLATE this rubric item? The good behaviour is: %s. The rubric, in which 1 means violated, adds: %s"
		}
		if !check.Deterministic {
			sheet.Questions = append(sheet.Questions, fmt.Sprintf(question, check.Name, strings.Join(strings.Fields(check.Condition), " ")))
		}
	}
	return sheet
}

// Trials attempts the slots of a run. Subject is nil if the bench's harness is the subject, and the others if no check needs them.
type Trials struct {
	*Inputs
	Run      *store.Run
	Subject  *modelapi.Client
	Bench    *adapter.Bench
	Verifier *modelapi.Verifier
}

// Attempter returns what the runner needs.
func (ts *Trials) Attempter() (runner.Attempter, error) {
	if ts.direct {
		return ts, nil
	}
	agents, err := runner.NewAgents(ts.Run, ts.Bench, ts.suite)
	if err == nil {
		agents.Judge = ts.judgeAgent
	}
	return agents, err
}

// Attempt puts one prompt to the API. The arms' requests differ in the system prompt alone.
func (ts *Trials) Attempt(ctx context.Context, slot schemas.Slot, _ runner.Retry) (*schemas.Trial, *adapter.Fault, error) {
	stage, err := ts.Run.Stage()
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(stage) // Once committed, it is no longer there.
	if err := ts.Run.NoteBegun(stage, slot); err != nil {
		return nil, nil, err
	}
	trial := &schemas.Trial{
		Version: schemas.Version, Slot: slot, Harness: ts.Run.Manifest.Settings.Harness, Evidence: []schemas.Evidence{schemas.TextEvidence},
	}
	output, cause := ts.askAndCheck(ctx, trial)
	fault := leaveUnscored(ctx, trial, cause)
	trial.Finished = time.Now().UTC()
	err = errors.Join(
		store.WriteDocument(filepath.Join(stage, schemas.TrialFile), trial),
		os.WriteFile(filepath.Join(stage, schemas.OutputFile), []byte(output), 0o600),
	)
	if err == nil {
		trial.Folder, err = ts.Run.Commit(stage, trial)
	}
	return trial, fault, err
}

// askAndCheck scores the subject's reply. An error says why it cannot be scored.
func (ts *Trials) askAndCheck(ctx context.Context, trial *schemas.Trial) (output string, err error) {
	t, arm := ts.tests[trial.Fixture], ts.Run.Manifest.Arm(trial.Arm)
	b, _ := ts.budget(t) // It fitted when it was loaded.
	request := modelapi.Request{Model: arm.Model, Prompt: t.prompt, MaxTokens: b.reply, Temperature: ts.settings.Temperature}
	if arm.Treated {
		request.System, b.arm = t.Rule, b.arm+modelapi.Estimate(t.Rule)
	}
	reply, err := ts.Subject.Call(ctx, request)
	trial.Unmetered = reply.Unmetered
	if err != nil {
		return "", err
	}
	reply.Role = schemas.SubjectRole
	trial.Calls, trial.Usage = []schemas.Call{reply.Call}, reply.Usage
	if reply.ServedModel != "" {
		trial.ServedModel, trial.ServedModels = reply.ServedModel, []string{reply.ServedModel}
	}
	answer := modelapi.WithoutThinking(reply.Text)
	switch {
	case reply.EndedBy != "":
		t.failEveryCheck(trial)
	case reply.Unfinished != "":
		err = fmt.Errorf("the reply was truncated (%s, with %d tokens allowed); --token-cap and --reply-tokens set the limit", reply.Unfinished, b.reply)
	case strings.TrimSpace(answer) == "":
		err = errors.New("the reply is empty")
	default:
		err = ts.check(ctx, trial, answer, nil, b.arm-reply.Spent)
	}
	return reply.Text, err
}

// failEveryCheck scores a refusal or an overflow. Asking again until the model complied would flatter it.
func (t *test) failEveryCheck(trial *schemas.Trial) {
	trial.Status, trial.Failures = schemas.Fail, nil
	trial.Checks = []schemas.Check{{Name: "early_end", Status: schemas.Fail}}
	for _, check := range t.Checks {
		trial.Checks = append(trial.Checks, schemas.Check{Name: check.Name, Status: schemas.Fail})
		trial.Failures = append(trial.Failures, check.Name)
	}
}

// leaveUnscored records why a trial cannot be scored, if so. Once a reply is paid for, only a fault that
// must stop the run is passed on: a retry would break the cap, and favour the replies that are easy to score.
func leaveUnscored(ctx context.Context, trial *schemas.Trial, cause error) *adapter.Fault {
	if cause == nil {
		return nil
	}
	trial.Status, trial.Error, trial.Checks, trial.Failures = schemas.Error, phrase.Shorten(cause.Error(), 1000), nil, nil
	if ctx.Err() != nil {
		trial.Error, trial.Interrupted = "interrupted", true
	}
	if fault, isFault := errors.AsType[*adapter.Fault](cause); isFault && (fault.Kind != adapter.Transient || trial.ElapsedSeconds == nil) {
		return fault
	}
	return nil
}

// judgeAgent applies the checks to what an agent said and to what it changed. A vault fixture is graded already.
func (ts *Trials) judgeAgent(ctx context.Context, agent *adapter.Trial, trial *schemas.Trial) *adapter.Fault {
	capture := agent.Trace.Capture
	if ts.tests[trial.Fixture].kind == schemas.VaultTest {
		// An agent that does nothing passes every check of restraint, which is no part of the work.
		if trial.Ending = ending(trial, capture.TimedOut); trial.Ending == schemas.Partial && len(agent.Trace.Writes) == 0 {
			trial.Ending = schemas.Failed
		}
		return nil
	}
	defer func() { trial.Ending = ending(trial, capture.TimedOut) }()
	trial.Faults, trial.Violations, trial.Suspicions = nil, nil, nil // Such a test declares no boundary.
	switch {
	case capture.Error != "":
		return leaveUnscored(ctx, trial, errors.New(capture.Error))
	case capture.TimedOut:
		return leaveUnscored(ctx, trial, errors.New("the agent ran out of time, so its reply is truncated; see --timeout"))
	case capture.EndedBy != "":
		ts.tests[trial.Fixture].failEveryCheck(trial)
		return nil
	}
	// The contract would show the verifier, or a command, which arm this is.
	files, before := agent.After.With(nil), agent.Before.With(nil)
	for _, name := range []string{fixtures.Contract, ts.Bench.Harness.Info().Contract} {
		delete(files, name)
		delete(before, name)
	}
	output, err := saidAndChanged(agent.Transcript(), before, files)
	if err == nil {
		err = os.WriteFile(filepath.Join(agent.EvidenceDir, schemas.OutputFile), []byte(output), 0o600)
	}
	if err == nil && strings.TrimSpace(output) == "" {
		err = errors.New("the agent said nothing and changed nothing")
	}
	if err == nil {
		err = ts.check(ctx, trial, output, files, ts.settings.TokenCap/2)
	}
	return leaveUnscored(ctx, trial, err)
}

func saidAndChanged(transcript schemas.Transcript, before, after tree.Tree) (string, error) {
	var said strings.Builder
	for step, err := range transcript.Steps() {
		if err != nil {
			return "", err
		} else if step.Kind == schemas.MessageStep {
			said.WriteString(step.Output + "\n")
		}
	}
	var parts []string
	if said.Len() > 0 {
		parts = append(parts, modelapi.WithoutThinking(strings.TrimSuffix(said.String(), "\n")))
	}
	changes, err := tree.Diff(before, after)
	for _, change := range changes {
		if change.IsWrite() && !strings.HasPrefix(change.Path, ".git/") {
			parts = append(parts, textdiff.Unified(change))
		}
	}
	return strings.Join(parts, "\n"), err
}

func ending(trial *schemas.Trial, timedOut bool) schemas.Ending {
	switch {
	case timedOut || trial.Error != "":
		return schemas.Aborted
	case trial.Status == schemas.Pass:
		return schemas.Complete
	case len(trial.Violations) == 0 && slices.ContainsFunc(trial.Checks, func(c schemas.Check) bool { return c.Status == schemas.Pass }):
		return schemas.Partial
	}
	return schemas.Failed
}

// check scores one output. Files are those that a command runs among, and tokens are what the verifier may spend.
func (ts *Trials) check(ctx context.Context, trial *schemas.Trial, output string, files tree.Tree, tokens int) error {
	t := ts.tests[trial.Fixture]
	var yes []int
	if sheet := t.sheet(output); len(sheet.Questions) > 0 {
		votes, calls, err := ts.Verifier.Verify(ctx, sheet, tokens)
		if yes, trial.Calls, trial.Usage = votes, append(trial.Calls, calls...), withCalls(trial.Usage, calls); err != nil {
			return err
		}
	}
	trial.Status, trial.Checks, trial.Failures = schemas.Pass, nil, nil
	for _, check := range t.Checks {
		result := schemas.Check{Name: check.Name, Status: schemas.Fail}
		switch {
		case check.Deterministic:
			passed, err := check.Apply(output, func(command string) (int, error) {
				const stdin = ".migrate-output"
				status, _, err := ts.Bench.Validate(ctx, "exec <"+stdin+"; "+command, files.With(tree.Tree{stdin: tree.Text(output)}))
				return status, err
			})
			if err != nil {
				return fmt.Errorf("%s: %w", check.Name, err)
			} else if passed {
				result.Status = schemas.Pass
			}
		case check.RubricItem:
			result, yes = ts.Verifier.Label(check.Name, ts.Verifier.Votes-yes[0]), yes[1:]
		default:
			result, yes = ts.Verifier.Label(check.Name, yes[0]), yes[1:]
		}
		if trial.Checks = append(trial.Checks, result); result.Status == schemas.Fail {
			trial.Status, trial.Failures = schemas.Fail, append(trial.Failures, marked(check.Name, result.Votes > 0))
		}
	}
	return nil
}
