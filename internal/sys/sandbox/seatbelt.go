package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase is the profile before the rules. macOS has no loopback to give to one program, so this is the machine's.
// Most system services are out of reach, since some start programs outside the sandbox or hand out the keychain.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix* pseudo-tty file-read* system-socket)
(allow signal process-info* (target same-sandbox))
(allow file-write* file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbelt returns the arguments of sandbox-exec for some ordered rules. A later line of a profile overrides
// an earlier one. Paths go in as parameters, so that none can be read as part of the profile.
func seatbelt(open bool, rules []Rule) (args []string) {
	var profile strings.Builder
	if open {
		profile.WriteString("(version 1)\n(allow default)\n")
	} else {
		profile.WriteString(seatbeltBase)
	}
	for i, rule := range rules {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, rule.Path))
		where := fmt.Sprintf(`(subpath (param "P%d"))`, i)
		switch rule.Access {
		case Write:
			fmt.Fprintf(&profile, "(allow file-read* file-write* %s)\n", where)
		case Read:
			fmt.Fprintf(&profile, "(allow file-read* %s)\n(deny file-write* %[1]s)\n", where)
		case Hide:
			fmt.Fprintf(&profile, "(deny file-read* file-write* %s)\n", where)
		}
	}
	return append(args, "-p", profile.String())
}
