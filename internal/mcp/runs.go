package mcp

import (
	"cmp"

	"ulika/internal/opencode"
	"ulika/internal/work"
)

// addRunsTools is for a workspace with an OpenCode server.
func (s *server) addRunsTools() {
	status := toolSpec{verb: "runs", name: "task_status", description: `Sub-agent runs titled "Task KEY: ".`}
	addTool(s, status, work.Agent.ListRuns, runsOutput)
	resume := toolSpec{verb: "runs resume", name: "task_resume", description: "Have a run report against its criteria."}
	addTool(s, resume, work.Agent.AskForReport, usualOutput[work.Result])
}

// RunsOutput is a page of runs. It says less than the HTTP route, since an agent pays for each field.
type RunsOutput struct {
	Runs  []RunOutput `json:"runs"`
	Total int         `json:"total"`
	Next  string      `json:"next_cursor,omitempty"`
	Stale bool        `json:"stale,omitempty"`
	Text  string      `json:"text,omitempty"` // what is wrong with the settings; some clients show a model only these fields
}

// RunOutput is one run.
type RunOutput struct {
	Key      string `json:"key"`
	Status   string `json:"status"`
	Attempts int    `json:"attempts"`
	Latest   string `json:"latest,omitempty"`
	Error    string `json:"error,omitempty"`
	Retrying bool   `json:"retrying,omitempty"`
}

func runsOutput(page opencode.Page, _ string) RunsOutput {
	output := RunsOutput{Runs: []RunOutput{}, Total: page.Total, Next: page.Next, Stale: page.Stale}
	if page.WrongPassword {
		output.Text = page.Error
	}
	for _, run := range page.Runs {
		now := run.Now()
		one := RunOutput{
			Key:      run.Key,
			Status:   string(run.Status),
			Attempts: run.Attempts,
			Error:    cmp.Or(now.Error, run.Error),
			Retrying: now.Retrying,
		}
		if now.Quiet {
			one.Latest = "quiet"
		} else if run.Latest != nil {
			one.Latest = string(run.Latest.Status)
		}
		output.Runs = append(output.Runs, one)
	}
	return output
}
