package modelapi

import (
	"net/http"

	"github.com/vaultgate/migrate/schemas"
)

// wire is one vendor's format.
type wire struct {
	vendorURL string
	path      string
	// keyVariable and urlVariable are names in the environment.
	keyVariable string
	urlVariable string

	header func(key string) http.Header
	body   func(Request) requestBody
	read   func(body []byte) (Reply, error)
}

var wires = map[string]wire{
	Anthropic: {
		vendorURL:   "https://api.anthropic.com",
		path:        "/v1/messages",
		keyVariable: "ANTHROPIC_API_KEY",
		urlVariable: "ANTHROPIC_BASE_URL",
		header:      anthropicHeader,
		body:        anthropicBody,
		read:        readAnthropic,
	},
	OpenAI: {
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
