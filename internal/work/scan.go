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
			`|(?:после)?завтра|(?:до|к) (?:понедельник|вторник|сред|четверг|пятниц|суббот|воскресень|вечер|утр|обед|конц)[аеуыюя]` +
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
			sent.Text = sent.Text[strings.LastIndexAny(sent.Text[:at[0]+1], ".!?\n")+1:]
			found = append(found, sent)
		}
	})
	slices.SortStableFunc(found, func(x, y chatlog.Sent) int { return x.Date.Compare(y.Date) })
	return found, read, err
}

// scan finds sent messages that sound like a promise. Open lists each until it is marked.
func (p Promises) scan(ctx context.Context) (Result, error) {
	found, seen, err := p.likelyPromises()
	if err != nil {
		return Result{}, err
	}
	var result Result
	var unmarked []ledger.Event
	var scope ledger.Scope
	if len(found) > 0 {
		scope = ledger.Recent(p.Now())
	}
	if _, err := p.Update(ctx, scope, func(state *ledger.State) (events []ledger.Event, _ error) {
		known := map[string]bool{}
		for _, suspect := range state.All(ledger.Suspect) {
			if known[suspect.Origin().Msg] = true; suspect.Open() {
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
	}); err != nil {
		return Result{}, err
	}
	const most = 20
	for i, e := range unmarked {
		if result.IDs = append(result.IDs, e.Msg); i < most {
			result.say("%s %s", e.Msg, text.Short(e.Text, 100))
		}
	}
	result.say("Unmarked: %d. Messages read: %d; the scan sees only what the hook or a sender put on file.", len(unmarked), seen)
	if len(unmarked) > 0 {
		result.say("Mark each: ulika scan-sent --mark <chat>/<id> P-0007|no")
	}
	return result, nil
}

// ScanInput says which promise a sent message made, or "no". With neither, it asks for a scan.
type ScanInput struct {
	Msg     string `json:"msg,omitempty" flag:"mark" help:"the {message} to mark with its promise, or as no promise"`
	Promise string `json:"promise,omitempty" jsonschema:"P-0007|no" arg:"rest"`
}

// ScanSent finds messages that sound like a promise, or settles one of them.
func (p Promises) ScanSent(ctx context.Context, in ScanInput) (Result, error) {
	if in == (ScanInput{}) {
		return p.scan(ctx)
	}
	msg, none := messageRef(in.Msg), slices.Contains([]string{"no", "none", "нет"}, keyword(in.Promise, ""))
	if _, _, ok := proof.SplitMessage(msg); !ok || blank(in.Promise) {
		return Result{}, ledger.Refuse("name the message and its promise: ulika scan-sent --mark <chat>/<id> P-0007, or no in place of the promise")
	}
	mark := ledger.NewMark(msg, "no")
	if !none {
		_, promise, err := p.Find(ctx, in.Promise)
		if err != nil {
			return Result{}, err
		} else if promise.Type != ledger.Promise {
			return Result{}, ledger.Refuse("%s is not a promise; record one with `ulika promise`, or mark the message as no", promise.Label)
		}
		mark.Text = promise.Label
	}
	settle := func() error {
		_, err := p.Update(ctx, ledger.Scope{}, func(state *ledger.State) (events []ledger.Event, _ error) {
			for _, suspect := range state.Open(ledger.Suspect) {
				if suspect.Origin().Msg == msg {
					events = append(events, suspect.Event(mark))
				}
			}
			if len(events) == 0 {
				return nil, ledger.Refuse("%s is not waiting for a mark; `ulika scan-sent` lists those that are", msg)
			}
			return events, nil
		})
		return err
	}
	err := settle()
	if _, refused := errors.AsType[ledger.Refusal](err); refused { // it may be newer than the last scan
		if found, _, _ := p.likelyPromises(); slices.ContainsFunc(found, func(sent chatlog.Sent) bool { return sent.Ref() == msg }) {
			if _, err = p.scan(ctx); err == nil {
				err = settle()
			}
		}
	}
	if err != nil {
		return Result{}, err
	}
	return Result{Text: msg + " is marked: " + mark.Text + "."}, nil
}
