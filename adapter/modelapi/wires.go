package modelapi

import (
	"net/http"

	"github.com/vaultgate/migrate/schemas"
)

// wire is one vendor's format.
type wire struct {
	name      string
	vendorURL string
	path      string
	// These are names in the environment. Only one API has a tokenVariable.
	keyVariable   string
	tokenVariable string
	urlVariable   string

	header func(credentials) http.Header
	body   func(Request, limitNames) requestBody
	read   func(body []byte) (Reply, error)
}

func (w wire) credentialNames() string {
	if w.tokenVariable == "" {
		return "$" + w.keyVariable
	}
	return "$" + w.keyVariable + " and $" + w.tokenVariable
}

var wires = map[string]wire{
	Anthropic: {
		name:          Anthropic,
		vendorURL:     "https://api.anthropic.com",
		path:          "/v1/messages",
		keyVariable:   "ANTHROPIC_API_KEY",
		tokenVariable: "ANTHROPIC_AUTH_TOKEN",
		urlVariable:   "ANTHROPIC_BASE_URL",
		header:        anthropicHeader,
		body:          anthropicBody,
		read:          readAnthropic,
	},
	OpenAI: {
		name:        OpenAI,
		vendorURL:   "https://api.openai.com/v1",
		path:        "/chat/completions",
		keyVariable: "OPENAI_API_KEY",
		urlVariable: "OPENAI_BASE_URL",
		header:      openAIHeader,
		body:        openAIBody,
		read:        readOpenAI,
	},
}

// earlyEnds are the reasons for stopping, in either format, that are the model's own failure.
var earlyEnds = map[string]schemas.EarlyEnd{
	"refusal":                       schemas.Refusal,
	"content_filter":                schemas.Refusal,
	"model_context_window_exceeded": schemas.ContextOverflow,
}

type requestBody struct {
	Model               string    `json:"model"`
	System              string    `json:"system,omitempty"`
	Messages            []message `json:"messages"`
	MaxTokens           int       `json:"max_tokens,omitzero"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitzero"`
	Temperature         *float64  `json:"temperature,omitzero"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}
