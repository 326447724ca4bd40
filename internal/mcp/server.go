// Package mcp offers the agent's verbs as MCP tools. Each calls the same code as
// the command line, and none can record a decision as the owner's own.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ulika/internal/agent"
	"ulika/internal/app"
	"ulika/internal/disk"
	"ulika/internal/runs"
)

// An Opener opens the workspace. It is called for every tool call, since a
// server lives for days while the settings change.
type Opener func() (*app.App, error)

// Output is what every verb gives.
type Output struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
}

const parseError = `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"send one JSON-RPC message a line, of at most 1 MiB"}}`

// Serve answers one client until its input or ctx ends.
func Serve(ctx context.Context, open Opener, version string, in io.Reader, out io.Writer) error {
	validLines, pipe := io.Pipe()
	defer validLines.Close()
	go func() { // the SDK would end the session at one bad line
		pipe.CloseWithError(disk.Lines(in, func(line disk.RawLine) (err error) {
			if _, bad := jsonrpc.DecodeMessage(line.Data); bad == nil && !line.TooLong() {
				_, err = pipe.Write(line.Data)
			} else if len(bytes.TrimSpace(line.Data)) > 0 {
				_, err = fmt.Fprintln(out, parseError)
			}
			return err
		}))
	}()
	s := server{sdk.NewServer(&sdk.Implementation{Name: "ulika", Version: version}, nil), open}
	s.addTools()
	err := s.Run(ctx, &sdk.IOTransport{Reader: validLines, Writer: nopCloser{out}})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

type server struct {
	*sdk.Server
	open Opener
}

// verb adds one of the agent's verbs.
func verb[In any, Out fmt.Stringer](s server, do func(agent.Agent, context.Context, In) (Out, error), name, description string) {
	tool(s, func(ctx context.Context, a agent.Agent, in In) (Output, string, error) {
		result, err := do(a, ctx, in)
		if err != nil {
			return Output{}, "", err
		}
		output := Output{Text: result.String()}
		if recorded, ok := any(result).(agent.Result); ok {
			output.ID = recorded.ID
		}
		return output, output.Text, nil
	}, name, description)
}

// tool adds a tool. The SDK turns an error into a tool error with its text, which says what to do.
func tool[In, Out any](s server, do func(context.Context, agent.Agent, In) (Out, string, error), name, description string) {
	described := &sdk.Tool{Name: name, Description: description}
	sdk.AddTool(s.Server, described, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		a, err := s.open()
		if err != nil {
			return nil, out, err
		}
		out, text, err := do(ctx, a.Agent(), in)
		if err != nil {
			return nil, out, err
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, out, nil
	})
}

// defaultListSize is how many items the list tool gives unless it is asked for more.
const defaultListSize = 50

// addTools keeps the descriptions short, since an agent carries them in every turn.
func (s server) addTools() {
	type as = agent.Agent
	verb(s, as.Open, "open", "Start a session: what is wrong, new and next.")
	verb(s, as.Next, "next", "What to do next, and why.")
	verb(s, list, "list", "Open items.")
	verb(s, as.Show, "show", "An item's history and proof.")
	verb(s, as.New, "new", "Record a task before working on it; send the owner the receipt.")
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
	tool(s, listRuns, "task_status", `Sub-agent runs titled "Task KEY: ".`)
	verb(s, as.AskForReport, "task_resume", "Have a run report against its criteria.")
}

func list(a agent.Agent, ctx context.Context, in agent.ListInput) (agent.Listing, error) { //nolint:revive // it stands in for a method
	in.N = cmp.Or(in.N, defaultListSize)
	return a.List(ctx, in)
}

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

func listRuns(ctx context.Context, a agent.Agent, q runs.Query) (RunsOutput, string, error) {
	page, err := a.ListRuns(ctx, q)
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
}
