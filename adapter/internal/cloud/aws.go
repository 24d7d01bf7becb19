// Package cloud turns a user's login to AWS, Google Cloud or Azure into the least that a trial needs:
// one profile's keys, or a token that soon expires. It changes none of the user's files.
package cloud

import (
	"cmp"
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
)

// The variables of a login to AWS.
const (
	AWSProfile   = "AWS_PROFILE"
	BedrockToken = "AWS_BEARER_TOKEN_BEDROCK"

	awsKeyID   = "AWS_ACCESS_KEY_ID"
	awsSecret  = "AWS_SECRET_ACCESS_KEY"
	awsSession = "AWS_SESSION_TOKEN"
)

var (
	// AWSCredentials are the variables through which a trial signs in to Bedrock.
	AWSCredentials = []string{BedrockToken, awsKeyID, awsSecret, awsSession}
	// awsSettings are those that say which server is meant.
	awsSettings  = append([]string{"AWS_REGION", "AWS_USE_FIPS_ENDPOINT", "AWS_USE_DUALSTACK_ENDPOINT"}, awsEndpoints...)
	awsEndpoints = []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL_BEDROCK", "AWS_ENDPOINT_URL"}
)

// AWS is a user's login to Bedrock.
type AWS struct {
	// user has the keys and the endpoints that count. Only owner's variables steer a command, which runs unconfined.
	user, owner *adapter.User
	// profile is the one that was chosen, if any, and settings are its own or else the default's.
	profile  string
	settings map[string]string
	// export is the user's own command for getting keys, if they have one.
	export adapter.Helper
}

// FindAWS reads a profile, which may be empty for the default one.
func FindAWS(user *adapter.User, profile string) (AWS, error) {
	login := AWS{user: user, owner: user, profile: profile, settings: map[string]string{}}
	folder := filepath.Join(user.Home(), ".aws")
	for _, path := range []string{
		cmp.Or(user.Env["AWS_CONFIG_FILE"], filepath.Join(folder, "config")),
		cmp.Or(user.Env["AWS_SHARED_CREDENTIALS_FILE"], filepath.Join(folder, "credentials")),
	} {
		text, err := userconfig.Read(user, path)
		if err != nil {
			return login, err
		}
		maps.Copy(login.settings, profileIn(string(text), login.profileName()))
	}
	return login, nil
}

// WithVault takes keys and endpoints from a vault's variables, but no file's name, since a profile can run a command.
func (a AWS) WithVault(all *adapter.User) AWS {
	a.user = a.owner.With(all.Variables(slices.Concat(AWSCredentials, awsSettings)...))
	return a
}

// ExportedBy has a shell command give the keys. It outranks all but a Bedrock API key.
func (a AWS) ExportedBy(name, command, remedy string) AWS {
	a.export = adapter.Helper{Name: name, Command: []string{"sh", "-c", command}, Remedy: remedy}
	return a
}

func (a AWS) profileName() string { return cmp.Or(a.profile, "default") }

// profileIn gives one section of an INI file, which is headed [NAME] or [profile NAME].
func profileIn(text, profile string) map[string]string {
	settings := map[string]string{}
	inside := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if heading, isHeading := strings.CutPrefix(line, "["); isHeading {
			heading, _, _ = strings.Cut(heading, "]")
			inside = strings.Trim(strings.TrimPrefix(strings.TrimSpace(heading), "profile "), ` "`) == profile
			continue
		}
		name, value, isSetting := strings.Cut(line, "=")
		if inside && isSetting {
			value, _, _ = strings.Cut(value, " #")
			settings[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(value)
		}
	}
	return settings
}

// Variables are the region and the endpoints, which hold no credential.
func (a AWS) Variables() map[string]string {
	env := a.user.Variables(awsSettings...)
	env["AWS_REGION"] = cmp.Or(a.user.Env["AWS_REGION"], a.user.Env["AWS_DEFAULT_REGION"], a.settings["region"])
	env["AWS_ENDPOINT_URL"] = cmp.Or(env["AWS_ENDPOINT_URL"], a.settings["endpoint_url"])
	env["AWS_EC2_METADATA_DISABLED"] = "true" // The trial has its keys already.
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return env
}

