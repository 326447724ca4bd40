package proof

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// Files is the folder of proof files.
type Files struct {
	Dir string
	// Copies, if set, is a folder out of git's reach. A file there stands in for one that git took from Dir.
	Copies string
	// BeforeWrite, if set, is called before every write and can refuse it.
	BeforeWrite func(path string) error
}

// path looks a proof file up by its base name in the folder and its Copies, and nowhere else.
func (f Files) path(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	path := filepath.Join(f.Dir, name)
	if copied := filepath.Join(f.Copies, name); f.Copies != "" && !disk.Exists(path) && disk.Exists(copied) {
		return copied
	}
	return path
}

// Has reports whether the proof file that an event names is there.
func (f Files) Has(name string) bool {
	info, err := os.Lstat(f.path(name))
	return err == nil && info.Mode().IsRegular()
}

// Read returns the text of a proof file, or "" if there is none.
func (f Files) Read(name string) string {
	if !f.Has(name) {
		return ""
	}
	data, _ := disk.Text(f.path(name)) // what cannot be read is no evidence
	return string(data)
}

// Record writes the proof file of some findings. The Verdict holds even if that fails.
func (c Checker) Record(it *ledger.Item, findings []Finding, now time.Time) (Verdict, error) {
	f := c.Files
	worst := findings[0]
	for _, finding := range findings {
		if Worse(finding.Outcome, worst.Outcome) {
			worst = finding
		}
	}
	verdict := Verdict{Finding: worst, All: findings}
	var body strings.Builder
	fmt.Fprintf(&body, "%s: %s\ntime: %s\nresult: %s\n", it.Label, text.Short(c.Runner.Secrets.Blank(it.Title), 200),
		now.Format(time.RFC3339), verdict.Outcome)
	for _, finding := range findings {
		body.WriteString("\n" + c.section(finding))
	}
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprint("-", n) {
		name := it.ID + now.Format("-20060102-150405") + suffix + ".txt"
		created, err := disk.Disk{BeforeWrite: f.BeforeWrite}.Create(f.path(name), []byte(body.String()), disk.Public)
		if err != nil {
			return verdict, fmt.Errorf("cannot write the proof file: %w", err)
		} else if created {
			if f.Copies != "" {
				_ = f.duplicate(f.path(name), filepath.Join(f.Copies, name), 0o700) // the next commit tries again
			}
			verdict.File = "tasks/proof/" + name
			return verdict, nil
		}
	}
}

// section writes one run.
func (c Checker) section(finding Finding) string {
	blank := c.Runner.Secrets.Blank
	command := text.Short(c.Runner.Secrets.BlankCommand(finding.Proof.Text), 4000)
	var out strings.Builder
	fmt.Fprintf(&out, "$ %s\n%s: %s\n", command, finding.Outcome, text.OneLine(blank(finding.Reason)))
	if finding.Outcome != OK && finding.Advice != "" {
		fmt.Fprintf(&out, "# %s\n", finding.Advice)
	}
	for _, line := range excerpt(finding, blank) {
		fmt.Fprintf(&out, "| %s\n", line) // the bar keeps output from passing for a verdict
	}
	return out.String()
}

// Annotate adds to a proof file a remark, and the runs that it is about.
func (c Checker) Annotate(file, remark string, findings ...Finding) error {
	added := "\n# " + text.OneLine(c.Runner.Secrets.Blank(remark)) + "\n"
	for _, finding := range findings {
		added += c.section(finding)
	}
	return disk.Disk{BeforeWrite: c.Files.BeforeWrite}.Append(c.Files.path(file), []byte(added), disk.Public)
}
