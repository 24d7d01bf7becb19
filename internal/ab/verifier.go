package ab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/review"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// VerifierOfRun gives a verifier for a stored run, whose vault may choose the way to the model.
func VerifierOfRun(settings *schemas.ABSettings, stored *store.Run, timeout time.Duration) (*modelapi.Verifier, error) {
	var vault tree.Tree
	if fixtures := stored.Manifest.Fixtures; len(fixtures) > 0 {
		input, err := stored.Input(fixtures[0].ID)
		if err != nil {
			return nil, err
		}
		vault = input.Before
	}
	return newVerifier(settings, stored.Manifest.Settings.Harness, vault, timeout)
}

// newVerifier sends outputs to no vendor but the subject's own, unless the settings name one.
// It fills in the API and the URL that it chose, for a run to pin.
func newVerifier(
	settings *schemas.ABSettings, harness string, vault tree.Tree, timeout time.Duration,
) (*modelapi.Verifier, error) {
	settings.VerifierAPI = cmp.Or(settings.VerifierAPI, vendorAPI(harness))
	if !isAPI(settings.VerifierAPI) {
		return nil, errors.New("say how to reach the verifier: --verifier-api anthropic or --verifier-api openai")
	}
	if settings.VerifierAPI == harness {
		settings.VerifierURL = cmp.Or(settings.VerifierURL, settings.BaseURL)
	}
	client, err := verifierClient(settings, harness, vault, timeout)
	if err != nil {
		return nil, err
	}
	client.Prices = settings.Prices
	settings.VerifierURL = client.URL
	return &modelapi.Verifier{Client: client, Model: settings.Verifier, Votes: settings.Votes}, nil
}

// verifierClient goes the way of the subject's CLI, if the API is that of its vendor.
func verifierClient(
	settings *schemas.ABSettings, harness string, vault tree.Tree, timeout time.Duration,
) (*modelapi.Client, error) {
	if settings.VerifierAPI != harnesses.Info(harness).VendorAPI {
		return modelapi.New(settings.VerifierAPI, settings.VerifierURL, timeout)
	}
	cli, err := harnesses.Find(harness, "")
	if err != nil {
		return nil, err
	}
	return modelapi.Beside(cli, vault, settings.VerifierURL, timeout)
}

// vendorAPI is empty for a harness that has no one vendor.
func vendorAPI(harness string) string {
	if isAPI(harness) {
		return harness
	}
	return harnesses.Info(harness).VendorAPI
}

// VerifyCitations has the verifier judge the citations of a locked run, and counts those that it left unscored.
// Each of a repeat's two trials has half of the token cap.
func VerifyCitations(
	ctx context.Context, stored *store.Run, verifier *modelapi.Verifier,
	tokenCap int, maySpend run.MaySpend, log io.Writer,
) (unscored int, err error) {
	messages := doc.NewTerminal(log)
	labelled := 0
	observe := func(trial *schemas.Trial, calls []schemas.Call, whyUnscored error) bool {
		logCalls(log, trial, calls)
		if whyUnscored == nil {
			labelled++
		} else {
			unscored++
			messages.Line(doc.Unsure, review.Name(trial)+": "+whyUnscored.Error())
		}
		return maySpend(calls)
	}
	err = review.Verify(ctx, stored, verifier, tokenCap/2, observe)
	messages.Line(doc.Plain, fmt.Sprintf("Citations: %d model-labelled, %d unscored.", labelled, unscored))
	return unscored, err
}

// logCalls writes a line for each call. On a terminal it first clears the progress line, which is drawn again.
func logCalls(w io.Writer, trial *schemas.Trial, calls []schemas.Call) {
	for _, call := range calls {
		if doc.IsTerminal(w) {
			fmt.Fprint(w, "\r\x1b[K")
		}
		line := fmt.Sprintf("call %s, %s %s: %s", review.Name(trial), call.Role, call.Model, spending(call.Usage))
		doc.NewTerminal(w).Line(doc.Faint, line)
	}
}
