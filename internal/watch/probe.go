package watch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ulika/internal/sys/command"
	"ulika/internal/sys/text"
)

const (
	maxParallel = 32
	// startWithin bounds a tick's probing. What has not started by then goes first next time.
	startWithin = 20 * time.Second
	maxOutput   = 16 << 10
	maxPage     = 256 << 10
	// jitter is how much sooner than its period a probe may run, since timers are not exact.
	jitter = 5 * time.Second

	recentResults      = 30 // how many of a probe's results are remembered
	flipsUntilUnstable = 5  // among those
	agreeUntilStable   = 10 // results in a row
)

// A Sample is what one probe or job gave, in a form for any language.
type Sample struct {
	Status Status        `json:"status,omitzero"`
	Code   int           `json:"code,omitzero"`
	Cause  string        `json:"cause,omitzero"` // command.Result's, or expect, missing or old
	Age    time.Duration `json:"age,omitzero"`
	Output []string      `json:"output,omitzero"`

	Elsewhere string              `json:"elsewhere,omitzero"` // the other site that it redirects to
	Cert      command.Certificate `json:"-"`
}

// Due returns the probes to run now, the longest waiting first. What a failing
// probe needs is run with it, so that the alert names the cause and not the symptom.
func (s States) Due(all []Watch, now time.Time) []Watch {
	wanted := map[string]bool{}
	for _, w := range all {
		state := s[w.Name]
		fresh := now.Before(state.Probed.Add(w.Every-jitter)) && !state.Probed.After(now)
		if fresh || s.anyNeed(w, State.down) {
			continue
		}
		wanted[w.Name] = true
		if !w.Heartbeat() && (w.After == 1 || !state.Failing.IsZero()) {
			for _, name := range w.Needs {
				wanted[name] = true
			}
		}
	}
	due := slices.DeleteFunc(slices.Clone(all), func(w Watch) bool { return !wanted[w.Name] || w.Heartbeat() })
	slices.SortStableFunc(due, func(a, b Watch) int { return s[a.Name].Probed.Compare(s[b.Name].Probed) })
	return due
}

// Probe runs probes side by side, bounded in number and time.
func Probe(ctx context.Context, runner command.Runner, due []Watch, now time.Time) map[string]Sample {
	samples := map[string]Sample{}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(maxParallel)
	last := time.Now().Add(startWithin)
	for _, w := range due {
		group.Go(func() error {
			if time.Now().Before(last) {
				if sample := w.probe(ctx, runner, now); ctx.Err() == nil {
					mu.Lock()
					defer mu.Unlock()
					samples[w.Name] = sample
				}
			}
			return nil
		})
	}
	_ = group.Wait() // a probe has no error but its Sample
	return samples
}

func (w Watch) probe(ctx context.Context, runner command.Runner, now time.Time) Sample {
	if w.File != "" {
		return w.freshness(now)
	}
	runner.Timeout = w.Timeout
	runner.Limit = maxOutput
	var result command.Result
	if w.URL != "" {
		runner.Limit = maxPage
		runner.Insecure = w.Insecure
		result = runner.Get(ctx, w.URL)
	} else {
		result = runner.Shell(ctx, w.Cmd)
		if w.Harmless(result.Code) {
			result.Outcome = command.OK
		}
	}
	sample := Sample{
		Status: Down, Code: max(0, result.Code), Cause: result.Cause,
		Elsewhere: text.Short(result.Elsewhere, 100), Cert: result.Cert,
	}
	switch {
	case result.Outcome == command.OK && (w.Expect == "" || text.Holds(result.Output, w.Expect)):
		return Sample{Status: OK, Cert: result.Cert}
	case result.Outcome == command.OK:
		sample.Cause = "expect"
		if result.Cut {
			sample.Status = Unknown
		}
	case w.URL != "" && result.Code < 0 && result.Cause != "proxy": // to its clients, a site that does not answer is down
	case result.Outcome == command.Unknown || w.Cmd != "" && result.Code == 3:
		sample.Status = Unknown
	case w.Cmd != "" && result.Code == 1:
		sample.Status = Warning
	}
	if w.Cmd != "" {
		said, _, _ := strings.Cut(text.FirstLine(result.Output), "|") // a plugin's figures follow the bar
		sample.Output = text.Lines(text.Cut(said, 200))
	}
	return sample
}

func (w Watch) freshness(now time.Time) Sample {
	info, err := os.Stat(w.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Sample{Status: Down, Cause: "missing"}
	case err != nil:
		return Sample{Status: Unknown}
	case now.Sub(info.ModTime()) >= w.MaxAge:
		return Sample{Status: Down, Cause: "old", Age: now.Sub(info.ModTime())}
	}
	return Sample{Status: OK}
}

// Record takes in one tick's samples. Those of a watch whose need is down are
// only symptoms, and do not count.
func (s States) Record(all []Watch, samples map[string]Sample, now time.Time) {
	// What is needed has fewer needs than what needs it, and so is judged first.
	for _, w := range slices.SortedStableFunc(slices.Values(all), func(a, b Watch) int { return len(a.Needs) - len(b.Needs) }) {
		state := s[w.Name]
		sample, probed := samples[w.Name]
		switch {
		case w.Heartbeat():
			continue
		case s.anyNeed(w, State.down):
			state.Recent, state.Failing = nil, time.Time{}
		case probed && (sample.Status == OK || !s.Silenced(w)):
			state = state.after(sample, w.After, now)
		}
		s[w.Name] = state
	}
}

// after returns the state after one more sample.
func (s State) after(sample Sample, needed int, now time.Time) State {
	s.Probed = now
	s.Recent = append(s.Recent[max(0, len(s.Recent)+1-max(recentResults, needed)):], sample.Status)
	if !sample.Cert.End.IsZero() || sample.Status == OK {
		s.CertStart, s.CertEnd = sample.Cert.Start, sample.Cert.End
	}
	if sample.Status == OK {
		s.Failing = time.Time{}
	} else if s.Failing.IsZero() {
		s.Failing = now
	}
	// These two count from the end: results that are the sample's, and that are as good or bad as it.
	streak := func(like func(Status) bool) (n int) {
		for n < len(s.Recent) && like(s.Recent[len(s.Recent)-1-n]) {
			n++
		}
		return n
	}
	same := streak(func(past Status) bool { return past == sample.Status })
	alike := streak(func(past Status) bool { return past.Bad() == sample.Status.Bad() })
	flipped := len(slices.Compact(slices.Clone(s.Recent))) - 1
	next := s.Status
	switch {
	case s.Status == Unstable && same >= agreeUntilStable:
		next = sample.Status
		s.Recent = s.Recent[len(s.Recent)-same:]
	case s.Status == Unstable || flipped >= flipsUntilUnstable:
		next = Unstable
	case same >= needed || alike >= needed && !s.Status.Bad() || s.Status == "" && sample.Status == OK:
		next = sample.Status
	}
	if next.Bad() != s.Status.Bad() || s.Since.IsZero() {
		s.Since = cmp.Or(s.Failing, now)
	}
	s.Status = next
	if next == sample.Status || next == Unstable && sample.Status.Bad() {
		s.Sample = sample
	}
	return s
}
