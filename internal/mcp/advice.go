package mcp

import (
	"strconv"
	"strings"

	"ulika/internal/sys/advice"
)

// A toolbox is the tools on offer, by the verb that each stands for. As an advice.Style, it words advice as tool calls.
type toolbox map[string]signature

func (t toolbox) named(name string) (signature, bool) {
	for _, tool := range t {
		if tool.name == name {
			return tool, true
		}
	}
	return signature{}, false
}

// Call words a call of a tool. What no tool on offer can do is left to the command line.
func (t toolbox) Call(call advice.Call) string {
	tool, offered := t[call.Verb]
	if !offered {
		return call.String()
	}
	var arguments []string
	for _, arg := range call.Args {
		if tool.schema.Properties[arg.Name] == nil {
			return call.String()
		}
		arguments = append(arguments, t.Arg(arg))
	}
	if len(arguments) == 0 {
		return "the tool " + tool.name
	}
	return "the tool " + tool.name + " (" + strings.Join(arguments, ", ") + ")"
}

// Arg words an argument of a tool.
func (toolbox) Arg(arg advice.Arg) string {
	var values []string
	for _, value := range arg.Values {
		values = append(values, strconv.Quote(value))
	}
	switch {
	case arg.Switch:
		return arg.Name + "=true"
	case len(values) == 0:
		return "`" + arg.Name + "`"
	case len(values) == 1:
		return arg.Name + "=" + values[0]
	default:
		return arg.Name + "=[" + strings.Join(values, ", ") + "]"
	}
}
