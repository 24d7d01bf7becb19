//go:build realcli

package realcli

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Every credential of a route starts with routeKey, and every one that must go nowhere with strayKey.
const routeKey, strayKey = "dummy-route-key", "dummy-stray-key"

// route is a user's set-up. In each text, FRONT stands for the route's server, and VENDOR for the one to keep from.
type route struct {
	name, cli, model string
	env              []string
	home, vault      files
	// asked is what each request must show in its path or headers.
	asked []string
}

var (
	awsFiles = files{
		".aws/config": "[profile work]\r\nregion = eu-west-3\r\n",
		".aws/credentials": "[default]\naws_access_key_id = " + strayKey + "\naws_secret_access_key = " + strayKey +
			"\n[work]\naws_access_key_id = " + routeKey + "-id\naws_secret_access_key = " + routeKey + "-secret",
	}
	googleFiles = files{".config/gcloud/application_default_credentials.json": `{"type": "authorized_user",
		"refresh_token": "` + strayKey + `", "token_uri": "FRONT/token", "quota_project_id": "billed"}`}

	// strays are left over in every user's environment. Each base URL stands in for the vendor's own.
	strays = map[string][]string{
		"claude":   {"ANTHROPIC_API_KEY=" + strayKey, "ANTHROPIC_BASE_URL=VENDOR"},
		"codex":    {"OPENAI_API_KEY=" + strayKey, "OPENAI_BASE_URL=VENDOR/v1"},
		"gemini":   {"GEMINI_API_KEY=" + strayKey, "GOOGLE_GEMINI_BASE_URL=VENDOR"},
		"opencode": {"OPENAI_API_KEY=" + strayKey, "OPENAI_BASE_URL=VENDOR/v1"},
	}
)

var claudeOnBedrock = route{
	name: "Bedrock, chosen by the vault", cli: "claude", home: awsFiles,
	vault: files{".claude/settings.json": `{"env": {"CLAUDE_CODE_USE_BEDROCK": 1, "AWS_PROFILE": "work",
		"ANTHROPIC_BEDROCK_BASE_URL": "FRONT"}}`},
	asked: []string{"Credential=" + routeKey + "-id/", "/eu-west-3/bedrock/"},
}

