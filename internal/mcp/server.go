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
	"ulika/internal/disk"
)

// listed is how many items the list tool gives unless it is asked for more.
const listed = 50

// An Opener opens the workspace. It is called for every tool call, since a
// server lives for days while the settings change.
type Opener func() (agent.Agent, error)

// Output is what every verb gives.
type Output struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
}

// Serve answers one client until its input or ctx ends.
func Serve(ctx context.Context, open Opener, version string, in io.Reader, out io.Writer) error {
	sound, pipe := io.Pipe()
	defer sound.Close()
	go func() { // the SDK would end the session at one bad line
		pipe.CloseWithError(disk.Lines(in, func(line disk.RawLine) (err error) {
			if _, bad := jsonrpc.DecodeMessage(line.Data); bad == nil && !line.TooLong() {
				_, err = pipe.Write(line.Data)
			} else if len(bytes.TrimSpace(line.Data)) > 0 {
				_, err = fmt.Fprintln(out, `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"send one JSON-RPC message a line, of at most 1 MiB"}}`)
			}
			return err
		}))
	}()
	err := New(open, version).Run(ctx, &sdk.IOTransport{Reader: sound, Writer: unclosed{out}})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// New returns the server. Its descriptions are short, since an agent carries them in every turn.
func New(open Opener, version string) *sdk.Server {
	s := server{sdk.NewServer(&sdk.Implementation{Name: "ulika", Version: version}, nil), open}
	type as = agent.Agent
	slow(s, "open", "Start a session: what is wrong, new and next.", as.Open)
	verb(s, "next", "What to do next, and why.", as.Next)
	verb(s, "list", "Open items.", func(a as, in agent.ListInput) (agent.Listing, error) {
		in.N = cmp.Or(in.N, listed)
		return a.List(in)
	})
	slow(s, "show", "An item's history and proof.", as.Show)
	verb(s, "new", "Record a task before working on it; send the owner the receipt.", as.New)
	verb(s, "voice", "One task per point of a voice note.", as.Voice)
	slow(s, "take", "Start a task.", as.Take)
	slow(s, "note", "Progress; with failed and proof, a failed attempt.", as.Note)
	slow(s, "done", "Close a task; ulika runs the proof. force+why closes on word.", as.Done)
	verb(s, "drop", "Drop a task or withdraw an ask.", as.Drop)
	verb(s, "amend", "Change a check or a due.", as.Amend)
	verb(s, "promise", "Record a promise before sending it.", as.Promise)
	slow(s, "keep", "End a promise with the sent message.", as.Keep)
	verb(s, "ask", "Ask the owner: a, b, default, undo, deadline (48h). With irreversible or need: cost.", as.Ask)
	verb(s, "decide", "Relay an answer the owner gave in words.", as.Decide)
	verb(s, "opinion", "One line, no digits, for the evening card.", as.Opinion)
	verb(s, "scan_sent", "Find unrecorded promises, or mark one.", func(a as, in agent.MarkInput) (agent.Result, error) {
		if in == (agent.MarkInput{}) {
			return a.ScanSent()
		}
		return a.Mark(in)
	})
	slow(s, "close_session", "Rewrite the views and commit.", func(a as, ctx context.Context, _ struct{}) (agent.Result, error) { return a.CloseSession(ctx) })
	s.addRuns()
	return s.Server
}

type server struct {
	*sdk.Server
	open Opener
}

func verb[In any, Out fmt.Stringer](s server, name, description string, do func(agent.Agent, In) (Out, error)) {
	slow(s, name, description, func(a agent.Agent, _ context.Context, in In) (Out, error) { return do(a, in) })
}

// slow adds a verb that may run a command.
func slow[In any, Out fmt.Stringer](s server, name, description string, do func(agent.Agent, context.Context, In) (Out, error)) {
	tool(s, name, description, func(a agent.Agent, ctx context.Context, in In) (Output, string, error) {
		result, err := do(a, ctx, in)
		if err != nil {
			return Output{}, "", err
		}
		output := Output{Text: result.String()}
		if made, ok := any(result).(agent.Result); ok {
			output.ID = made.ID
		}
		return output, output.Text, nil
	})
}

// tool adds a tool. The SDK turns an error into a tool error with its text, which says what to do.
func tool[In, Out any](s server, name, description string, do func(agent.Agent, context.Context, In) (Out, string, error)) {
	sdk.AddTool(s.Server, &sdk.Tool{Name: name, Description: description}, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		a, err := s.open()
		if err != nil {
			return nil, out, err
		}
		out, text, err := do(a, ctx, in)
		if err != nil {
			return nil, out, err
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, out, nil
	})
}
