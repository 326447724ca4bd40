package tick

import (
	"context"
	"errors"
	"fmt"

	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/overview/stats"
	"ulika/internal/sys/command"
	"ulika/internal/sys/text"
	"ulika/internal/tick/jobs"
	"ulika/internal/wording"
	"ulika/schedule"
	"ulika/templates"
)

// maxReportLines is how much of a report's output is sent.
const maxReportLines = 40

// Reports makes the reports that are due and that the owner has switched on.
type Reports struct {
	Alerts
	Workspace *config.Workspace
	Memory    *jobs.Memory
	Runner    command.Runner
	Stats     stats.Counter
}

// allReports returns every report but the daily cards. The weekly one has no command.
func allReports(w *config.Workspace) []config.Report {
	return append([]config.Report{{Name: config.WeeklyReport, At: w.Weekly}}, w.Reports...)
}

type dueReport struct {
	config.Report
	job  *job
	text templates.Text
	err  error
}

func (r Reports) send(_ context.Context, m moment) (actions []action, _ error) {
	if m.state != nil && m.state.Absent() {
		return nil, nil
	}
	w := r.Workspace
	var reports []*dueReport
	for _, report := range allReports(w) {
		j := &job{name: "report:" + report.Name, records: r.Memory.Jobs, memory: r.Memory}
		if !w.Choices.On(report.Name) {
			actions = append(append(actions, j.passOver(report.At, m.now)), r.wentSilent(report.Name, r.Memory.Jobs[j.name])...)
		} else if isDue, skip := j.turn(report.At, w.Quiet, m.now); isDue && w.MayRun() {
			reports = append(reports, &dueReport{Report: report, job: j})
			actions = append(actions, act(nil, "send the report %s: its slot is due", report.Name))
		} else {
			actions = append(actions, skip...)
		}
	}
	if len(reports) == 0 {
		return actions, nil
	}
	compose := func(ctx context.Context) error { return sideBySide(ctx, reports, r.compose) }
	return append(actions, action{slow: true, do: compose}, action{do: func(ctx context.Context) (err error) {
		for _, report := range reports { // they are queued, so that a failed send does not run a command again
			if report.text != "" {
				r.Box.Queue(outbox.Message{Key: report.job.name, Text: report.text})
			}
			err = errors.Join(err, report.err, report.job.served(m.now, report.err))
		}
		return errors.Join(err, r.Box.FlushQueue(ctx, ""))
	}}), nil
}

func (r Reports) compose(ctx context.Context, report *dueReport) error {
	if report.Cmd == "" {
		report.text, report.err = r.weekly(ctx)
		return nil
	}
	r.Runner.Limit = 64 << 10
	result := r.Runner.Shell(ctx, report.Cmd)
	lines := text.Lines(result.Stdout)
	shown := lines[:min(len(lines), maxReportLines)]
	data := wording.ReportData{Name: report.Name, Lines: shown, Hidden: len(lines) - len(shown)}
	report.text = wording.Report.Block(r.Write(), data)
	if result.Outcome != command.OK {
		failure := wording.ReportFailedData{Name: report.Name, Detail: text.FirstLine(result.Output)}
		report.text = wording.ReportFailed.Line(r.Write(), failure)
		report.err = fmt.Errorf("report %s: %s; mend its cmd in ulika.toml", report.Name, result.Reason)
	}
	return nil
}

// weekly tells the last whole week.
func (r Reports) weekly(ctx context.Context) (templates.Text, error) {
	figures, err := r.Stats.Weeks(ctx, 2)
	if err != nil {
		return "", err
	}
	w := figures.Weeks[0]
	var used templates.Text
	if len(w.Tokens) > 0 {
		used = wording.Tokens.Line(r.Write(), tokensData(w.Tokens))
	}
	return wording.Weekly.Block(r.Write(), wording.WeeklyData{
		Start: w.Start, Closed: w.Closed, Proved: w.Proved, Settled: w.Settled, Defaults: w.Defaults, Undone: w.Undone,
		Kept: w.PromisesKept, Broken: w.PromisesBroken, Messages: w.Messages, Tokens: used,
	}), nil
}

// wentSilent tells the owner, once, that a report which used to arrive is off
// although the owner did not switch it off.
func (r Reports) wentSilent(name string, last schedule.Job) []action {
	key := "silent:" + name
	if _, chosen := r.Workspace.Choices.Reports[name]; chosen || last.At.IsZero() || r.Box.Noticed(key) || r.Box.Unready != nil {
		return nil
	}
	return []action{act(func(ctx context.Context) error {
		data := wording.NameData{Name: reportLabel(r.Write(), name)}
		_, err := r.Box.Notice(ctx, key, wording.WentSilent.Fit(r.Write(), data, 2*templates.LineWidth))
		return err
	}, "say that the report %s has gone silent", name)}
}
