package testrunner

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	mostFolders   = 2000 // searched for modules
	deepestModule = 4
	mostBytes     = 64 << 20 // of all reports together
	// A file's time comes from a coarser clock than the caller's, and can lag it.
	clockLag = 20 * time.Millisecond
)

// ReadFiles reads the JUnit XML that was written under dir since a time: Maven's
// and Gradle's reports, and those of the named files that end in .xml.
func ReadFiles(dir string, since time.Time, named []string) (Report, bool) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Report{}, false
	}
	defer root.Close()
	files := buildReports(root.FS())
	for _, name := range named {
		if inside, err := filepath.Rel(dir, name); err == nil && filepath.IsAbs(name) {
			name = inside
		}
		if strings.HasSuffix(name, ".xml") {
			files = append(files, path.Clean(name))
		}
	}
	slices.Sort(files)
	var t tally
	left := int64(mostBytes)
	for _, name := range slices.Compact(files) {
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() || info.ModTime().Before(since.Add(-clockLag)) {
			continue
		}
		// A report that cannot be read may hold a failure, so the others alone would mislead.
		if info.Size() > left || !readReport(root, name, info.Size(), &t) {
			return Report{}, false
		}
		left -= info.Size()
	}
	return t.report()
}

func readReport(root *os.Root, name string, size int64, t *tally) bool {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, size))
	return err == nil && readPrintedJUnit(string(data), t)
}

// buildReports lists the reports of a project and its modules, nearest folders first.
func buildReports(tree fs.FS) []string {
	var files []string
	folders := []string{"."}
	for i := 0; i < len(folders); i++ {
		for _, name := range subfolders(tree, folders[i]) {
			folder := path.Join(folders[i], name)
			switch name {
			case "target":
				files = append(files, reportsIn(tree, path.Join(folder, "surefire-reports"))...)
				files = append(files, reportsIn(tree, path.Join(folder, "failsafe-reports"))...)
			case "build":
				for _, task := range subfolders(tree, path.Join(folder, "test-results")) {
					files = append(files, reportsIn(tree, path.Join(folder, "test-results", task))...)
				}
			case "node_modules", "vendor", "src", "venv":
			default:
				if name[0] != '.' && len(folders) < mostFolders && strings.Count(folder, "/") < deepestModule {
					folders = append(folders, folder)
				}
			}
		}
	}
	return files
}

func subfolders(tree fs.FS, folder string) []string {
	var names []string
	for _, entry := range entries(tree, folder) {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func reportsIn(tree fs.FS, folder string) []string {
	var files []string
	for _, entry := range entries(tree, folder) {
		if strings.HasPrefix(entry.Name(), "TEST-") && strings.HasSuffix(entry.Name(), ".xml") {
			files = append(files, path.Join(folder, entry.Name()))
		}
	}
	return files
}

// entries opens nothing but a folder, since opening a pipe would wait for ever.
func entries(tree fs.FS, folder string) []fs.DirEntry {
	if info, err := fs.Stat(tree, folder); err != nil || !info.IsDir() {
		return nil
	}
	found, _ := fs.ReadDir(tree, folder) // a folder that cannot be read has no reports to give
	return found
}
