package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Context is what the script around a call does with its output and its exit code.
type Context struct {
	Piped      bool     // its output goes into a pipe, whose last command gives the exit code
	Redirected bool     // some of its output goes into a file or a substitution
	Followed   bool     // another command runs after it whatever it exits with, and gives the exit code
	Excused    bool     // its failure is answered by a command that succeeds, as in `|| true`, or it runs in the background
	Inputs     []string // the files that it is given with <
}

// within returns the Context of a call in a script that another call hands to a shell. pipefail does not reach that shell.
func (c Context) within(outer Context, script string) Context {
	losesExitCode := c.Piped && !strings.Contains(script, "pipefail")
	c.Piped = c.Piped || outer.Piped
	c.Redirected = c.Redirected || outer.Redirected
	c.Followed = c.Followed || outer.Followed || losesExitCode
	c.Excused = c.Excused || outer.Excused
	return c
}

// contexts has the Context of each call that stands in lists, pipelines, groups, conditions and substitutions. One in a loop has none.
type contexts struct {
	source source
	of     map[*syntax.CallExpr]Context
}

func contextsOf(src source, file *syntax.File) map[*syntax.CallExpr]Context {
	c := contexts{src, map[*syntax.CallExpr]Context{}}
	c.list(file.Stmts, Context{})
	return c.of
}

func (c contexts) list(statements []*syntax.Stmt, outer Context) {
	for i, statement := range statements {
		inner := outer
		inner.Followed = outer.Followed || i < len(statements)-1
		c.statement(statement, inner)
	}
}

func (c contexts) statement(statement *syntax.Stmt, context Context) {
	context.Excused = context.Excused || statement.Background
	for _, redirect := range statement.Redirs {
		switch redirect.Op {
		case syntax.RdrIn:
			context.Inputs = append(context.Inputs, c.source.unquoted(redirect.Word.Parts, false))
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
			context.Redirected = true
		}
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		c.of[command] = context
		c.substitutions(command, context)
	case *syntax.IfClause:
		condition := context
		condition.Followed = context.Followed || !c.fails(statement)
		c.list(command.Cond, condition)
	case *syntax.Block:
		c.list(command.Stmts, context)
	case *syntax.Subshell:
		c.list(command.Stmts, context)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			c.statement(command.Stmt, context)
		}
	case *syntax.BinaryCmd:
		left := context
		switch command.Op {
		case syntax.Pipe, syntax.PipeAll:
			left.Piped = true
		case syntax.OrStmt:
			left.Excused = left.Excused || !c.fails(command.Y)
		}
		c.statement(command.X, left)
		c.statement(command.Y, context)
	}
}

// substitutions notes the calls in a command's $(...). Only a bare assignment passes their exit code on.
func (c contexts) substitutions(call *syntax.CallExpr, outer Context) {
	inner := Context{Redirected: true, Followed: outer.Followed || len(call.Args) > 0, Excused: outer.Excused}
	syntax.Walk(call, func(node syntax.Node) bool {
		substitution, found := node.(*syntax.CmdSubst)
		if found {
			c.list(substitution.Stmts, inner)
		}
		return !found
	})
}

// fails reports whether a statement passes a failure on, as `exit 1` and `{ cat log; false; }` do.
func (c contexts) fails(statement *syntax.Stmt) (fails bool) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		if node, isCall := node.(*syntax.CallExpr); isCall {
			call := c.source.call(node)
			exits := call.Program() == "exit" && (len(call.Words) == 1 || call.Words[1] != "0")
			fails = fails || exits || call.Program() == "false"
		}
		return true
	})
	return fails
}
