// Package mcp offers the agent's verbs as MCP tools. Each calls the same code as
// the command line, and none can record a decision as the owner's own.
package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ulika/internal/agent"
	"ulika/internal/app"
	"ulika/internal/disk"
	"ulika/internal/text"
	"ulika/ledger"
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
func Serve(ctx context.Context, open Opener, dir, version string, in io.Reader, out io.Writer) error {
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
	s := server{sdk.NewServer(&sdk.Implementation{Name: "ulika", Version: version}, &sdk.ServerOptions{
		Instructions: "If you have moved to another folder, such as a git worktree, give it to each tool as dir.",
	}), open, dir}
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
	dir  string // where the agent works, unless a call says otherwise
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
		} else if listing, ok := any(result).(agent.Listing); ok {
			output.ID = listing.ID
		}
		return output, output.Text, nil
	}, name, description)
}

// tool adds a tool. The SDK turns an error into a tool error with its text, which says what to do.
func tool[In, Out any](s server, do func(context.Context, agent.Agent, In) (Out, string, error), name, description string) {
	described := &sdk.Tool{Name: name, Description: description, InputSchema: schemaOf[In]()}
	sdk.AddTool(s.Server, described, func(ctx context.Context, request *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		a, err := s.open()
		if err != nil {
			return nil, out, err
		}
		dir := gjson.GetBytes(request.Params.Arguments, "dir").Str
		if dir == "~" || strings.HasPrefix(dir, "~/") { // no shell has expanded it
			dir = filepath.Join(a.Env("HOME"), dir[1:])
		} else if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.dir, dir)
		}
		if !disk.Exists(dir) && dir != s.dir {
			return nil, out, ledger.Refuse("dir: there is no folder %s; give the one that you work in, or leave dir out", text.Short(dir, 200))
		}
		a.Enter(ctx, dir)
		out, said, err := do(ctx, a.Agent(), in)
		if err != nil {
			return nil, out, err
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: said}}}, out, nil
	})
}

// schemaOf adds to a tool's arguments the folder that the agent works in.
func schemaOf[In any]() *jsonschema.Schema {
	schema, _ := jsonschema.For[In](nil) // an input is plain data
	schema.Properties = disk.OrEmpty(schema.Properties)
	schema.Properties["dir"] = &jsonschema.Schema{Type: "string"}
	return schema
}
