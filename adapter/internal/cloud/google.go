package cloud

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
)

// GoogleFile is the variable that names a login to Google Cloud.
const GoogleFile = "GOOGLE_APPLICATION_CREDENTIALS"

const (
	googleTokenURL = "https://oauth2.googleapis.com/token"
	googleScope    = "https://www.googleapis.com/auth/cloud-platform"
	googleRemedy   = "run `gcloud auth application-default login`, or set " + GoogleFile + " to a service account's key"
	// tokenFile lies in a trial's home folder.
	tokenFile = ".gcloud/access.json"
)

// Google is a user's application default credentials.
type Google struct {
	user *adapter.User
	path string
	file googleFile
}

type googleFile struct {
	Type         string `json:"type"`
	TokenURL     string `json:"token_uri"`
	Project      string `json:"project_id"`
	QuotaProject string `json:"quota_project_id"`

	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	RefreshToken string `json:"refresh_token"`

	Email      string `json:"client_email"`
	PrivateKey string `json:"private_key"`
}

// FindGoogle reads the user's login, if there is one. Named is the file that a vault's settings may ask for.
// It must be the user's own choice too, since a login can name any file to read and any server to send it to.
func FindGoogle(user *adapter.User, named string) (Google, error) {
	if named != "" && named != user.Env[GoogleFile] {
		return Google{}, fmt.Errorf("the vault's settings set %s, but a vault may not choose a file that is read "+
			"outside a trial; if the login is yours, export that variable with the same value", GoogleFile)
	}
	folder := cmp.Or(user.Env["CLOUDSDK_CONFIG"], filepath.Join(user.Home(), ".config", "gcloud"))
	path := cmp.Or(user.Env[GoogleFile], filepath.Join(folder, "application_default_credentials.json"))
	login := Google{user: user, path: path}
	err := userconfig.Load(user, path, userconfig.RouteWords{`"type"`}, &login.file)
	return login, err
}

// Name says what a trial would sign in with, or is empty.
func (g Google) Name() string {
	if g.file.Type == "" {
		return ""
	}
	return "Google Cloud login"
}

// Project is the one that a service account belongs to, or else the one that is billed.
func (g Google) Project() string { return cmp.Or(g.file.Project, g.file.QuotaProject) }

// QuotaProject is the one that is billed, if any is named.
func (g Google) QuotaProject() string {
	return cmp.Or(g.user.Env["GOOGLE_CLOUD_QUOTA_PROJECT"], g.file.QuotaProject)
}

// Token gives an access token, which lasts an hour.
func (g Google) Token(ctx context.Context) (string, error) {
	switch g.file.Type {
	case "":
		return "", stream.Faultf(adapter.Fatal, "Vertex AI needs a login, and there is none in %s; %s", g.path, googleRemedy)
	case "authorized_user":
		return g.exchange(ctx, url.Values{
			"grant_type":    {"refresh_token"},
			"client_id":     {g.file.ClientID},
			"client_secret": {g.file.ClientSecret},
			"refresh_token": {g.file.RefreshToken},
		})
	case "service_account":
		assertion, err := g.assertion()
		if err != nil {
			return "", stream.Faultf(adapter.Fatal, "%s holds no usable private key; %s", g.path, googleRemedy)
		}
		return g.exchange(ctx, url.Values{
			"grant_type": {"urn:ietf:params:oauth:grant-type:jwt-bearer"},
			"assertion":  {assertion},
		})
	}
	return g.user.Run(ctx, adapter.Helper{
		Name:    "`gcloud auth application-default print-access-token`, which your kind of login needs,",
		Command: []string{"gcloud", "auth", "application-default", "print-access-token"},
		Remedy:  googleRemedy,
	})
}

func (g Google) tokenURL() string { return cmp.Or(g.file.TokenURL, googleTokenURL) }

// assertion is the signed JSON Web Token with which a service account asks for access.
func (g Google) assertion() (string, error) {
	block, _ := pem.Decode([]byte(g.file.PrivateKey))
	if block == nil {
		return "", userconfig.ErrInvalid
	}
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	key, isRSA := parsed.(*rsa.PrivateKey)
	if err != nil || !isRSA {
		return "", userconfig.ErrInvalid
	}
	now := time.Now()
	claims, err := json.Marshal(struct {
		Issuer   string `json:"iss"`
		Scope    string `json:"scope"`
		Audience string `json:"aud"`
		Issued   int64  `json:"iat"`
		Expires  int64  `json:"exp"`
	}{g.file.Email, googleScope, g.tokenURL(), now.Unix(), now.Add(time.Hour).Unix()})
	if err != nil {
		return "", err
	}
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, digest[:])
	return signed + "." + encode(signature), err
}

type accessToken struct {
	Token   string `json:"access_token"`
	Seconds int    `json:"expires_in"`
}

func (g Google) exchange(ctx context.Context, form url.Values) (string, error) {
	return g.user.Token(g.path, func() (string, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.tokenURL(), strings.NewReader(form.Encode()))
		if err != nil {
			return "", stream.Faultf(adapter.Fatal, "the token_uri in %s is no URL; %s", g.path, googleRemedy)
		}
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := (&http.Client{Timeout: time.Minute}).Do(request)
		if err != nil {
			return "", fmt.Errorf("signing in to Google Cloud: %w; check the network", err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // One that broke off holds no token.
		var granted accessToken
		if stream.Decode(body, &granted) == nil && granted.Token != "" {
			return granted.Token, nil
		}
		kind := adapter.Transient
		if response.StatusCode == http.StatusBadRequest || response.StatusCode == http.StatusUnauthorized {
			kind = adapter.Fatal
		}
		return "", stream.Faultf(kind, "Google Cloud gave no token for the login in %s (HTTP %d); %s",
			g.path, response.StatusCode, googleRemedy)
	})
}

// federatedLogin has Google's libraries read a file, post it to TokenURL, and use the token that comes back.
type federatedLogin struct {
	Type         string `json:"type"`
	Audience     string `json:"audience"`
	SubjectType  string `json:"subject_token_type"`
	TokenURL     string `json:"token_url"`
	QuotaProject string `json:"quota_project_id,omitempty"`
	Source       struct {
		File string `json:"file"`
	} `json:"credential_source"`
}

// SignIn puts a login that holds only an access token in a trial's home folder, for a CLI that takes only a file.
// Google's libraries know no such file, so it is a federated login whose token server is a data URL.
func (g Google) SignIn(ctx context.Context, turn adapter.Turn) (adapter.Grant, error) {
	token, err := g.Token(ctx)
	if err != nil {
		return adapter.Grant{}, err
	}
	answer, err := json.Marshal(accessToken{Token: token, Seconds: int(time.Hour.Seconds())})
	if err != nil {
		return adapter.Grant{}, err
	}
	login := federatedLogin{
		Type:         "external_account",
		Audience:     "none",
		SubjectType:  "urn:ietf:params:oauth:token-type:jwt",
		TokenURL:     "data:application/json," + url.PathEscape(string(answer)),
		QuotaProject: g.QuotaProject(),
	}
	login.Source.File = filepath.Join(turn.Home, tokenFile)
	text, err := json.Marshal(login)
	if err != nil {
		return adapter.Grant{}, err
	}
	grant := adapter.Grant{
		Env:     map[string]string{GoogleFile: login.Source.File, "METADATA_SERVER_DETECTION": "none"},
		Secrets: []string{token, url.PathEscape(token)},
	}
	return grant, setup.WriteFiles(turn.Home, map[string]string{tokenFile: string(text)})
}
