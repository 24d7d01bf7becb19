package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/run"
)

// registerArms adds the flags that say who is compared.
func registerArms(flags *pflag.FlagSet, spec *run.Spec) {
	flags.StringVar(&spec.Harness, "harness", "", "the agent CLI's `name`: "+strings.Join(harnesses.Names(), ", "))
	suggest(flags, "harness", harnesses.Names()...)
	flags.StringVar(&spec.Incumbent, "incumbent", "", "the `model` that you use now")
	flags.StringVar(&spec.Candidate, "candidate", "", "the `model` that you might switch to")
}
