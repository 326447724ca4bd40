package app

import (
	"slices"
	"time"

	"ulika/internal/chatlog"
	"ulika/ledger/proof"
)

// letters finds messages on file for proofs.
type letters struct {
	log  chatlog.Log
	zone *time.Location
}

func (l letters) Sent(ref string) (letter *proof.Letter, err error) {
	chat, id, _ := proof.SplitMessage(ref)
	err = l.log.EachSent(time.Time{}, l.zone, func(sent chatlog.Sent) {
		if sent.Chat == chat && slices.Contains(sent.IDs, id) {
			letter = &proof.Letter{Text: sent.Text, Date: sent.Date}
		}
	})
	if letter != nil {
		letter.Failed, err = l.log.Failed(letter.Text)
	}
	return letter, err
}

func (l letters) Received(ref string) (*proof.Letter, error) {
	message, err := l.log.Received(ref)
	if message == nil {
		return nil, err
	}
	return &proof.Letter{Text: message.Text, Date: message.Date, Bot: message.From.Bot()}, err
}
