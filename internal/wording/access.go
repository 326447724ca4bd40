package wording

// Denied is the page for someone who is not let in.
const Denied Template[DeniedData] = "access"

// DeniedData says why.
type DeniedData struct {
	Reason string // no-secret, old-link, host, site or file
	Cause  string // for file, what the system said
}
