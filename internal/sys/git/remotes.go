package git

import (
	"context"
	"strings"
)

// RemoteURLs returns the addresses of all remotes, as they are written in the settings.
func (r Repo) RemoteURLs(ctx context.Context) (urls []string) {
	lines, _ := r.git(ctx, "config", "--get-regexp", `^remote\..*\.(push)?url$`) // it fails if there is none
	for line := range strings.Lines(lines) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		urls = append(urls, url)
	}
	return urls
}
