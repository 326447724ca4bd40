package mcp

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The verbs word their advice once, for the command line. This file turns its commands
// into tools and its flags into arguments.

const (
	quoted = `"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`
	// value is an id, a placeholder such as TEXT or msg:<chat>/<id>, or a quoted text: what no word of a sentence looks like.
	value = `(?:` + quoted + `|\[?[A-Z]+(?:[-/][\w|-]+)?\b\]?|(?:[a-z]+:)?[-\d<A-Z]*[<\d][\w<>/@#-]*|[a-z]+:[A-Z/]+)`
	flag  = `--[a-z]+(?:-[a-z]+)*`
	tail  = `(?: ` + flag + `(?: [a-z]+\b)?| ` + value + `)*`
)

// spellings finds, in this order: a quoted text, a command in backticks, a command
// that a sentence leads up to, flags in backticks, and flags.
var spellings = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"` +
		"|(?P<run>\\b[Rr]un )?`ulika (?P<command>[^`\n]+)`" +
		`|(?P<lead>[:;] |\()ulika (?P<command>[a-z-]+` + tail + `)(?P<prose> [a-z])?` +
		"|`(?P<flags>" + flag + tail + ")`" +
		`|(?P<lead>^|[\s(])(?P<flags>` + flag + `(?: ` + flag + `| ` + value + `)*(?: [a-z]+\b)?)`)
})

var (
	opening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(--|ulika )[a-z]`) })
	oneWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(quoted + `|\S+`) })
	isValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + value + `$`) })
)

// A toolbox is every tool's signature.
type toolbox []signature

func (t toolbox) find(name string) (signature, bool) {
	if i := slices.IndexFunc(t, func(s signature) bool { return s.name == name }); i >= 0 {
		return t[i], true
	}
	return signature{}, false
}

// spellsCommandLine reports whether a text may hold a command or a flag.
func spellsCommandLine(s string) bool {
	return opening().MatchString(s)
}

// reword returns what a tool said with tools for commands and arguments for flags. It
// leaves alone what is in double quotes, and each of theirs: the texts that ulika did not write.
func (t toolbox) reword(said string, called signature, theirs []string) string {
	var out strings.Builder
	pattern, rest := spellings(), 0
	masked := mask(said, theirs)
	for _, at := range pattern.FindAllStringSubmatchIndex(masked, -1) {
		parts := map[string]string{}
		for i, name := range pattern.SubexpNames() {
			if at[2*i] >= 0 {
				parts[name] = said[at[2*i]:at[2*i+1]]
			}
		}
		reworded, ok := "", false
		if parts["command"] != "" && parts["prose"] == "" { // "; ulika runs its command" is a sentence
			reworded, ok = t.call(parts["command"])
			reworded = map[string]string{"run ": "call ", "Run ": "Call "}[parts["run"]] + reworded
		} else if parts["flags"] != "" {
			reworded, ok = t.arguments(parts["flags"], called)
		}
		if ok {
			out.WriteString(said[rest:at[0]] + parts["lead"] + reworded)
			rest = at[1]
		}
	}
	return out.String() + said[rest:]
}

// call words a command as a call. It fails if no tool does all that the command asks.
func (t toolbox) call(command string) (string, bool) {
	for _, alias := range [][2]string{{"runs resume", "task_resume"}, {"runs", "task_status"}} {
		if rest, ok := strings.CutPrefix(command+" ", alias[0]+" "); ok {
			command = alias[1] + " " + rest
		}
	}
	name, rest, _ := strings.Cut(command, " ")
	tool, ok := t.find(strings.ReplaceAll(name, "-", "_"))
	if !ok {
		return "", false
	}
	var arguments []string
	positional := tool.positional
	for words := oneWord().FindAllString(rest, -1); len(words) > 0; words = words[1:] {
		flag, isFlag := strings.CutPrefix(words[0], "--")
		argument := tool.flags[flag]
		switch {
		case isFlag && argument == "", !isFlag && len(positional) == 0:
			return "", false
		case !isFlag:
			arguments, positional = append(arguments, pair(positional[0], words[0])), positional[1:]
		case tool.isSwitch(argument):
			arguments = append(arguments, argument+"=true")
		case len(words) > 1:
			arguments, words = append(arguments, pair(argument, words[1])), words[1:]
		default:
			arguments = append(arguments, "`"+argument+"`")
		}
	}
	if len(arguments) == 0 {
		return "the tool " + tool.name, true
	}
	return "the tool " + tool.name + " (" + strings.Join(arguments, ", ") + ")", true
}

// arguments words flags that stand in a sentence. They are the called tool's, or else another's.
func (t toolbox) arguments(flags string, called signature) (string, bool) {
	var arguments []string
	tools, sentence := append(toolbox{called}, t...), ""
	for words := oneWord().FindAllString(flags, -1); len(words) > 0; words = words[1:] {
		flag, isFlag := strings.CutPrefix(words[0], "--")
		if !isFlag {
			sentence += " " + words[0]
			continue
		}
		i := slices.IndexFunc(tools, func(s signature) bool { return s.flags[flag] != "" })
		if i < 0 {
			return "", false
		}
		switch tool, argument := tools[i], tools[i].flags[flag]; {
		case tool.isSwitch(argument):
			arguments = append(arguments, argument+"=true")
		case len(words) > 1 && (isValue().MatchString(words[1]) || tool.offers(argument, words[1])):
			arguments, words = append(arguments, pair(argument, words[1])), words[1:]
		default:
			arguments = append(arguments, "`"+argument+"`")
		}
	}
	return strings.Join(arguments, " with ") + sentence, true
}

func (s signature) isSwitch(argument string) bool {
	return s.schema.Properties[argument].Type == "boolean"
}

// offers reports whether an argument's description lists a word among its values, as "a|b" does.
func (s signature) offers(argument, word string) bool {
	return slices.Contains(strings.FieldsFunc(s.schema.Properties[argument].Description, func(r rune) bool { return r == '|' || r == ',' }), word)
}

func pair(argument, value string) string {
	return argument + `="` + strings.Trim(value, `"'[]`) + `"`
}
