// Package mcp offers the agent's verbs as MCP tools. Each calls the same code as
// the command line, and none can record a decision as the owner's own.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ulika/internal/app"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work"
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

// Serve answers one client until ctx ends, or its input has ended and all of it is answered.
func Serve(ctx context.Context, open Opener, dir, version string, in io.Reader, out io.Writer) error {
	s := &server{open: open, dir: dir, Server: sdk.NewServer(&sdk.Implementation{Name: "ulika", Version: version}, &sdk.ServerOptions{
		Instructions: "If you have moved to another folder, such as a git worktree, give it to each tool as dir.",
	})}
	s.addTools()
	s.AddReceivingMiddleware(s.conformArguments)
	if err := s.Run(ctx, newConnection(ctx, in, out)); ctx.Err() == nil {
		return err
	}
	return nil
}

type server struct {
	*sdk.Server
	open  Opener
	dir   string // where the agent works, unless a call says otherwise
	tools toolbox
}

// conformArguments comes before the SDK's check of the schema, whose errors are long and say nothing of what to pass.
func (s *server) conformArguments(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil {
			if tool, ok := s.tools.find(call.Params.Name); ok {
				var err error
				if call.Params.Arguments, err = tool.conform(call.Params.Arguments); err != nil {
					refusal := &sdk.CallToolResult{}
					refusal.SetError(err)
					return refusal, nil
				}
			}
		}
		return next(ctx, method, request)
	}
}

// verb adds one of the agent's verbs.
func verb[In any, Out fmt.Stringer](s *server, do func(work.Agent, context.Context, In) (Out, error), name, description string) {
	tool(s, do, func(result Out, said string) Output {
		output := Output{Text: said}
		if recorded, ok := any(result).(work.Result); ok {
			output.ID = recorded.ID
		} else if listing, ok := any(result).(work.Listing); ok {
			output.ID = listing.ID
		}
		return output
	}, name, description)
}

// tool adds a tool. The SDK turns an error into a tool error with its text, which says what to do.
func tool[In any, Result fmt.Stringer, Out any](s *server, do func(work.Agent, context.Context, In) (Result, error),
	output func(result Result, said string) Out, name, description string) {
	signature := signatureOf[In](name)
	s.tools = append(s.tools, signature)
	described := &sdk.Tool{Name: name, Description: description, InputSchema: signature.schema}
	sdk.AddTool(s.Server, described, func(ctx context.Context, request *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, none Out, _ error) {
		a, err := s.enter(ctx, gjson.GetBytes(request.Params.Arguments, "dir").Str)
		if err != nil {
			return nil, none, err
		}
		result, err := do(a, ctx, in)
		reword := func(said string) string {
			if !spellsCommandLine(said) {
				return said
			}
			return s.tools.reword(said, signature, theirTexts(ctx, a, said, in, result))
		}
		if err != nil {
			return nil, none, errors.New(reword(err.Error()))
		}
		said := reword(result.String())
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: said}}}, output(result, said), nil
	})
}

// enter opens the workspace for an agent that works in dir.
func (s *server) enter(ctx context.Context, dir string) (work.Agent, error) {
	a, err := s.open()
	if err != nil {
		return work.Agent{}, err
	}
	if dir == "~" || strings.HasPrefix(dir, "~/") { // no shell has expanded it
		dir = filepath.Join(a.Env("HOME"), dir[1:])
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.dir, dir)
	}
	if !disk.Exists(dir) && dir != s.dir {
		return work.Agent{}, ledger.Refuse("dir: there is no folder %s; give the one that you work in, or leave dir out", text.Short(dir, 200))
	}
	a.Enter(ctx, dir)
	a.Caller.Session = cmp.Or(a.Caller.Session, s.dir) // a tool's dir gives no right to another folder
	return a.Agent(), nil
}