// Addresses are the endpoints that the user has set for AWS's libraries.
func (a AWS) Addresses() []string {
	return slices.Sorted(maps.Values(adapter.NewUser(a.Variables()).Variables(awsEndpoints...)))
}

func (a AWS) usesVariables() bool { return a.profile == "" && a.user.Env[awsKeyID] != "" }

// Name says what a trial would sign in with, or is empty.
func (a AWS) Name() string {
	hasMoreThanRegion := func() bool {
		for name := range a.settings {
			if name != "region" && name != "output" {
				return true
			}
		}
		return false
	}
	switch {
	case a.user.Env[BedrockToken] != "":
		return BedrockToken
	case a.export.Name != "":
		return a.export.Name
	case a.usesVariables():
		return awsKeyID
	case hasMoreThanRegion():
		return "AWS profile " + a.profileName()
	}
	return ""
}

// SignIn gives values for [AWSCredentials]. A login by SSO or a role becomes keys that expire.
func (a AWS) SignIn(ctx context.Context, _ adapter.Turn) (adapter.Grant, error) {
	keys, err := a.keys(ctx)
	return adapter.Grant{Env: keys}, err
}

func (a AWS) keys(ctx context.Context) (map[string]string, error) {
	const instead = "or export " + BedrockToken + ", or " + awsKeyID + " and " + awsSecret + " with no profile chosen"
	isOwn := a.settings["role_arn"] == "" // A role's keys are not those that it is assumed with.
	switch {
	case a.user.Env[BedrockToken] != "":
		return a.user.Variables(BedrockToken), nil
	case a.export.Name != "":
		return a.keysFrom(ctx, a.export)
	case a.usesVariables():
		return a.user.Variables(awsKeyID, awsSecret, awsSession), nil
	case a.Name() == "":
		return nil, stream.Faultf(adapter.Fatal, "Bedrock needs a login, and the AWS profile %s has none; "+
			"run `aws configure` or `aws configure sso`, %s", a.profileName(), instead)
	case isOwn && a.settings["aws_access_key_id"] != "":
		keys := awsKeys{
			ID:      a.settings["aws_access_key_id"],
			Secret:  a.settings["aws_secret_access_key"],
			Session: a.settings["aws_session_token"],
		}
		return keys.variables(), nil
	case isOwn && a.settings["credential_process"] != "":
		return a.keysFrom(ctx, adapter.Helper{
			Name:    "the credential_process of " + a.Name(),
			Command: []string{"sh", "-c", a.settings["credential_process"]},
			Remedy:  "run it yourself to see why, " + instead,
		})
	}
	if _, err := exec.LookPath("aws"); err != nil {
		return nil, stream.Faultf(adapter.Fatal, "%s signs in by SSO or a role, which a trial cannot do by itself; "+
			"install version 2 of the AWS CLI, which gets keys for it, %s", a.Name(), instead)
	}
	return a.keysFrom(ctx, adapter.Helper{
		Name:    "`aws configure export-credentials` for " + a.Name(),
		Command: []string{"aws", "configure", "export-credentials", "--format=process", "--profile=" + a.profileName()},
		Remedy:  "run `aws sso login --profile " + a.profileName() + "` with version 2 of the AWS CLI, " + instead,
	})
}

type awsKeys struct {
	ID      string `json:"AccessKeyId"`
	Secret  string `json:"SecretAccessKey"`
	Session string `json:"SessionToken"`
}

func (k awsKeys) variables() map[string]string {
	return map[string]string{awsKeyID: k.ID, awsSecret: k.Secret, awsSession: k.Session}
}

// keysFrom takes keys as a credential process prints them, or as STS does.
func (a AWS) keysFrom(ctx context.Context, helper adapter.Helper) (map[string]string, error) {
	printed, err := a.owner.Run(ctx, helper)
	if err != nil {
		return nil, err
	}
	var answer struct {
		awsKeys
		Credentials awsKeys `json:"Credentials"`
	}
	err = stream.Decode([]byte(printed), &answer)
	keys := cmp.Or(answer.Credentials, answer.awsKeys)
	if err != nil || keys.ID == "" || keys.Secret == "" {
		return nil, stream.Faultf(adapter.Fatal, "%s printed no keys; %s", helper.Name, helper.Remedy)
	}
	return keys.variables(), nil
}
