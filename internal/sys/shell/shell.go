// Package shell reads a shell script without running it. It is ulika's one parser of shell commands.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Call is one simple command. Its quotes are removed, and an expansion such as $HOME or $(date) stays as written.
type Call struct {
	Assignments []string // NAME=value, for those before the program
	Words       []string // the program and its arguments; none if the command only assigns
	Context
}

// Program returns the name of the program without its folder, or "" if the command only assigns.
func (c Call) Program() string {
	if len(c.Words) == 0 {
		return ""
	}
	return path.Base(c.Words[0])
}

// Calls returns the simple commands of a script in the order in which they begin, wherever they stand: in pipelines,
// lists, loops, subshells and substitutions. A call of `sh -c SCRIPT` is followed by the calls in that script.
func Calls(script string) ([]Call, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	src := source(script)
	contexts := contextsOf(src, file)
	var calls []Call
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			call := src.call(node)
			call.Context = contexts[node]
			calls = append(calls, call)
			if inner := call.innerScript(); inner != "" {
				innerCalls, _ := Calls(inner) // the outer script is valid even if this one is not
				for _, innerCall := range innerCalls {
					innerCall.Context = innerCall.within(call.Context, inner)
					calls = append(calls, innerCall)
				}
			}
		case *syntax.DeclClause:
			calls = append(calls, src.declaration(node))
		}
		return true
	})
	return calls, nil
}

// innerScript returns the script that a call hands to a shell with -c, also behind a wrapper such as env, or "".
func (c Call) innerScript() string {
	shell := slices.IndexFunc(c.Words, isShell)
	if shell < 0 {
		return ""
	}
	takesScript := false
	arguments := c.Words[shell+1:]
	for i := 0; i < len(arguments); i++ {
		switch argument := arguments[i]; {
		case strings.HasPrefix(argument, "--"):
		case strings.HasPrefix(argument, "-"):
			takesScript = takesScript || strings.Contains(argument, "c")
			if strings.HasSuffix(argument, "o") { // its value comes next, as in -o pipefail
				i++
			}
		case takesScript:
			return argument
		default:
			return ""
		}
	}
	return ""
}

func isShell(word string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, path.Base(word))
}

// A source is the text of a parsed script.
type source string

func (s source) call(node *syntax.CallExpr) Call {
	var call Call
	for _, assign := range node.Assigns {
		call.Assignments = append(call.Assignments, s.assignment(assign))
	}
	for _, word := range node.Args {
		call.Words = append(call.Words, s.unquoted(word.Parts, false))
	}
	return call
}

// declaration returns export, local and their like as ordinary calls. The parser keeps them apart.
func (s source) declaration(node *syntax.DeclClause) Call {
	call := Call{Words: []string{node.Variant.Value}}
	for _, argument := range node.Args {
		call.Words = append(call.Words, s.assignment(argument))
	}
	return call
}

func (s source) assignment(node *syntax.Assign) string {
	switch {
	case node.Value == nil || node.Append || node.Index != nil:
		return s.written(node)
	case node.Name == nil:
		return s.unquoted(node.Value.Parts, false)
	}
	return node.Name.Value + "=" + s.unquoted(node.Value.Parts, false)
}

func (s source) unquoted(parts []syntax.WordPart, inDoubleQuotes bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(unescaped(part.Value, inDoubleQuotes))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(s.unquoted(part.Parts, true))
		default:
			word.WriteString(s.written(part))
		}
	}
	return word.String()
}

func (s source) written(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s))
	start := min(int(node.Pos().Offset()), end)
	return string(s[start:end])
}

// unescaped removes the backslashes that quote the next character. Between double quotes only a few characters are quoted so.
func unescaped(literal string, inDoubleQuotes bool) string {
	var plain strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!inDoubleQuotes || strings.IndexByte("$`\"\\", literal[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(literal[i])
	}
	return plain.String()
}
