// Package mcp offers the agent's verbs as MCP tools. Each calls the same code as
// the command line, and none can record a decision as the owner's own.
package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ulika/internal/agent"
	"ulika/internal/app"
	"ulika/internal/disk"
)

// An Opener opens the workspace. It is called for every tool call, since a
// server lives for days while the settings change.
type Opener func() (*app.App, error)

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
	s := server{sdk.NewServer(&sdk.Implementation{Name: "ulika", Version: version}, nil), open}
	s.addTools()
	err := s.Run(ctx, &sdk.IOTransport{Reader: sound, Writer: unclosed{out}})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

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
		if made, ok := any(result).(agent.Result); ok {
			output.ID = made.ID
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
