package shell

import "mvdan.cc/sh/v3/syntax"

// A Context is what the script around a call does with its output and its exit code.
type Context struct {
	Piped      bool     // its output goes into a pipe, whose last command gives the exit code
	Redirected bool     // its output goes into a file
	Followed   bool     // another command runs after it whatever it exits with, and gives the exit code
	Excused    bool     // its failure is answered by a command that succeeds, as in `|| true`, or it runs in the background
	Inputs     []string // the files that it is given with <
}

// contexts has the Context of each call that stands in lists, pipelines and groups. One in a loop or an `if` has none.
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
			context.Redirected = context.Redirected || redirect.N == nil || redirect.N.Value == "1"
		}
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		c.of[command] = context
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
