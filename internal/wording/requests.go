package wording

import "time"

// What becomes of the owner's requests.
const (
	Request    Template[RequestData]    = "request"
	AgentReply Template[AgentReplyData] = "agent-reply"
	AgentSaw   Word                     = "agent-saw"
)

// Their data.
type (
	RequestData struct {
		Text, Project string // of the oldest; the project only if all share it
		At            time.Time
		Count         int
		Others        []string // the next few
	}
	AgentReplyData struct {
		Project string
		Lines   []string
	}
)
