package tick

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ulika/cards"
	"ulika/internal/config"
	"ulika/internal/outbox"
	"ulika/internal/run"
	"ulika/internal/text"
	"ulika/schedule"
	"ulika/templates"
)

// maxReportLines is how much of a report's output is sent.
const maxReportLines = 40

// allReports returns every report but the daily cards. The weekly one has no command.
func (t *tick) allReports() []config.Report {
	return append([]config.Report{{Name: config.WeeklyReport, At: t.Weekly}}, t.Reports...)
}

// reports makes the reports that are due and that the owner has switched on. They
// are queued, so that a failed send does not run a command again.
func (t *tick) reports(ctx context.Context) error {
	type made struct {
		config.Report
		occurrence time.Time
		text       templates.Text
		err        error
	}
	var due []*made
	var errs []error
	choices := t.Choices()
	for _, report := range t.allReports() {
		job := "report:" + report.Name
		if !choices.On(report.Name) {
			t.passOver(job, report.At)
			errs = append(errs, t.wentSilent(ctx, report.Name, choices))
		} else if occurrence, ok := t.due(t.slots(), job, report.At); ok && t.MayRun() && t.will("send the report %s: its slot is due", report.Name) {
			due = append(due, &made{Report: report, occurrence: occurrence})
		}
	}
	if len(due) == 0 {
		return errors.Join(errs...)
	}
	slow, cancel := t.slow(ctx)
	defer cancel()
	var group sync.WaitGroup
	for _, report := range due {
		group.Go(func() { report.text, report.err = t.compose(slow, report.Report) })
	}
	group.Wait()
	for _, report := range due {
		if report.text != "" {
			t.box.Queue(outbox.Message{Key: "report:" + report.Name, Text: report.text})
		}
		errs = append(errs, t.once(t.slots(), "report:"+report.Name, report.occurrence, report.err))
	}
	return errors.Join(append(errs, t.box.Flush(ctx, false))...)
}

func (t *tick) compose(ctx context.Context, report config.Report) (templates.Text, error) {
	if report.Cmd == "" {
		return t.weekly()
	}
	runner := t.Runner
	runner.Wrap, runner.Limit = nil, 64<<10
	result := runner.Shell(ctx, report.Cmd)
	if result.Outcome != run.OK {
		failed := t.Write().Line("report-failed", templates.Data{"Name": report.Name, "Detail": text.FirstLine(result.Output)})
		return failed, errors.New("report " + report.Name + ": " + result.Reason + "; mend its cmd in ulika.toml")
	}
	lines := text.Lines(result.Stdout)
	shown := lines[:min(len(lines), maxReportLines)]
	return t.Write().Block("report", templates.Data{"Name": report.Name, "Lines": shown, "Hidden": len(lines) - len(shown)}), nil
}

// weekly tells the last whole week.
func (t *tick) weekly() (templates.Text, error) {
	weeks, err := t.Weeks(2)
	if err != nil {
		return "", err
	}
	w := weeks[0]
	return t.Write().Block("weekly", templates.Data{
		"Start": w.Start, "Closed": w.Closed, "Proved": w.Proved, "Settled": w.Settled, "Defaults": w.Defaults, "Undone": w.Undone,
		"Kept": w.PromisesKept, "Broken": w.PromisesBroken, "Messages": w.Messages,
	}), nil
}

// wentSilent tells the owner, once, that a report which used to arrive is off
// although the owner did not switch it off.
func (t *tick) wentSilent(ctx context.Context, name string, choices config.Choices) error {
	key := "silent:" + name
	if _, chosen := choices.Reports[name]; chosen || t.runs.Jobs["report:"+name].At.IsZero() || t.box.Noticed(key) || t.box.Ready() != nil {
		return nil
	}
	if !t.will("say that the report %s has gone silent", name) {
		return nil
	}
	_, err := t.box.Notice(ctx, key, t.Write().Fit("went-silent", templates.Data{"Name": t.reportLabel(name)}, 2*templates.LineWidth))
	return err
}

// switches returns the names of all that the menu switches.
func (t *tick) switches() (names []string) {
	for _, kind := range cards.Daily() {
		names = append(names, string(kind))
	}
	for _, report := range slices.DeleteFunc(t.allReports(), func(r config.Report) bool { return r.At.Off() }) {
		names = append(names, report.Name)
	}
	return names
}

// passOver lets the slot of a report that is off go by, so that switching it on
// brings the next one, not a late one.
func (t *tick) passOver(job string, slot schedule.Slot) {
	t.slots()[job] = schedule.Run{Slot: slot.Latest(t.Now()), At: t.slots()[job].At}
}
