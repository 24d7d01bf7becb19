package adapter

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Router is a [Harness] whose CLI has more ways to a model than a key and a base URL in the environment.
type Router interface {
	// Route finds the way that the user's own CLI would take in this vault. It only reads.
	// Settings that cannot be read are an error, since they may lead away from the vendor.
	Route(user *User, vault tree.Tree) (Route, error)
}

// Route is how a CLI reaches its model.
type Route struct {
	// Server names where the requests go. It is empty for the CLI's vendor.
	Server string
	// Credential names what they are signed with, and never gives it. It is empty if none was found.
	Credential string
	// Keyless says that the server is tried without one.
	Keyless bool
	// OwnLogin says that the server signs in by itself, so the login that the CLI has stored is not for it.
	OwnLogin bool

	// Env is all that the CLI is told through variables. Hidden names those, and those of SignIn, that hold credentials.
	Env    map[string]string
	Hidden []string
	// Addresses are those that the CLI connects to, besides any in [Info.Endpoints]. An empty one is a vendor's.
	Addresses []string
	// Settings are for the harness's own use, in its CLI's terms. They hold no credential.
	Settings []string
	// SignIn fetches the credentials that do not last, before each turn. It is nil if there are none.
	SignIn func(ctx context.Context, turn Turn) (Grant, error)
	// API is nil unless a plain client of [Info.VendorAPI] can take this route too.
	API *API
}

// Grant is what one turn gets to sign in with.
type Grant struct {
	// Env adds to the route's.
	Env map[string]string
	// Secrets are the credentials that are not the whole value of a hidden variable.
	Secrets []string
}

// API is where a plain client finds a route's server and credentials.
type API struct {
	// URL is the base URL. It is empty for the vendor's.
	URL string
	// KeyVariable and TokenVariable are names in the route's environment.
	KeyVariable, TokenVariable string
}

// String names the route for a user. It is empty if there is nothing to sign in with.
func (r Route) String() string {
	switch {
	case r.Credential == "" && !r.Keyless:
		return ""
	case r.Server == "":
		return r.Credential
	}
	return cmp.Or(r.Credential, "no key") + " for " + r.Server
}

// Destination names where the requests go, also if that is the vendor.
func (r Route) Destination() string { return cmp.Or(r.Server, schemas.VendorServer) }

// firstPassingPort is the lowest that Linux or macOS hands to a program that asks for any.
const firstPassingPort = 32768

// HostOf gives the part of an address that is safe to show, since any other can hold a credential.
// A run pins it, so it lacks a port that a proxy on this machine gets anew each time that it starts.
func HostOf(address string) string {
	address = strings.TrimSpace(address)
	parsed, err := url.Parse(address)
	if address != "" && (err != nil || parsed.Host == "") {
		return "an address that is no URL"
	}
	if port, _ := strconv.Atoi(parsed.Port()); port >= firstPassingPort && IsLoopback(address) {
		return parsed.Hostname()
	}
	return parsed.Host
}

// RouteOf finds the route that a harness takes for the user, in a vault.
func RouteOf(harness Harness, user *User, vault tree.Tree) (Route, error) {
	router, ok := harness.(Router)
	if !ok {
		info := harness.Info()
		return Route{Credential: user.FirstSet(info.Credentials...), Env: harnessVariables(info, user)}, nil
	}
	route, err := router.Route(user, vault)
	if err != nil {
		return Route{}, &Fault{Kind: Fatal, Message: err.Error()}
	}
	env := user.Variables(NetworkVariables()...)
	maps.Copy(env, route.Env)
	route.Env = env
	return route, nil
}

// Credential names what a harness would sign in with, and the server if that is not its vendor's. It is empty for none.
func Credential(harness Harness) string {
	route, _ := RouteOf(harness, CurrentUser(), nil) // A workspace reports settings that cannot be read.
	return route.String()
}

// Open signs in, and gives all of the route's variables and the credentials among them.
func (r Route) Open(ctx context.Context, turn Turn) (Grant, error) {
	opened := Grant{Env: map[string]string{}}
	maps.Copy(opened.Env, r.Env)
	turn.Env = r.Env
	if r.SignIn != nil {
		granted, err := r.SignIn(ctx, turn)
		if err != nil {
			return Grant{}, err
		}
		maps.Copy(opened.Env, granted.Env)
		opened.Secrets = granted.Secrets
	}
	opened.Secrets = append(opened.Secrets, r.secretsIn(opened.Env)...)
	return opened, nil
}

func (r Route) secretsIn(env map[string]string) []string {
	var secrets []string
	for name, value := range env {
		isAddress := strings.Contains(value, "://") || slices.Contains(proxyVariables, name)
		mayHoldPassword := isAddress && strings.Contains(value, "@")
		if mayHoldPassword || slices.Contains(r.Hidden, name) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
