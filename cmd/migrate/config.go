package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/internal/text/config"
)

const (
	defaultConfig = "migrate.yaml"
	// fromConfig annotates a flag that the file has set.
	fromConfig = "from-config"
)

// typed reports whether a flag was given on the command line.
func typed(flags *pflag.FlagSet, name string) bool {
	_, configured := flags.Lookup(name).Annotations[fromConfig]
	return flags.Changed(name) && !configured
}

// applyConfig gives each flag that was not typed its value from the configuration file.
func applyConfig(cmd *cobra.Command) error {
	path := configPath(cmd)
	if path == "" {
		return nil
	}
	commands := map[string]*cobra.Command{}
	for _, command := range cmd.Root().Commands() {
		commands[command.Name()] = command
	}
	settings, err := config.Read(path, func(key string) bool { return commands[key] != nil })
	if err != nil {
		return err
	}
	// A command's own section comes first, so that it wins.
	slices.SortStableFunc(settings, func(a, b config.Setting) int { return cmp.Compare(b.Section, a.Section) })
	for _, setting := range settings {
		scope := cmp.Or(commands[setting.Section], cmd.Root())
		if !hasFlag(scope, setting.Key) {
			return setting.Error("no such flag; the keys are the flags in `" + scope.CommandPath() +
				" --help`, without the dashes")
		}
		flag := cmd.Flags().Lookup(setting.Key)
		if flag == nil || flag.Changed || !applies(setting.Key, scope, cmd) {
			continue
		}
		if err := setFromConfig(cmd.Flags(), flag, setting); err != nil {
			return err
		}
	}
	return nil
}

// configPath is empty if there is no file to read. It points out one that nearly has the right name.
func configPath(cmd *cobra.Command) string {
	named := cmd.Flag("config").Value.String()
	if named != "" {
		return named
	}
	demo := cmd.Flag("demo")
	if demo != nil && demo.Value.String() == "true" {
		return "" // The demo is the same in every folder.
	}
	if _, err := os.Lstat(defaultConfig); !errors.Is(err, fs.ErrNotExist) {
		return defaultConfig
	}
	for _, nearly := range []string{"migrate.yml", defaultConfig + ".txt"} {
		if _, err := os.Stat(nearly); err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "migrate: %s is not read; call it %s, or name it with --config\n",
				nearly, defaultConfig)
		}
	}
	return ""
}

func setFromConfig(flags *pflag.FlagSet, flag *pflag.Flag, setting config.Setting) error {
	_, isList := flag.Value.(pflag.SliceValue)
	if len(setting.Values) > 1 && !isList {
		return setting.Error("takes one value, not a list")
	}
	_ = flags.SetAnnotation(flag.Name, fromConfig, nil) // The flag is there.
	for _, value := range setting.Values {
		if err := flags.Set(flag.Name, respell(flag, value)); err != nil {
			return setting.Error(fmt.Sprintf("%q is not %s", value, expectedValue(flag)))
		}
	}
	return nil
}

func expectedValue(flag *pflag.Flag) string {
	switch flag.Value.Type() {
	case "int":
		return "a whole number"
	case "float64":
		return "a number such as 1.5"
	case "bool":
		return "true or false"
	case "duration":
		return "a time such as 90s or 10m"
	}
	return "a list that can be read; check its quotes"
}

// respell rewrites what a person means in YAML and a flag would read otherwise.
func respell(flag *pflag.Flag, value string) string {
	switch flag.Value.Type() {
	case "int":
		if number, err := strconv.Atoi(value); err == nil {
			return strconv.Itoa(number) // 010 is not octal.
		}
	case "bool":
		switch strings.ToLower(value) {
		case "yes", "on":
			return "true"
		case "no", "off":
			return "false"
		}
	}
	return value
}

// appliesOnResume reports whether the file may set a key under --resume or --recheck, whose inputs are a run's.
func appliesOnResume(key string) bool {
	switch key {
	case "format":
		return true
	case "max-cost", "max-tokens": // A limit applies to a resumed run that has none of its own.
		return true
	}
	return slices.Contains(unstoredFlags, key)
}

// applies reports whether a key in the section for scope is meant for cmd.
func applies(key string, scope, cmd *cobra.Command) bool {
	if cmd.Flags().Changed("resume") && !appliesOnResume(key) {
		return false
	}
	if cmd.Flags().Changed("recheck") && (!appliesOnResume(key) || key == "reuse") {
		return false
	}
	if scope != cmd.Root() {
		return scope == cmd || scope == cmd.Parent()
	}
	switch key { // Other commands mean something else by these.
	case "out", "format", "fixture":
		return cmd.Name() == "gate"
	case "vault", "author", "yes": // A vault that is named for the canary must not make a gate draft, and spend.
		return cmd.Name() != "gate"
	case "verifier": // One that is named for the gate must not make a review spend, and skip its questions.
		return cmd.Name() != "review"
	case "margin":
		return cmd.Name() != "decide"
	}
	return true
}

// hasFlag reports whether a command, or any below it, has the flag.
func hasFlag(cmd *cobra.Command, name string) bool {
	if cmd.Flags().Lookup(name) != nil {
		return true
	}
	return slices.ContainsFunc(cmd.Commands(), func(child *cobra.Command) bool { return hasFlag(child, name) })
}
