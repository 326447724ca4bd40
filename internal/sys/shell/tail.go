package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// WithoutTail returns a script without each `| tail -5` or `| head` that only shortens what some calls print.
func WithoutTail(script string, wanted func(Call) bool) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	src := source(script)
	var pipes []*syntax.BinaryCmd
	for _, statement := range file.Stmts {
		pipes = append(pipes, src.shorteningPipes(statement)...)
	}
	for _, pipe := range slices.Backward(pipes) {
		if calls, _ := Calls(src.written(pipe.X)); slices.ContainsFunc(calls, wanted) { // it has just been parsed
			script = script[:pipe.OpPos.Offset()] + script[pipe.Y.End().Offset():]
		}
	}
	return script
}

// shorteningPipes returns, in order, the pipes into tail or head whose output is the script's own.
func (s source) shorteningPipes(statement *syntax.Stmt) []*syntax.BinaryCmd {
	binary, isBinary := statement.Cmd.(*syntax.BinaryCmd)
	switch {
	case !isBinary || len(statement.Redirs) > 0:
		return nil
	case binary.Op == syntax.AndStmt || binary.Op == syntax.OrStmt:
		return append(s.shorteningPipes(binary.X), s.shorteningPipes(binary.Y)...)
	}
	last, isCall := binary.Y.Cmd.(*syntax.CallExpr)
	if !isCall || len(binary.Y.Redirs) > 0 {
		return nil
	}
	call := s.call(last)
	isCount := func(word string) bool { return strings.Trim(word, "-+n0123456789") == "" }
	if call.Program() != "tail" && call.Program() != "head" || len(slices.DeleteFunc(call.Words[1:], isCount)) > 0 {
		return nil
	}
	return []*syntax.BinaryCmd{binary}
}
