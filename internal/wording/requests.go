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
		Text, Project string
		At            time.Time
	}
	AgentReplyData struct {
		Project string
		Lines   []string
	}
)
