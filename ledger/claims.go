package ledger

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"ulika/internal/sys/advice"
)

// Limits are the caps on work. The zero Limits are MaxInWork and one build a day.
type Limits struct {
	InHand       int // tasks, for each agent
	BuildsPerDay int // for each project
}

func (l Limits) inHand() int       { return cmp.Or(l.InHand, MaxInWork) }
func (l Limits) buildsPerDay() int { return cmp.Or(l.BuildsPerDay, 1) }

// HeldByOther reports whether a task is in the hands of another agent than this one.
func (s *State) HeldByOther(task *Item, agent string, now time.Time) bool {
	return task.Holder != agent && s.InWork(task, now)
}

// MayTake is MayClaim for the one agent of a workspace that tells none apart.
func (s *State) MayTake(task *Item, now time.Time) error { return s.MayClaim(task, "", now) }

// MayClaim refuses an agent one task too many in hand or a second build, and a project one build too many on a day.
// Nobody may take a task that is put off.
func (s *State) MayClaim(task *Item, agent string, now time.Time) error {
	if task.PutOff(now) {
		return Refuse("the owner put %s off until %s, and their reply \"first %[1]s\" brings it back sooner; "+
			"take other work with %[3]s",
			task.Label, task.Later.In(now.Location()).Format("Mon 02.01 15:04"), advice.Run("next"))
	}
	var working []string
	for _, other := range s.items {
		if other == task || other.Holder != agent || !s.InWork(other, now) {
			continue
		}
		working = append(working, other.Label)
		if task.Build && other.Build {
			return Refuse("one build at a time, and %s is in work; close it with %s, or take a move",
				other.Label, advice.Run("done", advice.ID(other.Label)))
		}
	}
	if len(working) >= s.limits.inHand() {
		return Refuse("%s in work (%s); close one with %s first",
			tasksAre(len(working)), strings.Join(working, ", "), advice.Run("done"))
	}
	started := filter(s.buildsOn(now), func(m sample) bool { return m.Project == task.Project() && m.Key != task.Origin().hash })
	most := s.limits.buildsPerDay()
	switch {
	case !task.Build || len(started) < most:
		return nil
	case most == 1:
		return Refuse("one build a day, and today's was started; take a move now, and %s tomorrow", task.Label)
	default:
		return Refuse("%d builds a day, and today's were started; take a move now, and %s tomorrow", most, task.Label)
	}
}

func tasksAre(count int) string {
	switch count {
	case 1:
		return "one task is"
	case 2:
		return "two tasks are"
	case 3:
		return "three tasks are"
	}
	return fmt.Sprint(count, " tasks are")
}
