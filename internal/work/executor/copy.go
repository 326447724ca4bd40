package executor

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"ulika/internal/sys/sandbox"
)

// A Layout is how a copy of a checkout must be made for one command.
type Layout struct {
	// InPlace means that the command finds the copy at the checkout's own path, so that absolute paths lead into it.
	InPlace bool
	// Guarded means that the command cannot write to the user's files, so that the copy may lead to them.
	Guarded bool
}

// Layout returns how to make a copy for a command. A trusted one may hand its path to
// a service such as Docker, which would find the checkout there and not the copy.
func (e Executor) Layout(ctx context.Context, command string) Layout {
	rights, _ := e.Rights(ctx, command)
	return Layout{InPlace: rights == Sandboxed && e.Sandbox.Mounts(), Guarded: e.Sandbox.Check(ctx) == nil}
}

// A Copy is a temporary copy of a checkout, in which a command can change nothing of the user's.
type Copy struct {
	Layout
	Dir    string
	Aids   string   // a folder with what leads its commands into it, where it is not InPlace
	Builds string   // a folder of ulika's that the copy links to, and may write to
	Mounts []Mount  // for a copy InPlace
	Linked []string // the user's files and folders that it links to
}

// A Mount shows one of the user's files or folders in a copy, for reading only.
type Mount struct{ From, At string }

func (c *Copy) rules(root string) []sandbox.Rule {
	rules := []sandbox.Rule{
		{Path: c.Dir, Access: sandbox.Write},
		{Path: c.Builds, Access: sandbox.Write},
		{Path: c.Aids, Access: sandbox.Read},
	}
	if c.InPlace {
		rules[0] = sandbox.Rule{Path: root, Access: sandbox.Write, From: c.Dir}
	}
	for _, mount := range c.Mounts {
		rules = append(rules, sandbox.Rule{Path: mount.At, Access: sandbox.Read, From: mount.From})
	}
	return rules
}

// redirect makes a script that names the checkout by its whole path name a copy that lies elsewhere.
func (c *Copy) redirect(script, root string) string {
	if c == nil || c.InPlace {
		return script
	}
	whole := regexp.MustCompile(`(^|[\s"'=:])` + regexp.QuoteMeta(root) + `($|[\s"'/:;&|)])`)
	return whole.ReplaceAllString(script, "${1}"+strings.ReplaceAll(c.Dir, "$", "$$")+"${2}")
}

// DirOnDisk returns where ulika itself finds the folder in which a command starts.
func (e Executor) DirOnDisk() string {
	if e.Copy != nil && e.Copy.InPlace {
		return filepath.Join(e.Copy.Dir, strings.TrimPrefix(e.Dir, e.Root))
	}
	return e.Dir
}
