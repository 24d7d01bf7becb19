package codex

import (
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// invalidPrompt is the cause of a refusal by policy. Some servers also give it for a request that is merely malformed.
const invalidPrompt = "invalid_prompt"

// earlyEnd finds the model's doing in a failure that the CLI has put in its own terms.
// The providers' usual words are left to [stream.APIFault].
func (f failure) earlyEnd() schemas.EarlyEnd {
	switch f.cause() {
	case "context_window_exceeded":
		return schemas.ContextOverflow
	case "cyber_policy", "bio_policy", "misalignment_policy_violation":
		return schemas.Refusal
	case invalidPrompt:
		if stream.Mentions(f.Message, "policy", "policies", "safety", "flagged") {
			return schemas.Refusal
		}
	}
	switch {
	// The CLI sets no limit of its own, so the model wrote until it had no room left.
	case stream.Mentions(f.Message, "incomplete response returned, reason: max_output_tokens"):
		return schemas.ContextOverflow
	// A stream without its log gives no cause.
	case stream.Mentions(f.Message, "flagged for possible", "misalignment policy", "content for safety reasons"):
		return schemas.Refusal
	}
	return ""
}

// replies is what the log shows of the model's replies in one turn.
type replies struct {
	// visible says that there was a message or a call.
	visible  bool
	reasoned bool
	tokens   usage
}

// dropped reports that the model wrote something, of which the CLI kept nothing.
// That is the only trace of a reply whose content is of the type "refusal".
func (r replies) dropped() bool {
	// Some servers do not count reasoning apart, and it may then be all that was written.
	if r.reasoned && r.tokens.Reasoning == 0 {
		return false
	}
	return !r.visible && r.tokens.Output > r.tokens.Reasoning
}
