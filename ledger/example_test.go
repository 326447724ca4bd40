package ledger_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"ulika/ledger"
)

func Example() {
	dir, err := os.MkdirTemp("", "ledger")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	file := &ledger.File{Path: dir + "/ledger.jsonl"}
	now := time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC)

	promise := ledger.NewPromise("555", "Send the invoice")
	promise.Due = now.Add(30 * time.Minute)
	if _, err := file.Create(now, ledger.NewTask("Fix the pay button", "health gives pay=ok", ledger.SrcSelf),
		promise); err != nil {
		log.Fatal(err)
	}

	// A change that depends on the state is decided under the lock.
	if _, err := file.Update(now, ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) {
		task, err := state.Find("m1")
		if err != nil {
			return nil, err
		} else if err := state.MayTake(task, now); err != nil {
			return nil, err
		}
		return []ledger.Event{task.Event(ledger.NewTake())}, nil
	}); err != nil {
		log.Fatal(err)
	}

	state, err := file.Read(ledger.Scope{})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range state.Queue(now) {
		fmt.Printf("%s %s (%s, in work: %v)\n", entry.ID, entry.Title, entry.Reason, state.InWork(entry.Item, now))
	}
	// Output:
	// P-0001 Send the invoice (promise-burning, in work: false)
	// M-0001 Fix the pay button (oldest, in work: true)
}
