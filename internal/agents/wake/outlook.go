package wake

import (
	"context"
	"time"

	"ulika/schedule"
)

// An Outlook is what auto will do about new work in one place.
type Outlook struct {
	Hold  Hold      // why it will start no agent
	Later time.Time // when it will start one, if not at once
	// CanWake is set if auto starts none at once, and the owner's word would.
	CanWake bool
}

// Outlook makes the plans that the tick will make once a project or a plain folder has a new request.
func (s *Scene) Outlook(ctx context.Context, name string) (outlook Outlook) {
	request := s.placeNamed(name)
	request.Key, request.Reason = "new", Request
	then := *s
	then.Now = nextWorkingTime(s.Workspace.Quiet, s.Now)
	then.Work = []Work{request}
	for _, work := range s.Work { // an agent that starts for other work there reads the inbox too
		if work.place() == request.place() {
			then.Work = append(then.Work, work)
		}
	}
	outlook.Hold = Ends
	if !s.State.AutoUntil(then.Now).IsZero() {
		outlook.Hold = then.AutoPlans(ctx)[0].Hold
	}
	if outlook.Hold == "" && then.Now.After(s.Now) {
		outlook.Later = then.Now
	}
	if outlook.Hold != "" || !outlook.Later.IsZero() {
		outlook.CanWake = s.Plan(ctx, request, Order{Key: "any"}).Hold == ""
	}
	return outlook
}

// nextWorkingTime returns the first moment from now that is in neither quiet hours nor a day off.
func nextWorkingTime(quiet schedule.Quiet, now time.Time) time.Time {
	for {
		next := quiet.Awake(quiet.DaysOff.After(now, 0))
		if next.Equal(now) {
			return now
		}
		now = next
	}
}
