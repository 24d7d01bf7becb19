package modelapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// credentials sign a request. A key goes in the API's own header, and a token is a bearer's. Either can be empty.
type credentials struct{ key, token string }

// signedHeader gives a request's headers, and notes the credentials in them so that they are never shown.
func (c *Client) signedHeader(ctx context.Context) (http.Header, error) {
	signed, err := c.signIn(ctx)
	if err != nil {
		return nil, err
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	c.secrets = c.secrets.With(signed.key, signed.token)
	header := c.wire.header(signed)
	header.Set("Content-Type", "application/json")
	return header, nil
}

func (c *Client) hideKey(text string) string {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.secrets.Text(text)
}

// fromEnvironment gives a server one credential. A token is meant for a gateway, and a key beside it for the vendor.
func (w wire) fromEnvironment(baseURL string) (credentials, error) {
	for _, name := range []string{w.keyVariable, w.tokenVariable} {
		if strings.ContainsFunc(strings.TrimSpace(os.Getenv(name)), unicode.IsControl) {
			return credentials{}, fmt.Errorf("$%s holds a line break or another control character; export the key alone", name)
		}
	}
	key := strings.TrimSpace(os.Getenv(w.keyVariable))
	token := strings.TrimSpace(os.Getenv(w.tokenVariable))
	switch {
	case baseURL == w.vendorURL && key == "" && token == "":
		return credentials{}, fmt.Errorf("$%s is not set; export it, or give the base URL of a local server", w.keyVariable)
	case token == "", baseURL == w.vendorURL && key != "":
		return credentials{key: key}, nil
	}
	return credentials{token: token}, nil
}

// Beside returns a client of a CLI's vendor's API that goes where that CLI would go from a vault, with its credentials.
// A base URL that names another server outranks that, as in [New].
func Beside(harness adapter.Harness, vault tree.Tree, baseURL string, timeout time.Duration) (*Client, error) {
	info := harness.Info()
	route, err := adapter.RouteOf(harness, adapter.CurrentUser(), vault)
	switch {
	case baseURL != "" && (err != nil || route.API == nil):
		return New(info.VendorAPI, baseURL, timeout)
	case err != nil:
		return nil, err
	case route.API == nil:
		return nil, fmt.Errorf("%s sends its requests to %s, which the verifier cannot use; "+
			"name a server that it may send the outputs to with --verifier-url", info.Name, route.Server)
	}
	format := wires[info.VendorAPI]
	routeURL := strings.TrimRight(cmp.Or(route.API.URL, format.vendorURL), "/")
	if baseURL != "" && strings.TrimRight(baseURL, "/") != routeURL {
		return New(info.VendorAPI, baseURL, timeout)
	}
	hasKey := cmp.Or(route.Env[route.API.KeyVariable], route.Env[route.API.TokenVariable]) != "" || route.SignIn != nil
	if !hasKey && routeURL == format.vendorURL { // A subscription is of no use to the API.
		return New(info.VendorAPI, routeURL, timeout)
	}
	client, err := newClient(format, routeURL, timeout)
	if err != nil {
		return nil, err
	}
	client.signIn = func(ctx context.Context) (credentials, error) {
		granted, err := route.Open(ctx, adapter.Turn{})
		return credentials{key: granted.Env[route.API.KeyVariable], token: granted.Env[route.API.TokenVariable]}, err
	}
	return client, nil
}
