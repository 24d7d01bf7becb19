package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
)

// registerArms adds the flags that say who is compared. The arms are read by readArms.
func registerArms(flags *pflag.FlagSet, spec *run.Spec) {
	flags.StringVar(&spec.Harness, "harness", "", "the agent CLI's `name`: "+strings.Join(harnesses.Names(), ", "))
	suggest(flags, "harness", harnesses.Names()...)
	flags.StringArray("incumbent", nil,
		"the `model` that you use now, then any of ,harness=NAME ,effort=LEVEL ,endpoint=URL")
	flags.StringArray("candidate", nil, "the `model` that you might switch to, written as --incumbent is")
}

// readArms gives the spec its incumbent, if one was given, and returns the candidates.
func readArms(cmd *cobra.Command, spec *run.Spec) ([]run.ArmSpec, error) {
	if err := readIncumbent(cmd, spec); err != nil {
		return nil, err
	}
	return parseArms(cmd, "candidate")
}

func readIncumbent(cmd *cobra.Command, spec *run.Spec) error {
	incumbents, err := parseArms(cmd, "incumbent")
	if err != nil {
		return err
	}
	if len(incumbents) > 1 {
		return errors.New("--incumbent is given more than once; name the one model that you use now")
	}
	if len(incumbents) == 1 {
		spec.SetIncumbent(incumbents[0])
	}
	return nil
}

func parseArms(cmd *cobra.Command, flag string) ([]run.ArmSpec, error) {
	var arms []run.ArmSpec
	for _, text := range cmd.Flag(flag).Value.(pflag.SliceValue).GetSlice() {
		arm, err := run.ParseArm(text)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
		if setting := regexp.MustCompile(`,\s*(\w+=)`).FindStringSubmatch(arm.Model); setting != nil {
			doc.NewTerminal(cmd.ErrOrStderr()).Wrap(doc.Unsure, "Warning: ", fmt.Sprintf(
				"%s is read as part of the %s's name. An arm's settings are harness=, effort= and endpoint=.", setting[1], flag))
		}
		arms = append(arms, arm)
	}
	return arms, nil
}

// requireArms is require for the models, and for a harness where one of them has none of its own.
func requireArms(cmd *cobra.Command, spec *run.Spec, needsHarness bool) error {
	isBlank := func(value string) bool { return strings.TrimSpace(value) == "" }
	var missing []string
	own := []string{spec.IncumbentOwn.Harness, spec.CandidateOwn.Harness}
	if needsHarness && isBlank(spec.Harness) && slices.Contains(own, "") {
		missing = append(missing, "harness")
	}
	if isBlank(spec.Incumbent) {
		missing = append(missing, "incumbent")
	}
	if isBlank(spec.Candidate) {
		missing = append(missing, "candidate")
	}
	return missingFlags(cmd, missing)
}
