package proof

import (
	"strconv"
	"strings"

	"ulika/ledger"
)

// People tells the owner from others.
type People struct{ Owner, OwnerChat int64 }

// isOwner reports whether the owner wrote a human: proof, or a msg: proof was sent to the owner.
func (p People) isOwner(f Finding) bool {
	chat, _, _ := SplitMessage(f.Proof.Target)
	if f.Proof.Form == Human {
		return f.Sender.ID == p.Owner && p.Owner != 0
	}
	return chat == strconv.FormatInt(p.OwnerChat, 10) || chat == strconv.FormatInt(p.Owner, 10)
}

// Weigh says what a message on file is worth to a task. It earns the mark only with the person whom the task is for.
func (p People) Weigh(task *ledger.Item, f Finding) Mark {
	origin := task.Origin()
	chat, _, _ := SplitMessage(f.Proof.Target)
	inOwnersChat := origin.ChatID == strconv.FormatInt(p.OwnerChat, 10) || origin.ChatID == strconv.FormatInt(p.Owner, 10)
	unaddressed := origin.ChatID == "" && (task.Src == ledger.SrcOwner || task.Src == ledger.SrcSelf && origin.Who == "")
	forOwner := task.Src != ledger.SrcClient && (inOwnersChat || unaddressed)
	switch {
	case Predates(task, f.Proof, f.Date):
		return PassedBefore
	case p.isOwner(f) && forOwner:
		return Earned
	case p.isOwner(f) && f.Proof.Form == Human:
		return OwnersWord
	case p.isOwner(f):
		return OtherPerson
	case strings.HasPrefix(origin.Who, "@") && f.Proof.Form == Human && isGroup(chat) && !f.Sender.isCalled(origin.Who):
		return OtherPerson
	case chat == origin.ChatID, origin.ChatID == "" && f.Sender.isCalled(origin.Who):
		return Earned
	}
	return OtherPerson
}

// Party says who wrote a message, or whom it was sent to: by is ledger.ByOwner for the owner, and else who is a name or a number.
func (p People) Party(task *ledger.Item, f Finding) (by, who string) {
	chat, _, _ := SplitMessage(f.Proof.Target)
	switch origin := task.Origin(); {
	case p.isOwner(f):
		return ledger.ByOwner, ""
	case chat == origin.ChatID && origin.Who != "" && (!isGroup(chat) || f.Proof.Form == Message):
		return "", origin.Who
	case f.Sender.Username != "":
		return "", "@" + f.Sender.Username
	case f.Sender.Name != "":
		return "", f.Sender.Name
	case f.Sender.ID != 0:
		return "", strconv.FormatInt(f.Sender.ID, 10)
	}
	return "", chat
}

func isGroup(chat string) bool { return strings.HasPrefix(chat, "-") }

// A Sender is who wrote a message.
type Sender struct {
	ID             int64
	Username, Name string
}

// isCalled goes by the username alone, since anyone can take any other name.
func (s Sender) isCalled(who string) bool {
	return s.Username != "" && strings.EqualFold(strings.TrimPrefix(who, "@"), s.Username)
}
