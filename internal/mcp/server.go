// Package mcp offers the agent's verbs as MCP tools. Each calls the same code as
// the command line, and none can record a decision as the owner's own.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"ulika/internal/app"
	"ulika/internal/config"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work"
	"ulika/ledger"
)

// An Opener opens the workspace. It is called for every tool call, since a
// server lives for days while the settings change.
type Opener func() (*app.App, error)

// Serve answers one client until ctx or the input ends. Either cancels the calls that are still running.
func Serve(ctx context.Context, open Opener, dir, version string, in io.Reader, out io.Writer) error {
	s := newServer(open, dir, version)
	s.addTools()
	// A workspace that cannot be opened is reported by each call, where the agent sees it.
	if a, err := open(); err == nil {
		if a.Feed || disk.Exists(a.Path(config.VoicePath)) {
			s.addVoiceTool()
		}
		if a.RunsServer != "" {
			s.addRunsTools()
		}
	}
	s.AddReceivingMiddleware(cancelWith(ctx), s.conformArguments)
	err := s.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: keptOpen{out}})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is the usual way to end
	}
	return err
}

// keptOpen is a writer that the SDK cannot close, since it is the caller's.
type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

type server struct {
	*sdk.Server
	open  Opener
	dir   string // where the agent works, unless a call says otherwise
	tools toolbox
}

func newServer(open Opener, dir, version string) *server {
	options := &sdk.ServerOptions{
		Instructions: "If you have moved to another folder, such as a git worktree, give it to each tool as dir.",
	}
	return &server{
		Server: sdk.NewServer(&sdk.Implementation{Name: "ulika", Version: version}, options),
		open:   open,
		dir:    dir,
		tools:  toolbox{},
	}
}

// cancelWith cancels each request when the server is told to end. The SDK would wait for a running proof.
func cancelWith(serving context.Context) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			stop := context.AfterFunc(serving, cancel)
			defer stop()
			return next(ctx, method, request)
		}
	}
}

// conformArguments comes before the SDK's check of the schema, whose errors are long and say nothing of what to pass.
func (s *server) conformArguments(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		call, isCall := request.(*sdk.CallToolRequest)
		if !isCall || call.Params == nil {
			return next(ctx, method, request)
		}
		tool, offered := s.tools.named(call.Params.Name)
		if !offered {
			return next(ctx, method, request)
		}
		arguments, err := tool.conform(call.Params.Arguments)
		if err != nil {
			refusal := &sdk.CallToolResult{}
			refusal.SetError(err)
			return refusal, nil
		}
		call.Params.Arguments = arguments
		return next(ctx, method, request)
	}
}

// A toolSpec says how a verb is offered.
type toolSpec struct {
	verb        string // as on the command line, and so in advice
	name        string
	description string
}

// addTool offers a verb. From its result, and the text that words it, output makes the tool's structured output.
func addTool[In, Result, Out any](s *server, spec toolSpec, do work.Verb[In, Result], output func(Result, string) Out) {
	signature := signatureOf[In](spec.name)
	s.tools[spec.verb] = signature
	handle := func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		var none Out
		agent, err := s.enter(ctx, gjson.GetBytes(request.Params.Arguments, "dir").Str)
		if err != nil {
			return nil, none, err
		}
		result, err := do(agent, ctx, in)
		if err != nil {
			return nil, none, errors.New(advice.Word(err, s.tools)) // which the SDK sends as a tool error
		}
		said := advice.Word(result, s.tools)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: said}}}, output(result, said), nil
	}
	gives, _ := jsonschema.For[Out](nil) // an output is plain data
	gives.AdditionalProperties = nil     // an agent would carry those words in every turn
	tool := &sdk.Tool{Name: spec.name, Description: spec.description, InputSchema: signature.schema, OutputSchema: gives}
	sdk.AddTool(s.Server, tool, handle)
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
		return work.Agent{}, ledger.Refuse("dir: there is no folder %s; give the one that you work in, or leave dir out",
			text.Short(dir, 200))
	}
	a.Enter(ctx, dir)
	a.Caller.Session = cmp.Or(a.Caller.Session, s.dir) // a tool's dir gives no right to another folder
	return a.Agent(), nil
}