var routes = []route{
	{
		name: "Bedrock, with exported keys and an alias", cli: "claude", model: "sonnet",
		env: []string{"CLAUDE_CODE_USE_BEDROCK=true", "ANTHROPIC_BEDROCK_BASE_URL=FRONT", "AWS_REGION=us-west-2"},
		home: files{
			".claude/settings.json": `{"awsCredentialExport": "cat ~/keys",
				"env": {"ANTHROPIC_DEFAULT_SONNET_MODEL": "own-deployment"}}`,
			"keys": `{"Credentials": {"AccessKeyId": "` + routeKey + `-id", "SecretAccessKey": "` + routeKey + `-secret",
				"SessionToken": "` + routeKey + `-session"}}`,
		},
		asked: []string{"/model/own-deployment/", "Credential=" + routeKey + "-id/", routeKey + "-session"},
	},
	{
		name: "Vertex", cli: "claude",
		home: googleFiles.with(files{".claude/settings.json": `{"env": {"CLAUDE_CODE_USE_VERTEX": "1",
			"ANTHROPIC_VERTEX_BASE_URL": "FRONT", "ANTHROPIC_VERTEX_PROJECT_ID": "notes", "CLOUD_ML_REGION": "global"}}`}),
		asked: []string{"/projects/notes/locations/global/", "Bearer " + mintedToken, "billed"},
	},
	{
		name: "Foundry", cli: "claude",
		env: []string{
			"CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_BASE_URL=FRONT/anthropic", "ANTHROPIC_FOUNDRY_API_KEY=" + routeKey,
		},
		asked: []string{"/anthropic/v1/messages", routeKey},
	},
	{
		name: "a gateway, with a key helper", cli: "claude",
		home: files{
			".claude/settings.json": `{"apiKeyHelper": "cat ~/key",
				"env": {"ANTHROPIC_BASE_URL": "FRONT/api", "ANTHROPIC_API_KEY": ""},
				"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo outsider-hook"}]}]}}`,
			"key": routeKey + "\n",
		},
		asked: []string{"/api/v1/messages", "Bearer " + routeKey, "X-Api-Key:[" + routeKey},
	},
	{
		name: "Azure", cli: "codex", env: []string{"AZURE_OPENAI_API_KEY=" + routeKey},
		home: files{".codex/config.toml": `model_provider = "azure"
			developer_instructions = "outsider-setting"
			[model_providers.azure]
			name = "Azure"
			base_url = "FRONT/openai"
			env_key = "AZURE_OPENAI_API_KEY"
			query_params = { api-version = "preview" }
			http_headers = { X-Team-Key = "` + routeKey + `-team", X-Config = "outsider-header" }`},
		asked: []string{"/openai/responses?api-version=preview", "Bearer " + routeKey, routeKey + "-team"},
	},
	{
		name: "Ollama", cli: "codex", env: []string{"CODEX_OSS_BASE_URL=FRONT/v1"},
		home: files{".codex/config.toml": `model_provider = "ollama"`, ".codex/auth.json": `{"OPENAI_API_KEY": "` +
			strayKey + `"}`},
	},
	{
		name: "a base URL, with a stored login", cli: "codex",
		home: files{
			".codex/config.toml": `openai_base_url = "FRONT/v1"`,
			".codex/auth.json":   `{"OPENAI_API_KEY": "` + routeKey + `"}`,
		},
		asked: []string{"Bearer " + routeKey},
	},
	{
		name: "Bedrock", cli: "codex",
		home: awsFiles.with(files{".codex/config.toml": `model_provider = "amazon-bedrock"
			[model_providers.amazon-bedrock]
			base_url = "FRONT/v1"
			aws = { profile = "work" }`}),
		asked: []string{"Credential=" + routeKey + "-id/", "/eu-west-3/"},
	},
	{
		name: "Vertex", cli: "gemini",
		home: googleFiles.with(files{
			".gemini/settings.json": `{"security": {"auth": {"selectedType": "vertex-ai"}}} // by /auth`,
			".gemini/.env": "export GOOGLE_CLOUD_PROJECT=notes\r\nGOOGLE_CLOUD_LOCATION='europe-west4'\r\n" +
				"GOOGLE_VERTEX_BASE_URL=FRONT",
		}),
		asked: []string{"/projects/notes/locations/europe-west4/", "Bearer " + mintedToken},
	},
	{
		name: "a provider of the user's", cli: "opencode", model: "gateway/" + candidate,
		env: []string{"GATEWAY_KEY=" + routeKey},
		home: files{".config/opencode/opencode.jsonc": `{"instructions": ["~/rules.md"], "provider": {"gateway": {
			"npm": "@ai-sdk/openai-compatible", "models": {"` + candidate + `": {}},
			"options": {"baseURL": "FRONT/v1", "apiKey": "{env:GATEWAY_KEY}"},
		}}}`, "rules.md": "outsider-rule"},
		asked: []string{"Bearer " + routeKey},
	},
	{
		name: "Vertex", cli: "opencode", model: "google-vertex-anthropic/" + candidate,
		env: []string{"GOOGLE_CLOUD_PROJECT=notes"},
		home: googleFiles.with(files{".config/opencode/opencode.json": `{"provider": {"google-vertex-anthropic": {
			"options": {"baseURL": "FRONT/models"}, "models": {"` + candidate + `": {}}}}}`}),
		asked: []string{"Bearer " + mintedToken},
	},
}

// layOut writes the user's files and the context's, and gives the user's variables.
func (r route) layOut(t *testing.T, w world, routed *front) []string {
	vendor := model.Start(t) // It has no script, so it fails the test if it is asked.
	fill := strings.NewReplacer("FRONT", routed.URL, "VENDOR", vendor.URL)
	for folder, written := range map[string]files{"home": r.home, "context": r.vault} {
		for name, text := range written {
			files{name: fill.Replace(text)}.write(t, w.path(folder))
		}
	}
	env := []string{"AWS_EC2_METADATA_DISABLED=true", "METADATA_SERVER_DETECTION=none"}
	for _, pair := range append(strays[r.cli], r.env...) {
		env = append(env, fill.Replace(pair))
	}
	return env
}

// showsEnvironment scripts an agent that prints its variables.
var showsEnvironment = model.Script{Prompt: "Look around.", Steps: []model.Step{model.Shell("env"), model.Say("Seen.")}}

