package claude

import (
	"cmp"
	"context"
	"maps"
	"os/exec"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/cloud"
)

func (s homeSetUp) signInToAWS(route *adapter.Route) error {
	login, err := cloud.FindAWS(s.own, s.all.Env[cloud.AWSProfile])
	if err != nil {
		return err
	}
	login = login.WithVault(s.all)
	if s.users.AWSExport != "" {
		login = login.ExportedBy("awsCredentialExport", s.users.AWSExport, "run it yourself to see why")
	}
	maps.Copy(route.Env, login.Variables())
	route.Addresses = append(route.Addresses, login.Addresses()...)
	route.Hidden = append(route.Hidden, cloud.AWSCredentials...)
	if s.vaults.AWSExport != "" { // The CLI runs it, inside the trial.
		route.Credential = "the vault's awsCredentialExport"
		return nil
	}
	route.Credential = login.Name()
	route.SignIn = login.SignIn
	return nil
}

// signInToGoogle has the CLI send an access token as a header, so that no file of the trial's holds one.
func (s homeSetUp) signInToGoogle(route *adapter.Route) error {
	login, err := cloud.FindGoogle(s.own, s.all.Env[cloud.GoogleFile])
	if err != nil {
		return err
	}
	route.Credential = login.Name()
	route.Env[skipsVertexAuth] = "1"
	route.Env[vertexProject] = cmp.Or(route.Env[vertexProject], route.Env["GOOGLE_CLOUD_PROJECT"], login.Project())
	route.SignIn = func(ctx context.Context, _ adapter.Turn) (adapter.Grant, error) {
		token, err := login.Token(ctx)
		headers := s.all.Env[headersVariable] + "\nAuthorization: Bearer " + token
		if project := login.QuotaProject(); project != "" {
			headers += "\nX-Goog-User-Project: " + project
		}
		// The token has a variable too, since headers in the vault's settings would replace ours.
		env := map[string]string{headersVariable: strings.TrimSpace(headers), tokenVariable: token}
		return adapter.Grant{Env: env, Secrets: []string{token}}, err
	}
	return nil
}

func (s homeSetUp) signInToAzure(route *adapter.Route) error {
	const secret = "AZURE_CLIENT_SECRET"
	if s.all.Env[secret] != "" { // a service principal
		maps.Copy(route.Env, s.all.Variables(secret, "AZURE_CLIENT_ID", "AZURE_TENANT_ID", "AZURE_AUTHORITY_HOST"))
		route.Addresses = append(route.Addresses, s.all.Env["AZURE_AUTHORITY_HOST"])
		route.Hidden = append(route.Hidden, secret)
		route.Credential = secret
		return nil
	}
	if _, err := exec.LookPath("az"); err == nil {
		route.Credential = "Azure CLI login"
	}
	route.SignIn = func(ctx context.Context, _ adapter.Turn) (adapter.Grant, error) {
		token, err := cloud.AzureToken(ctx, s.own, "set ANTHROPIC_FOUNDRY_API_KEY")
		return adapter.Grant{Env: map[string]string{foundryToken: token}}, err
	}
	return nil
}
