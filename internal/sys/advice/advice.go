// Package advice lets a sentence say what to do next without knowing who reads it. The sentence
// holds a verb and its arguments as data. The command line words them as a command, and MCP as a tool call:
//
//	advice.Say("%s had stalled; %s puts it back in work.", id, advice.Run("take", advice.ID(id)))
//
// Nothing else in a sentence is reworded, so a user's own text stays as it is.
package advice

import (
	"fmt"
	"slices"
	"strings"
)

// A Style is how one kind of reader is told of a verb or an argument.
type Style interface {
	Call(Call) string
	Arg(Arg) string
}

// Wordable is anything that may hold advice: a Call, an Arg, a Text, an Error, or a verb's result.
type Wordable interface {
	Word(Style) string
}

// Word words a result or an error. One that holds no advice is printed as usual.
func Word(value any, style Style) string {
	if wordable, ok := value.(Wordable); ok {
		return wordable.Word(style)
	}
	return fmt.Sprint(value)
}

// A Call is a verb with its arguments.
type Call struct {
	Verb string // as on the command line: "done", "runs resume"
	Args []Arg
}

// Run returns a Call.
func Run(verb string, args ...Arg) Call { return Call{Verb: verb, Args: args} }

// Word implements Wordable.
func (c Call) Word(style Style) string { return style.Call(c) }

func (c Call) String() string { return c.Word(CommandLine{}) }

// An Arg is an argument of a verb. A value in capitals, such as TEXT, is for the reader to fill in.
type Arg struct {
	Name    string // as in JSON: "cost_cmd"
	Values  []string
	Switch  bool // it is turned on, and takes no value
	Operand bool // the command line takes it with no flag
}

// Flag returns an argument with its values. With none, it only names the argument.
func Flag(name string, values ...string) Arg { return Arg{Name: name, Values: values} }

// Switch returns an argument that is turned on.
func Switch(name string) Arg { return Arg{Name: name, Switch: true} }

// Operand returns an argument that the command line takes with no flag.
func Operand(name, value string) Arg { return Arg{Name: name, Values: []string{value}, Operand: true} }

// ID returns the operand that names an item.
func ID(id string) Arg { return Operand("id", id) }

// Word implements Wordable.
func (a Arg) Word(style Style) string { return style.Arg(a) }

func (a Arg) String() string { return a.Word(CommandLine{}) }

// A Text is a format whose arguments may hold advice. The zero Text is empty.
type Text struct {
	format string
	args   []any
}

// Say is fmt.Sprintf, put off until the reader is known.
func Say(format string, args ...any) Text {
	if false {
		_ = fmt.Sprintf(format, args...) // so that go vet checks each caller's format
	}
	return Text{format: format, args: args}
}

// Plain returns a Text with no advice in it.
func Plain(s string) Text { return Say("%s", s) }

// Join puts a separator between parts.
func Join[Part Wordable](parts []Part, separator string) Text {
	var args []any
	for i, part := range parts {
		if i > 0 {
			args = append(args, separator)
		}
		args = append(args, part)
	}
	return Text{format: strings.Repeat("%s", len(args)), args: args}
}

// Empty reports whether the text says nothing.
func (t Text) Empty() bool { return t.String() == "" }

// Word implements Wordable.
func (t Text) Word(style Style) string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		if wordable, ok := arg.(Wordable); ok {
			args[i] = wordable.Word(style)
		}
	}
	return fmt.Sprintf(t.format, args...)
}

func (t Text) String() string { return t.Word(CommandLine{}) }

// An Error is an error whose message holds advice. Wrapped by fmt.Errorf, it keeps only the command line's words.
type Error struct {
	Text Text
	Kind error // what errors.Is and errors.As find
}

// Word implements Wordable.
func (e Error) Word(style Style) string { return e.Text.Word(style) }

func (e Error) Error() string { return e.Text.String() }

func (e Error) Unwrap() error { return e.Kind }
