package mcp

import (
	"cmp"
	"context"

	"ulika/internal/agent"
	"ulika/internal/runs"
)

// RunsOutput is a page of runs. It says less than the HTTP route, since an agent pays for each field.
type RunsOutput struct {
	Runs  []RunOutput `json:"runs"`
	Total int         `json:"total"`
	Next  string      `json:"next_cursor,omitempty"`
	Stale bool        `json:"stale,omitempty"`
}

// RunOutput is one run.
type RunOutput struct {
	Key      string `json:"key"`
	Status   string `json:"status"`
	Attempts int    `json:"attempts"`
	Latest   string `json:"latest,omitempty"`
	Error    string `json:"error,omitempty"`
}

// KeyInput names a run.
type KeyInput struct {
	Key string `json:"key"`
}

func (s server) addRuns() {
	tool(s, "task_status", `Sub-agent runs titled "Task KEY: ".`, func(a agent.Agent, ctx context.Context, q runs.Query) (RunsOutput, string, error) {
		page, err := a.Runs(ctx, q)
		output := RunsOutput{Runs: []RunOutput{}, Total: page.Total, Next: page.Next, Stale: page.Stale}
		for _, run := range page.Runs {
			one := RunOutput{Key: run.Key, Status: string(run.Status), Attempts: run.Attempts, Error: cmp.Or(run.Now().Error, run.Error)}
			if run.Now().Quiet {
				one.Latest = "quiet"
			} else if run.Latest != nil {
				one.Latest = string(run.Latest.Status)
			}
			output.Runs = append(output.Runs, one)
		}
		return output, page.String(), err
	})
	slow(s, "task_resume", "Have a run report against its criteria.", func(a agent.Agent, ctx context.Context, in KeyInput) (agent.Result, error) {
		return a.Resume(ctx, in.Key, a.Write().Word("resume-report"))
	})
}
