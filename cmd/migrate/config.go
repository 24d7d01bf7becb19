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
	named := cmd.Flag("config").Value.String()
	if demo := cmd.Flag("demo"); demo != nil && demo.Value.String() == "true" && named == "" {
		return nil // The demo is the same in every folder.
	}
	commands := map[string]*cobra.Command{}
	for _, command := range cmd.Root().Commands() {
		commands[command.Name()] = command
	}
	settings, err := config.Read(cmp.Or(named, defaultConfig), func(key string) bool { return commands[key] != nil })
	if _, absent := os.Lstat(defaultConfig); named == "" && errors.Is(absent, fs.ErrNotExist) {
		for _, nearly := range []string{"migrate.yml", defaultConfig + ".txt"} {
			if _, err := os.Stat(nearly); err == nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "migrate: %s is not read; call it %s, or name it with --config\n", nearly, defaultConfig)
			}
		}
		return nil
	} else if err != nil {
		return err
	}
	// A command's own section comes first, so that it wins.
	slices.SortStableFunc(settings, func(a, b config.Setting) int { return cmp.Compare(b.Section, a.Section) })
	for _, setting := range settings {
		scope := cmp.Or(commands[setting.Section], cmd.Root())
		if !hasFlag(scope, setting.Key) {
			return setting.Error("no such flag; the keys are the flags in `" + scope.CommandPath() + " --help`, without the dashes")
		}
		flag := cmd.Flags().Lookup(setting.Key)
		if !applies(setting.Key, scope, cmd) || flag == nil || flag.Changed {
			continue
		}
		if kind := flag.Value.Type(); len(setting.Values) > 1 && kind != "stringSlice" && kind != "stringArray" {
			return setting.Error("takes one value, not a list")
		}
		_ = cmd.Flags().SetAnnotation(setting.Key, fromConfig, nil) // The flag is there.
		for _, value := range setting.Values {
			if err := cmd.Flags().Set(setting.Key, asFlag(flag, value)); err != nil {
				return setting.Error(fmt.Sprintf("%q is not %s", value, cmp.Or(kinds[flag.Value.Type()], "a list that can be read; check its quotes")))
			}
		}
	}
	return nil
}

var kinds = map[string]string{
	"int": "a whole number", "float64": "a number such as 1.5", "bool": "true or false", "duration": "a time such as 90s or 10m",
}

// asFlag respells what a person means in YAML and a flag would read otherwise.
func asFlag(flag *pflag.Flag, value string) string {
	switch number, err := strconv.Atoi(value); {
	case flag.Value.Type() == "int" && err == nil: // 010 is not octal.
		return strconv.Itoa(number)
	case flag.Value.Type() == "bool":
		return cmp.Or(map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}[strings.ToLower(value)], value)
	}
	return value
}

// applies reports whether a key in the section for scope is meant for cmd.
func applies(key string, scope, cmd *cobra.Command) bool {
	// A limit applies to a resumed run that has none of its own.
	isInput := !slices.Contains(unstoredFlags, key) && !slices.Contains([]string{"format", "max-cost", "max-tokens"}, key)
	if resume := cmd.Flag("resume"); resume != nil && resume.Changed && isInput {
		return false
	}
	if scope != cmd.Root() {
		return scope == cmd || scope == cmd.Parent()
	}
	switch key { // Other commands mean something else by these.
	case "out", "format", "fixture":
		return cmd.Name() == "gate"
	case "margin":
		return cmd.Name() != "decide"
	}
	return true
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.Flags().Lookup(name) != nil || slices.ContainsFunc(cmd.Commands(), func(child *cobra.Command) bool { return hasFlag(child, name) })
}