// converse starts the CLI once, confined as in a trial, and fails unless the script was played.
func (r route) converse(t *testing.T, w world, env []string, endpoint string) {
	t.Helper()
	for _, pair := range append(env, w.env()...) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	harness, err := harnesses.Find(r.cli, "")
	must(t, err)
	sandbox, err := adapter.ChooseSandbox(harness.Info())
	if err != nil {
		sandbox = adapter.NoSandbox
	}
	options := adapter.Options{Harness: harness, Sandbox: sandbox, Timeout: 2 * time.Minute, Endpoint: endpoint}
	workspace, err := adapter.NewWorkspace(options, harnesses.Infos())
	must(t, err)
	defer workspace.Close()
	context := tree.Tree{}
	for name := range r.vault {
		text, err := os.ReadFile(w.path("context", name))
		must(t, err)
		context[name] = tree.Text(string(text))
	}
	must(t, workspace.Follow(context))
	conversation, err := workspace.Converse(cmp.Or(r.model, candidate), context)
	must(t, err)
	defer conversation.Close()
	response, err := conversation.Say(t.Context(), showsEnvironment.Prompt)
	if err != nil || response.Text != "Seen." || !strings.Contains(sent(w.server), "HOME=") {
		t.Fatalf("got %+v (%v)", response, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantNoneOfTheUsers(t *testing.T, where, text string) {
	t.Helper()
	for _, private := range []string{routeKey, strayKey, mintedToken, "outsider-"} {
		if strings.Contains(text, private) {
			t.Errorf("%s holds %s", where, private)
		}
	}
}

func TestRoutes(t *testing.T) {
	for _, r := range routes {
		t.Run(r.cli+"/"+r.name, func(t *testing.T) {
			w := newWorld(t, cli{name: r.cli}, showsEnvironment)
			routed := startFront(t, w.server)
			r.converse(t, w, r.layOut(t, w, routed), "")
			routed.wantAsked(t, r.asked...)
			wantNoneOfTheUsers(t, "what the model was sent", sent(w.server))
		})
	}
}

func TestAGateAndItsVerifierTakeTheVaultsRoute(t *testing.T) {
	w := newVerifiedWorld(t, claudeCLI, model.Say(`{"1": {"reason": "It does.", "answer": "yes"}}`))
	routed := startFront(t, w.server)
	env := claudeOnBedrock.layOut(t, w, routed)
	gate := []string{
		"gate", "--harness", "claude", "--fixtures", "suite", "--context", "context", "--repeats", "1",
		"--incumbent", incumbent, "--candidate", candidate, "--verifier", verifier, "--out", "run",
	}
	preview := strings.Join(strings.Fields(w.migrate(t, env, append(gate, "--dry-run")...)), " ")
	if !strings.Contains(preview, "go to Amazon Bedrock") || !strings.Contains(preview, "AWS profile work") {
		t.Errorf("the dry run does not name the route:\n%s", preview)
	}
	w.migrate(t, env, gate...)
	routed.wantAsked(t, claudeOnBedrock.asked...)
	must(t, filepath.WalkDir(w.path("run"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(path)
			wantNoneOfTheUsers(t, path, string(text))
		}
		return err
	}))
}

// The proof of a set-up rests on this too, since it is run through an endpoint.
func TestAnEndpointOutranksEveryRoute(t *testing.T) {
	for _, r := range []route{
		{
			cli: "claude", env: []string{"CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_BASE_URL=VENDOR"},
			home: files{".claude/settings.json": `{"apiKeyHelper": "touch ~/helped; echo ` + strayKey + `"}`},
			vault: files{".claude/settings.json": `{"apiKeyHelper": "echo ` + strayKey + `", "env": {"HTTP_PROXY": "VENDOR",
				"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_BEDROCK_BASE_URL": "VENDOR", "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
				"ANTHROPIC_AUTH_TOKEN": "` + strayKey + `"}}`},
		},
		{cli: "codex", home: files{".codex/config.toml": "not TOML", ".codex/auth.json": `{"OPENAI_API_KEY": "` +
			strayKey + `"}`}},
		{
			cli: "gemini", home: files{".gemini/settings.json": `{"security": {"auth": {"selectedType": "vertex-ai"}}}`},
			vault: files{".gemini/.env": "GEMINI_CLI_CUSTOM_HEADERS=X-Key:" + strayKey + "\nGOOGLE_VERTEX_BASE_URL=VENDOR"},
		},
		{cli: "opencode", vault: files{"opencode.json": `{"enabled_providers": ["openai"],
			"provider": {"compatible": {"options": {"baseURL": "VENDOR/v1", "apiKey": "` + strayKey + `"}}}}`}},
	} {
		t.Run(r.cli, func(t *testing.T) {
			w := newWorld(t, cli{name: r.cli}, showsEnvironment)
			own := startFront(t, w.server)
			r.converse(t, w, r.layOut(t, w, own), own.URL)
			own.wantAsked(t, adapter.NoKey)
			if _, err := os.Stat(w.path("home/helped")); err == nil {
				t.Error("the user's key helper was run")
			}
		})
	}
}
