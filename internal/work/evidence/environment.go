package evidence

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
)

// redirect makes Python's editable installs lead to the copy.
//
//go:embed sitecustomize.py
var redirect []byte

// environment returns the variables of a command in the copy.
func (c *copier) environment() ([]string, error) {
	env := slices.DeleteFunc(slices.Clone(c.Runner.Env), func(variable string) bool {
		return strings.HasPrefix(variable, "CARGO_TARGET_DIR=") // the old code's build must not end up there
	})
	// uv and pip would point the shared environment at the copy.
	env = append(env, "PYTHONDONTWRITEBYTECODE=1", "UV_NO_SYNC=1", "PIP_DRY_RUN=1")
	if c.copy.InPlace {
		return env, nil
	}
	return c.leadToCopy(env)
}

// leadToCopy has every path into the checkout lead into a copy that lies elsewhere.
func (c *copier) leadToCopy(env []string) (translated []string, _ error) {
	python := c.copy.Aids
	pythonPath := ""
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		paths := filepath.SplitList(value)
		for i := range paths {
			paths[i] = c.translate(paths[i])
		}
		switch name {
		case "HOME":
			translated = append(translated, variable)
		case "PYTHONPATH":
			pythonPath = ":" + strings.Join(paths, ":")
		default:
			translated = append(translated, name+"="+strings.Join(paths, ":"))
		}
	}
	translated = append(translated, "PYTHONPATH="+python+pythonPath, "ULIKA_CHECKOUT="+c.Root, "ULIKA_COPY="+c.root())
	return translated, disk.Disk{}.Overwrite(filepath.Join(python, "sitecustomize.py"), redirect)
}
