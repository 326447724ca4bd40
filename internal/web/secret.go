package web

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"ulika/internal/app"
	"ulika/internal/sys/disk"
)

// minSecret is the length under which a secret could be guessed.
const minSecret = 20

// A Secret is what lets the owner in. It lives in a file, so that a bookmark
// outlasts a restart, and it is read for each use, so that deleting the file ends the old link.
type Secret struct {
	workspace, path string
	disk            disk.Disk
	mu              sync.Mutex // parallel requests make one secret
}

// SecretOf returns a workspace's secret.
func SecretOf(a *app.App) *Secret {
	return &Secret{workspace: a.Dir, path: a.Data("page-secret"), disk: a.Disk}
}

// Current returns the secret, and makes a new one if the file is missing or too short.
func (s *Secret) Current() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stored, err := disk.Text(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot read the page's secret: %w", err)
	}
	if secret := strings.TrimSpace(string(stored)); len(secret) >= minSecret {
		return secret, nil
	}
	if _, err := os.Stat(s.workspace); err != nil { // a write would bring its folder back
		return "", fmt.Errorf("the workspace is gone: %w", err)
	}
	secret := rand.Text()
	if err := s.disk.Write(s.path, []byte(secret+"\n"), disk.Private); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", s.path, rootCause(err))
	}
	return secret, nil
}

// rootCause returns what the system said, such as "permission denied", without the paths around it.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
