package cloud

import (
	"context"

	"github.com/vaultgate/migrate/adapter"
)

// AzureToken has the Azure CLI give an access token for Foundry. Instead is what else the user can do.
func AzureToken(ctx context.Context, user *adapter.User, instead string) (string, error) {
	return user.Run(ctx, adapter.Helper{
		Name: "`az account get-access-token`",
		Command: []string{
			"az", "account", "get-access-token", "--resource=https://cognitiveservices.azure.com",
			"--query=accessToken", "--output=tsv",
		},
		Remedy: "install the Azure CLI and run `az login`, or " + instead,
	})
}
