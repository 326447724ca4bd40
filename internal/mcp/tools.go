package mcp

import (
	"cmp"
	"context"

	"ulika/internal/opencode"
	"ulika/internal/work"
)

// defaultListSize is how many items the list tool gives unless it is asked for more.
const defaultListSize = 50

// addTools keeps the descriptions short, since an agent carries them in every turn.
func (s *server) addTools() {
	type as = work.Agent
	verb(s, as.Open, "open", "Start a session: what is wrong, new and next.")
	verb(s, as.Next, "next", "What to do next, and why.")
	verb(s, list, "list", "Open items.")
	verb(s, as.Show, "show", "An item's history and proof.")
	verb(s, as.Inbox, "inbox", "The owner's messages that wait for new or reply.")
	verb(s, as.Reply, "reply", "Answer one; with no text, mark it seen.")
	verb(s, as.New, "new", "Record a task before working on it; send the owner any receipt.")
	verb(s, as.Voice, "voice", "One task per point of a voice note.")
	verb(s, as.Take, "take", "Start a task.")
	verb(s, as.Note, "note", "Progress; with failed and proof, a failed attempt.")
	verb(s, as.Done, "done", "Close a task; ulika runs the proof. force+why closes on word.")
	verb(s, as.Drop, "drop", "Drop a task or withdraw an ask.")
	verb(s, as.Amend, "amend", "Change a check or a due.")
	verb(s, as.Promise, "promise", "Record a promise before sending it.")
	verb(s, as.Keep, "keep", "End a promise with the sent message.")
	verb(s, as.Ask, "ask", "Ask the owner: a, b, default, undo, deadline (48h). With irreversible or need: cost.")
	verb(s, as.Decide, "decide", "Relay an answer the owner gave in words.")
	verb(s, as.Opinion, "opinion", "One line, no digits, for the evening card.")
	verb(s, as.ScanSent, "scan_sent", "Find unrecorded promises, or mark one.")
	verb(s, as.CloseSession, "close_session", "Rewrite the views and commit.")
	tool(s, listRuns, runsOutput, "task_status", `Sub-agent runs titled "Task KEY: ".`)
	verb(s, as.AskForReport, "task_resume", "Have a run report against its criteria.")
}

func list(a work.Agent, ctx context.Context, in work.ListInput) (work.Listing, error) { //nolint:revive // it stands in for a method
	in.N = cmp.Or(in.N, defaultListSize)
	return a.List(ctx, in)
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

// A runsPage with no server and no runs says only how to set a server.
type runsPage struct{ opencode.Page }

func (p runsPage) serverUnset() bool { return p.Server == "unset" }

func (p runsPage) String() string {
	if p.serverUnset() && len(p.Runs) == 0 {
		return opencode.ErrNoServer.Error()
	}
	return p.Page.String()
}

func listRuns(a work.Agent, ctx context.Context, q opencode.Query) (runsPage, error) { //nolint:revive // it stands in for a method
	page, err := a.ListRuns(ctx, q)
	return runsPage{page}, err
}

func runsOutput(page runsPage, _ string) RunsOutput {
	output := RunsOutput{Runs: []RunOutput{}, Total: page.Total, Next: page.Next, Stale: page.Stale}
	if page.serverUnset() {
		output.Text = opencode.ErrNoServer.Error()
	} else if page.WrongPassword {
		output.Text = page.Error
	}
	for _, run := range page.Runs {
		one := RunOutput{Key: run.Key, Status: string(run.Status), Attempts: run.Attempts, Error: cmp.Or(run.Now().Error, run.Error)}
		if one.Retrying = run.Now().Retrying; run.Now().Quiet {
			one.Latest = "quiet"
		} else if run.Latest != nil {
			one.Latest = string(run.Latest.Status)
		}
		output.Runs = append(output.Runs, one)
	}
	return output
}
