package adapter

import (
	"context"
	"fmt"
	"strconv"

	"github.com/vaultgate/migrate/fixtures"
)

// Info is all that the rest of the program knows of a harness. No other package lists a CLI's files or variables.
type Info struct {
	Name string
	// Program is looked up on PATH, and answers --version.
	Program string
	// Install says how to get the program.
	Install string
	// HowToLogIn is advice for a user with no credential.
	HowToLogIn string
	// Tested is the version that the adapter is tested against, and Oldest the oldest that is tested too.
	// Any other is judged by what it can do.
	Tested, Oldest string
	// ModelFamily is a model's name, for a CLI that chooses its tools by how that name starts. The proof takes its tools.
	ModelFamily string

	// Credentials and Variables are passed on from the user's environment, unless a [Router] chooses what is.
	// The values of Credentials are kept out of everything stored.
	Credentials, Variables []string
	// Endpoints are the variables that can hold the address of the model's server. A trial may connect to its port.
	Endpoints []string
	// OwnEndpoint says how an arm is sent to an endpoint of its own.
	OwnEndpoint OwnEndpoint
	// VendorAPI names the API that serves the same models, as --verifier-api does. It is empty if there is none.
	VendorAPI string

	// Transcript says that every tool call is reported, and Cost that spending is.
	Transcript, Cost bool
	// CostOnSIGTERM says that the CLI records what it has spent if it is asked to stop, and not if it is killed.
	CostOnSIGTERM bool
	// SetsDate says that the CLI can be made to tell the agent another date.
	SetsDate bool
	// Sandbox says that the CLI can confine its own tools.
	Sandbox bool
	// SandboxLeavesOpen is what a trial can still reach under that sandbox, each in a few words, such as "local ports".
	SandboxLeavesOpen []string

	// Contract is the name under which the CLI reads a vault's instructions.
	Contract string
	// Vault is what else the CLI keeps in a vault.
	Vault VaultFiles
	// Hooks is empty if the CLI runs no commands as hooks.
	Hooks HookSettings

	// StateFolders lie in the home folder, and can hold programs beside logins.
	// A bin folder in one of them does not open the rest to a trial.
	StateFolders []string
	Login        LoginFile
	// Logs is empty if the canary cannot find the CLI's logs by itself.
	Logs         Logs
	DefaultModel ModelSetting
}

// OwnEndpoint is how a CLI is pointed at another server than the user's usual one.
type OwnEndpoint struct {
	// Variables each get the address.
	Variables []string
	// Keys each get [NoKey] unless the user named them, or the CLI would fall back on its stored login.
	Keys []string
	// SignIn adds what else the CLI needs to keep to that server, or refuses. It runs nothing, and can be nil.
	SignIn func(ctx context.Context, turn Turn) (Grant, error)
}

// VaultFiles are a CLI's own files in a vault. All but OtherContracts are patterns, as in a fixture.
type VaultFiles struct {
	// OtherContracts are more names than Info.Contract under which it reads instructions, in any folder.
	OtherContracts []string
	// Rules, Skills and Guards are its share of a context. Rules count as part of the contract.
	Rules, Skills, Guards []string
	// Personal files are written for the vault's owner, so they are no work of the agent's.
	Personal []string
	// Checkouts hold other copies of the vault.
	Checkouts []string
}

// HookSettings says where a vault gives a CLI its hooks.
type HookSettings struct {
	// Files hold them, in JSON or TOML.
	Files []string
	// RootVariables are those that the CLI sets to the vault's path for a hook.
	RootVariables []string
}

// LoginFile says where a CLI's login lies once the user has moved it. Every trial is kept from it.
type LoginFile struct {
	// Variable names the folder that holds Path.
	Variable string
	Path     string
}

// Logs says where a CLI keeps its session logs.
type Logs struct {
	// State is the CLI's folder in the home folder, unless Variable names another.
	State, Variable string
	// Folder lies in that one, and holds the logs at any depth.
	Folder string
	// Archive lies beside Folder, and holds the logs that the user has put away. It is empty if the CLI has none.
	Archive string
	// SubagentFolder holds the logs of a session's sub-agents at any depth, in a folder named after the session's log.
	// It is empty if they have no folder of their own.
	SubagentFolder string
}

// ModelSetting is how a user makes a model the CLI's default.
type ModelSetting struct {
	// File is written as it is shown to the user.
	File string
	// Format is the setting, with %s for the model's name in quotes.
	Format string
}

// Line gives the setting for a model.
func (s ModelSetting) Line(model string) string {
	return fmt.Sprintf(s.Format, strconv.Quote(model))
}

// FilesOf gathers what the CLIs keep in a vault, for the package that loads contexts.
func FilesOf(clis []Info) fixtures.CLIFiles {
	var files fixtures.CLIFiles
	for _, cli := range clis {
		if cli.Contract != fixtures.Contract {
			files.ContractAliases = union(files.ContractAliases, cli.Contract)
		}
		files.OtherContracts = union(files.OtherContracts, cli.Vault.OtherContracts...)
		files.Rules = union(files.Rules, cli.Vault.Rules...)
		files.Skills = union(files.Skills, cli.Vault.Skills...)
		files.Guards = union(files.Guards, cli.Vault.Guards...)
		files.Personal = union(files.Personal, cli.Vault.Personal...)
		files.Checkouts = union(files.Checkouts, cli.Vault.Checkouts...)
	}
	return files
}
