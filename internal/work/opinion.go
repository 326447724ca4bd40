package work

import (
	"context"
	"strings"
	"unicode"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// maxOpinionWidth keeps an opinion to one line of a card.
const maxOpinionWidth = 190

// OpinionInput is the only free text on the evening card.
type OpinionInput struct {
	Text string `json:"text" arg:"rest"`
}

// Opinion adds a line to the evening card.
func (a Asks) Opinion(ctx context.Context, in OpinionInput) (Result, error) {
	opinion := text.OneLine(in.Text)
	switch {
	case opinion == "":
		example := advice.Run("opinion", advice.Operand("text", "The bakery is going cold."))
		return Result{}, ledger.Refuse("say it in one sentence: %s", example)
	case strings.ContainsFunc(opinion, unicode.IsNumber):
		return Result{}, ledger.Refuse("an opinion has no digits, since figures come from the ledger; say it in words")
	case text.Width(opinion) > maxOpinionWidth:
		return Result{}, ledger.Refuse("an opinion is one line of a card; shorten it to %d characters", maxOpinionWidth)
	}
	if err := a.Append(ctx, ledger.NewOpinion(opinion)); err != nil {
		return Result{}, err
	}
	return resultOf("It goes into the evening card."), nil
}
