package work

import (
	"testing"
	"time"
)

func TestWhatMakesAPromise(t *testing.T) {
	now := tuesdayAtTen()
	for _, test := range []struct {
		name    string
		in      PromiseInput
		due     time.Time
		refusal string
	}{
		{name: "to a client", in: PromiseInput{To: "555", What: "prices"}, due: now.Add(time.Hour)},
		{name: "to the owner", in: PromiseInput{To: "1001", What: "prices"}},
		{name: "with a due", in: PromiseInput{To: "555", What: "prices", Due: "2h"}, due: now.Add(2 * time.Hour)},
		{name: "a past due", in: PromiseInput{To: "555", What: "prices", Due: "2026-08-04 09:59"}, refusal: "has passed"},
		{name: "nobody", in: PromiseInput{What: "prices"}, refusal: "needs --to WHOM"},
		{name: "nothing", in: PromiseInput{To: "555"}, refusal: "needs --what TEXT"},
	} {
		e, err := newPromise(test.in, []int64{1001}, now)
		wantRefusal(t, test.name, err, test.refusal)
		if !e.Due.Equal(test.due) {
			t.Errorf("%s: due %v, want %v", test.name, e.Due, test.due)
		}
	}
}

func TestWhatSoundsLikeAPromise(t *testing.T) {
	pattern := promisePattern()
	for sent, want := range map[string]bool{
		"I'll send it":        true,
		"Ready by Friday":     true,
		"within 2 hours":      true,
		"Пришлю к пятнице":    true,
		"Here are the prices": false,
		"Goodwill matters":    false,
		"Это завтрак":         false,
	} {
		if got := pattern.MatchString(sent); got != want {
			t.Errorf("%s: got %v", sent, got)
		}
	}
}
