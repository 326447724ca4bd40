package advice

import (
	"cmp"
	"slices"
	"strings"

	"ulika/internal/sys/text"
)

// CommandLine is the Style of a shell: each command can be pasted into one.
type CommandLine struct {
	Program string // the path of ulika, for a shell that may not have it on its PATH
}

// Call returns a command in backticks.
func (style CommandLine) Call(call Call) string {
	// An operand such as a group's message, -100123/9, would be read as a flag. Operands then go last, after "--".
	operandsLast := slices.ContainsFunc(call.Args, func(arg Arg) bool {
		return arg.Operand && strings.HasPrefix(arg.Values[0], "-")
	})
	words := []string{text.Shell(cmp.Or(style.Program, "ulika")), call.Verb}
	var last []string
	for _, arg := range call.Args {
		if arg.Operand && operandsLast {
			last = append(last, style.Arg(arg))
		} else {
			words = append(words, style.Arg(arg))
		}
	}
	if operandsLast {
		words = slices.Concat(words, []string{"--"}, last)
	}
	return "`" + strings.Join(words, " ") + "`"
}

// Arg returns an operand, or a flag once for each of its values.
func (CommandLine) Arg(arg Arg) string {
	if arg.Operand {
		return text.Shell(arg.Values[0])
	}
	flag := "--" + strings.ReplaceAll(arg.Name, "_", "-")
	if len(arg.Values) == 0 {
		return flag
	}
	var words []string
	for _, value := range arg.Values {
		words = append(words, flag, text.Shell(value))
	}
	return strings.Join(words, " ")
}
