package ab

import (
	"fmt"

	"github.com/vaultgate/migrate/adapter/modelapi"
)

const (
	// With less room than this, most replies would be cut short.
	leastReply = 1024
	// A verifier may count this many tokens for each one of the subject's.
	tokenSlack = 1.25
)

// budget is one test's division of the token cap.
type budget struct {
	// reply is the longest allowed, the same in both arms.
	reply int
	// arm is all that one arm may spend, besides reading the rule.
	arm int
}

// budget makes room for both arms' prompts, and for the verifier to read each reply at every vote.
func (in *inputs) budget(t *test) (budget, error) {
	s := in.settings
	if !in.direct {
		return budget{arm: s.TokenCap / 2}, nil
	}
	rule := modelapi.Estimate(t.Rule)
	// An arm spends a fixed number of tokens, and so many more for each token of its reply.
	fixed := modelapi.Estimate(t.prompt)
	perReplyToken := 1.0
	sheet := t.sheet("")
	if len(sheet.Questions) > 0 {
		fixed += s.Votes * sheet.Least()
		perReplyToken += tokenSlack * float64(s.Votes)
	}
	b := budget{arm: (s.TokenCap - rule) / 2}
	b.reply = min(s.ReplyTokens, int(float64(b.arm-fixed)/perReplyToken))
	least := min(leastReply, s.ReplyTokens)
	if b.reply < least {
		needed := rule + 2*(fixed+int(perReplyToken*float64(least)))
		roundedUp := (needed/1000 + 1) * 1000
		return b, fmt.Errorf("it does not fit the cap of %d tokens; give --token-cap %d or more", s.TokenCap, roundedUp)
	}
	return b, nil
}
