package tick

import (
	"context"
	"slices"
	"time"

	"ulika/internal/chat"
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/internal/work/kept"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/templates"
)

// Files sends the owner the files that agents have attached.
type Files struct {
	Alerts
	Store store.Store
	Kept  kept.Files
}

// A bearer is an event that has files.
type bearer struct {
	event *ledger.Event
	item  *ledger.Item // nil for a reply
	// ready is set once the owner has the message that the files belong to, and moot if they never will.
	ready, moot bool
	asked       time.Time // when the owner wrote what it answers
}

// send sends each file that is owed, after the message that it belongs to.
func (f Files) send(ctx context.Context, m moment) (actions []action, _ error) {
	owed := f.Kept.Owed()
	if len(owed) == 0 || m.state == nil || f.Box.Printing {
		return nil, nil
	}
	state, err := f.Store.Recent(ctx)
	if err != nil {
		return nil, err
	}
	for _, b := range bearers(state) {
		for _, ref := range b.event.Files {
			settle := func(context.Context) error { return f.Kept.Settle(ref) }
			switch {
			case !slices.Contains(owed, ref):
			case b.moot || !f.Kept.Has(ref):
				actions = append(actions, action{do: settle})
			case b.ready && f.Box.MayAnswer(chat.Message{Date: b.asked}):
				message := fileMessage(f.Write(), f.Kept, ref, b.item)
				send := func(ctx context.Context) error {
					return f.Box.Send(ctx, message, func(chat.Receipt) error { return settle(ctx) })
				}
				actions = append(actions, act(send, "send the file %s", kept.Name(ref)))
			}
		}
	}
	return actions, nil
}

// bearers finds the events with files. Those of work that the owner asked for do not wait for a card.
func bearers(state *ledger.State) (all []bearer) {
	for _, it := range state.All("") {
		if it.Type == ledger.Ask {
			all = append(all, bearer{event: it.Origin(), item: it, ready: it.FirstShown != nil, moot: it.FirstShown == nil && !it.Open()})
		}
		for _, e := range it.History {
			awaited := it.Src == ledger.SrcOwner && !state.Absent()
			all = append(all, bearer{event: e, item: it, ready: awaited || !it.ToldAt(e).IsZero(), moot: e != it.End})
		}
	}
	told := state.Told()
	for _, request := range state.Requests() {
		for _, e := range request.Replies {
			all = append(all, bearer{event: e, ready: told[e.Key()], asked: request.Said.Date})
		}
	}
	return slices.DeleteFunc(all, func(b bearer) bool { return len(b.event.Files) == 0 })
}

// fileMessage is a kept file, with the item that it belongs to, which may be nil.
func fileMessage(write templates.Writer, files kept.Files, ref string, it *ledger.Item) outbox.Message {
	data := wording.FileData{Name: kept.Name(ref), Missing: !files.Has(ref)}
	if it != nil {
		data.Item = wording.Of(it)
	}
	return outbox.Message{Key: "file:" + ref, Text: wording.File.Line(write, data), File: text.If(!data.Missing, files.Path(ref))}
}
