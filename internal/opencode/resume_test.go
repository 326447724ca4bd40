package opencode

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ulika/internal/opencode/opencodetest"
)

// A resumeRig has one run, which has failed.
type resumeRig struct {
	*rig
	server *opencodetest.StandIn
}

func newResumeRig(t *testing.T) resumeRig {
	t.Helper()
	t.Parallel()
	server := opencodetest.NewStandIn(t, time.Now())
	server.Add("ses_a", "Task k: Починить pay button", "FAIL")
	return resumeRig{newRig(t, server.URL), server}
}

func (r resumeRig) resume(words string, want error) Resumed {
	r.Helper()
	resumed, err := r.registry.Resume(r.Context(), Request{Key: "k", Text: words, IdempotencyKey: "one"})
	if !errors.Is(err, want) {
		r.Errorf("%.20q: got %v, want %v", words, err, want)
	}
	return resumed
}

// heardOnly checks that one message arrived, and counts as one attempt of ulika's.
func (r resumeRig) heardOnly(words string) {
	r.Helper()
	r.must(r.rescan())
	if heard, run := r.server.Heard("ses_a"), r.list(Query{}).Runs[0]; !slices.Equal(heard, []string{words}) || run.Attempts != 2 || run.Direct != 0 {
		r.Errorf("heard %.40q, and the run is %s", heard, run.Line(100))
	}
}

func TestRequestsAtOnceSendOneMessage(t *testing.T) {
	r := newResumeRig(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { r.resume("Go on.", nil) })
	}
	group.Wait()
	r.server.Break(opencodetest.Down)
	if !r.resume("Go on.", nil).Repeated {
		t.Error("a repeat is not called one")
	}
	r.resume("Stop.", ErrKeyUsed)
	r.server.Break(opencodetest.None)
	r.heardOnly("Go on.")
}

func TestAMessageWhoseReplyIsLostIsFound(t *testing.T) {
	r := newResumeRig(t)
	r.server.Break(opencodetest.LoseReply)
	r.resume("Go on.", nil)
	r.heardOnly("Go on.")
}

func TestAnUnknownOutcomeIsSettledBeforeAnythingMoreIsSent(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for a server that is down")
	}
	for _, by := range []string{"a repeat", "a scan"} {
		t.Run(by, func(t *testing.T) {
			r := newResumeRig(t)
			r.server.Break(opencodetest.LoseReplyAndGoDown)
			r.resume("Go on.", ErrUnsure)
			r.now = r.now.Add(confirmTime)
			r.resume("Stop.", ErrUnsure)
			if r.server.Break(opencodetest.None); by == "a scan" {
				r.heardOnly("Go on.")
			}
			r.resume("Stop.", ErrKeyUsed)
			r.resume("Go on.", nil)
			r.heardOnly("Go on.")
		})
	}
}

func TestAChangedTextGoesWhenTheFirstDidNot(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for a message that never comes")
	}
	r := newResumeRig(t)
	r.server.Break(opencodetest.WrongPassword)
	r.resume("First.", ErrNotSent)
	r.server.Break(opencodetest.LoseMessage)
	r.now = r.now.Add(RescanEvery)
	r.resume("Second.", ErrUnsure)
	r.server.Break(opencodetest.None)
	r.now = r.now.Add(confirmTime)
	r.resume("Third.", nil)
	r.heardOnly("Third.")
}

func TestTheLimitIsOnTheTextAlone(t *testing.T) {
	r := newResumeRig(t)
	longest := strings.Repeat("я", MaxText/2)
	if _, err := r.registry.Resume(t.Context(), Request{Key: "k", Text: longest + "."}); !errors.As(err, new(BadRequest)) {
		t.Error(err)
	}
	_, err := r.registry.Resume(t.Context(), Request{Key: "k", Opening: "Continue.", Text: longest})
	r.must(err)
	r.heardOnly("Continue. " + longest)
}

func TestResumingAnOlderRunAndFindingIt(t *testing.T) {
	r := newResumeRig(t)
	r.server.Add("ses_b", "Task k: again", "FAIL")
	r.server.Add("ses_c", "Task other: x", "FAIL")
	if _, err := r.registry.Resume(t.Context(), Request{Key: "k", Run: "ses_c"}); !errors.Is(err, ErrNoRun) {
		t.Errorf("with another key's run: %v", err)
	}
	_, err := r.registry.Resume(t.Context(), Request{Key: "k", Run: "ses_a", Text: "Go on."})
	r.must(errors.Join(err, r.rescan()))
	for _, c := range []struct {
		query  Query
		ids    string
		errors int
	}{
		{Query{Status: "error"}, "ses_c ses_b ses_a", 3},
		{Query{Status: "error", Latest: true}, "ses_c ses_b", 2},
		{Query{Status: "completed", Key: "k", Latest: true}, "ses_a", 2},
		{Query{Search: " BUTTON почин"}, "ses_a", 1},
		{Query{Search: "OTHE"}, "ses_c", 1},
		{Query{Search: "button again"}, "", 0},
	} {
		page, ids := r.list(c.query), []string{}
		for _, run := range page.Runs {
			if ids = append(ids, run.ID); run.HasNewer != (run.ID == "ses_a") {
				t.Errorf("%s has a newer run: %v", run.ID, run.HasNewer)
			}
		}
		if strings.Join(ids, " ") != c.ids || page.Counts[Error] != c.errors || page.All != 3 {
			t.Errorf("%+v: got %v and %v", c.query, ids, page.Counts)
		}
	}
}
