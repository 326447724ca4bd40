package ledger

import (
	"fmt"
	"sync"
	"testing"
)

func TestAMemoKeepsEachStateAsItWasRead(t *testing.T) {
	f := fileOf(t, "")
	f.Memo = &Memo{}
	describe := func(s *State) (all string) {
		for _, it := range s.All("") {
			all += fmt.Sprintln(it.Label, it.Open(), len(it.History), len(s.Matches(it.ID)), s.Same(it) == it)
		}
		return all
	}
	rounds := 12
	if testing.Short() {
		rounds = 3
	}
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := range rounds {
				made, err := f.Create(noon(), NewTask("a task", "a check", SrcSelf))
				if err != nil {
					t.Error(err)
					return
				}
				state, _ := f.Read([]Scope{{}, Everything()}[i%2])
				before, task := describe(state), state.Matches(made[0].ID)[0]
				change := []Event{{Ev: string(EvNote), Text: "so far"}, NewDrop(ByOwner, "no need")}[i%3/2]
				if err := f.Append(noon(), task.Event(change)); err != nil || describe(state) != before {
					t.Errorf("after a write (%v) the state is\n%sand it was\n%s", err, describe(state), before)
				}
			}
		})
	}
	readers.Wait()
	equal(t, "the live items", describe(read(t, f, Scope{})), describe(read(t, &File{Path: f.Path}, Scope{})))
}
