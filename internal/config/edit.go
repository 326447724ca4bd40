package config

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"ulika/internal/disk"
)

// Set writes one key of ulika.toml, at the top or in a section, and leaves every
// other line as it is. value is TOML. It writes nothing that would not load.
func (w *Workspace) Set(section, key, value string) error {
	source, err := disk.Text(w.Path(FileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	newline := "\n"
	if strings.Contains(string(source), "\r\n") {
		newline = "\r\n"
	}
	lines := strings.Split(strings.TrimRight(string(source), "\r\n"), newline)
	doc, setting := &document{source: source}, key+" = "+value
	at, header := doc.line(strings.TrimPrefix(section+"."+key, ".")), doc.line(section)
	switch {
	case at != header:
		lines[at-1] = setting
	case section == "":
		afterComments := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "#") })
		lines = slices.Insert(lines, max(0, afterComments), setting)
	case header > 0:
		lines = slices.Insert(lines, header, setting)
	default:
		lines = append(lines, "", "["+section+"]", setting)
	}
	edited := []byte(strings.Join(lines, newline) + newline)
	if _, err := Parse(edited, w.Env); err != nil {
		return errors.Join(err, errors.New("so ulika.toml was left as it is; add this yourself: "+setting))
	}
	return w.Disk.Write(w.Path(FileName), edited, disk.Public)
}
