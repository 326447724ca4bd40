package work

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"ulika/internal/chat/chatlog"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// scanWindow is how far back a scan looks. It is within ledger.Memory, so a message
// that was marked is not found again.
const scanWindow = 14 * 24 * time.Hour

// promisePattern matches what sounds like a promise. It errs towards yes, since
// a wrong guess costs one mark and a missed promise costs a client.
func promisePattern() *regexp.Regexp {
	const (
		english = `(?:i|we)(?:['’]ll| will| shall| promise|(?:['’]m|['’]re| am| are) going to)` +
			`|will (?:send|do|get back|have|be (?:ready|done|sent))|tomorrow|tonight` +
			`|(?:by|until|before) (?:\w+day|eod|noon|the end|end of|next week|\d{1,2}(?::\d\d| ?[ap]m))` +
			`|(?:in|within) (?:an?|half an|\d+) (?:min|minute|hour|day)s?`
		russian = `(?:пришл|отправл|скин|сдела|подготовл|посмотр|провер|отвеч|напиш|вышл` +
			`|исправл|поправл|законч|уточн|позвон|сообщ|додела)[юу]` +
			`|пришл[её]м|отправим|скинем|сделаем|подготовим|проверим|ответим|напишем|вышлем|исправим` +
			`|вернусь|верн[её]мся|отпишусь|займусь|обещаю|будет готов[аоы]?` +
			`|(?:после)?завтра` +
			`|(?:до|к) (?:понедельник|вторник|сред|четверг|пятниц|суббот|воскресень|вечер|утр|обед|конц)[аеуыюя]` +
			`|(?:до|к) \d{1,2}:\d\d|через (?:час|полчаса|день|неделю|\d+ ?(?:мин|час|дн)\pL*)|в течение (?:часа|дня|недели)`
	)
	return regexp.MustCompile(`(?i)(?:^|[^\pL\pN])(?:` + english + `|` + russian + `)(?:$|[^\pL\pN])`)
}

// likelyPromises returns the recent messages that sound like a promise, oldest first and
// each from the sentence that does, and how many were read in all.
func (p Promises) likelyPromises() (found []chatlog.Sent, read int, err error) {
	pattern := sync.OnceValue(promisePattern)
	err = p.Chatlog.EachSent(p.Now().Add(-scanWindow), func(sent chatlog.Sent) {
		read++
		sent.Text = p.Vault.Secrets.Blank(sent.Text) // before a part is cut out of it
		if at := pattern().FindStringIndex(sent.Text); at != nil {
			sentenceStart := strings.LastIndexAny(sent.Text[:at[0]+1], ".!?\n") + 1
			sent.Text = sent.Text[sentenceStart:]
			found = append(found, sent)
		}
	})
	slices.SortStableFunc(found, func(x, y chatlog.Sent) int { return x.Date.Compare(y.Date) })
	return found, read, err
}

// scan finds sent messages that sound like a promise. Open lists each until it is marked.
func (p Promises) scan(ctx context.Context) (Result, error) {
	found, read, err := p.likelyPromises()
	if err != nil {
		return Result{}, err
	}
	var result Result
	var unmarked []ledger.Event
	var scope ledger.Scope
	if len(found) > 0 {
		scope = ledger.Recent(p.Now())
	}
	_, err = p.Update(ctx, scope, func(state *ledger.State) (events []ledger.Event, _ error) {
		known := map[string]bool{}
		for _, suspect := range state.All(ledger.Suspect) {
			known[suspect.Origin().Msg] = true
			if suspect.Open() {
				unmarked = append(unmarked, *suspect.Origin())
			}
		}
		for _, sent := range found {
			if !known[sent.Ref()] {
				known[sent.Ref()] = true
				events = append(events, state.Create(ledger.NewSuspect(sent.Ref(), text.Short(sent.Text, 200), sent.Date)))
			}
		}
		unmarked = append(unmarked, events...)
		return events, nil
	})
	if err != nil {
		return Result{}, err
	}
	for i, e := range unmarked {
		result.IDs = append(result.IDs, e.Msg)
		if i < maxListed {
			result.say("%s %s", e.Msg, text.Short(e.Text, 100))
		}
	}
	result.say("Unmarked: %d. Messages read: %d; the scan sees only what the hook or a sender put on file.",
		len(unmarked), read)
	if len(unmarked) > 0 {
		result.say("Mark each: %s", howToMark("CHAT/ID"))
	}
	return result, nil
}

// howToMark says how to settle a sent message that sounds like a promise.
func howToMark(msg string) advice.Text {
	mark := advice.Run("scan-sent", advice.Flag("mark", msg), advice.Operand("promise", "P-0007"))
	return advice.Say("%s, or no in place of the promise", mark)
}

// ScanInput says which promise a sent message made, or "no". With neither, it asks for a scan.
type ScanInput struct {
	Msg     string `flag:"mark" help:"the {message} to mark with its promise, or as no promise"`
	Promise string `arg:"rest"`
}

// ScanSent finds messages that sound like a promise, or settles one of them.
func (p Promises) ScanSent(ctx context.Context, in ScanInput) (Result, error) {
	if in == (ScanInput{}) {
		return p.scan(ctx)
	}
	msg := messageRef(in.Msg)
	if _, _, ok := proof.SplitMessage(msg); !ok || blank(in.Promise) {
		return Result{}, ledger.Refuse("name the message and its promise: %s", howToMark("CHAT/ID"))
	}
	mark := ledger.NewMark(msg, "no")
	if !slices.Contains([]string{"no", "none", "нет"}, keyword(in.Promise, "")) {
		_, promise, err := p.Find(ctx, in.Promise)
		if err != nil {
			return Result{}, err
		}
		if promise.Type != ledger.Promise {
			return Result{}, ledger.Refuse("%s is not a promise; record one with %s, or mark the message as no",
				promise.Label, advice.Run("promise"))
		}
		mark.Text = promise.Label
	}
	err := p.settle(ctx, msg, mark)
	if errors.As(err, new(ledger.Refusal)) && p.soundsLikePromise(msg) { // it may be newer than the last scan
		if _, err := p.scan(ctx); err != nil {
			return Result{}, err
		}
		err = p.settle(ctx, msg, mark)
	}
	if err != nil {
		return Result{}, err
	}
	return resultOf("%s is marked: %s.", msg, mark.Text), nil
}

// settle marks a message that a scan has found, and refuses any other.
func (p Promises) settle(ctx context.Context, msg string, mark ledger.Event) error {
	_, err := p.Update(ctx, ledger.Scope{}, func(state *ledger.State) (events []ledger.Event, _ error) {
		for _, suspect := range state.Open(ledger.Suspect) {
			if suspect.Origin().Msg == msg {
				events = append(events, suspect.Event(mark))
			}
		}
		if len(events) == 0 {
			return nil, ledger.Refuse("%s is not waiting for a mark; %s lists those that are", msg, advice.Run("scan-sent"))
		}
		return events, nil
	})
	return err
}

func (p Promises) soundsLikePromise(msg string) bool {
	found, _, _ := p.likelyPromises() // a message that cannot be read is not among them
	return slices.ContainsFunc(found, func(sent chatlog.Sent) bool { return sent.Ref() == msg })
}
