// Package host tells this computer from others, although its host name may change.
package host

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"ulika/internal/sys/command"
)

// A Machine is one computer. Its ID is "" where the system has none, as in many containers.
type Machine struct{ Name, ID string }

// This returns the machine that ulika runs on.
func This(ctx context.Context) Machine {
	name, _ := os.Hostname() // the ID may do without it
	return Machine{name, digest(systemID(ctx))}
}

// Parse reads what String wrote, or a bare host name.
func Parse(written string) Machine {
	name, id, _ := strings.Cut(written, " (")
	return Machine{name, strings.TrimSuffix(id, ")")}
}

func (m Machine) String() string {
	if m.ID == "" {
		return m.Name
	}
	return m.Name + " (" + m.ID + ")"
}

// Is compares two machines by their IDs, or by their names if one has no ID.
func (m Machine) Is(other Machine) bool {
	if m.ID != "" && other.ID != "" {
		return m.ID == other.ID
	}
	return strings.EqualFold(m.Name, other.Name)
}

func systemID(ctx context.Context) string {
	if runtime.GOOS == "darwin" {
		runner := command.Runner{Timeout: 10 * time.Second, Quick: true}
		return platformUUID(runner.Exec(ctx, nil, "/usr/sbin/ioreg", "-rd1", "-c", "IOPlatformExpertDevice").Stdout)
	}
	for _, path := range []string{"/etc/machine-id", "/var/lib/dbus/machine-id"} {
		data, _ := os.ReadFile(path)                              // either may be missing
		if id := strings.TrimSpace(string(data)); len(id) == 32 { // an image has none, or the word "uninitialized"
			return id
		}
	}
	return ""
}

// platformUUID finds a Mac's hardware ID in what ioreg prints.
func platformUUID(listing string) string {
	if found := regexp.MustCompile(`"IOPlatformUUID" = "([^"]+)"`).FindStringSubmatch(listing); found != nil {
		return found[1]
	}
	return ""
}

// digest hides the system's ID, which is confidential, since ulika's is committed and pushed.
func digest(id string) string {
	if id == "" {
		return ""
	}
	sum := sha256.Sum256([]byte("ulika " + id))
	return fmt.Sprintf("%x", sum[:6])
}
