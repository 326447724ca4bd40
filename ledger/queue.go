package ledger

import (
	"cmp"
	"slices"
	"time"

	"ulika/schedule"
)

// forgottenAfter is how long an untouched task waits before it moves up.
const forgottenAfter = 10 * 24 * time.Hour

// A Reason says why an item has its place in the queue.
type Reason string

// The reasons, most pressing first.
const (
	PromiseBroken  Reason = "promise-broken"
	PromiseBurning Reason = "promise-burning"
	PutFirst       Reason = "put-first"
	Reopened       Reason = "reopened"
	RollsBack      Reason = "rolls-back"
	CarriesOut     Reason = "carries-out"
	Bleeding       Reason = "bleeding"
	Overdue        Reason = "overdue"
	DueToday       Reason = "due-today"
	Paid           Reason = "paid"
	TodaysBuild    Reason = "todays-build"
	SaidToday      Reason = "said-today"
	Forgotten      Reason = "forgotten"
	Oldest         Reason = "oldest"
)

// The ranks of the queue, from its head. Within one, the oldest item comes first.
const (
	rankPromise = iota
	rankFirst
	rankPressing
	rankToday
	rankForgotten
	rankRest
)

// An Entry is a place in the queue.
type Entry struct {
	*Item
	Reason Reason
	rank   int
}

// Queue returns the open tasks and promises in the order in which to work on
// them. Tasks that wait on an ask or are put off, and a scanner's guesses, are left out.
func (s *State) Queue(now time.Time) []Entry {
	today := s.midnight(now)
	tomorrow := schedule.Midnight(today.Add(36 * time.Hour))
	queue := make([]Entry, 0, len(s.items))
	for _, it := range s.items {
		if it.Open() && s.queued(it, now) {
			rank, reason := it.place(now, today, tomorrow)
			queue = append(queue, Entry{it, reason, rank})
		}
	}
	slices.SortStableFunc(queue, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.rank, b.rank), b.First.Compare(a.First)) })
	queue = ownerFirst(queue)
	if i := s.firstBuild(queue, now); i >= 0 && queue[i].rank > rankPressing && !s.BuildTaken(now) {
		build := Entry{queue[i].Item, TodaysBuild, rankPressing}
		after := slices.IndexFunc(queue, func(e Entry) bool { return e.rank > rankPressing })
		queue = slices.Delete(queue, i, i+1)
		queue = ownerFirst(slices.Insert(queue, after, build))
	}
	return queue
}

// Agenda returns all that is open: the Queue, and then, with no Reason, the asks
// and whatever else the Queue leaves out.
func (s *State) Agenda(now time.Time) []Entry {
	agenda := s.Queue(now)
	for _, it := range s.items {
		if it.Open() && it.Type != Suspect && !s.queued(it, now) {
			agenda = append(agenda, Entry{Item: it})
		}
	}
	return agenda
}

func (s *State) queued(it *Item, now time.Time) bool {
	if it.Type == Promise {
		return !it.Origin().Auto
	}
	return s.Status(it, now).Queued()
}

// Plan returns the day's work by the order of Queue: one build, which may be
// missing, and up to three moves.
func (s *State) Plan(now time.Time) (build *Entry, moves []Entry) {
	queue := s.Queue(now)
	if i := s.firstBuild(queue, now); i >= 0 {
		build = &queue[i]
	}
	moves = filter(queue, func(e Entry) bool { return e.Type == Task && !e.Build })
	return build, moves[:min(len(moves), MaxInWork)]
}

// firstBuild prefers the build in work, since no other can be taken beside it.
func (s *State) firstBuild(queue []Entry, now time.Time) int {
	isBuild := func(e Entry) bool { return e.Type == Task && e.Build }
	if i := slices.IndexFunc(queue, func(e Entry) bool { return isBuild(e) && s.InWork(e.Item, now) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(queue, isBuild)
}

func (it *Item) place(now, today, tomorrow time.Time) (rank int, reason Reason) {
	task := it.Type == Task
	dated := task && !it.Due.IsZero()
	switch {
	case !it.BrokenAt(now).IsZero():
		return rankPromise, PromiseBroken
	case it.Burning(now):
		return rankPromise, PromiseBurning
	case !it.First.IsZero():
		return rankFirst, PutFirst
	case it.Reopened != nil:
		return rankPressing, Reopened
	case it.Origin().RollsBack():
		return rankPressing, RollsBack
	case it.Origin().Ask != "":
		return rankPressing, CarriesOut
	case task && it.Origin().Bleed != "":
		return rankPressing, Bleeding
	case dated && !now.Before(it.Due):
		return rankPressing, Overdue
	case dated && it.Due.Before(tomorrow):
		return rankPressing, DueToday
	case task && it.Origin().Paid:
		return rankPressing, Paid
	case task && it.Src == SrcOwner && !it.Origin().TS.Before(today) && it.Origin().TS.Before(tomorrow):
		return rankToday, SaidToday
	case it.Waited(now) > forgottenAfter:
		return rankForgotten, Forgotten
	}
	return rankRest, Oldest
}

// ownerFirst moves tasks that the agent found itself, unless they have a measured loss
// or were put first, behind the owner's last task.
func ownerFirst(queue []Entry) []Entry {
	end := len(queue)
	for end > 0 && (queue[end-1].Type != Task || queue[end-1].Src != SrcOwner) {
		end--
	}
	yields := func(e Entry) bool {
		return e.Type == Task && e.Src == SrcSelf && e.Origin().Bleed == "" && e.Reason != PutFirst
	}
	moved := filter(queue[:end], yields)
	staying := slices.DeleteFunc(queue[:end], yields)
	copy(queue[len(staying):], moved)
	return queue
}
