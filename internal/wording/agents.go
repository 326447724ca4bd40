package wording

import (
	"strings"
	"time"

	"ulika/ledger"
	"ulika/templates"
)

// What the owner hears of the agents themselves, and of stopping them.
const (
	Agent       Template[AgentData]       = "agent"
	HalfWay     Template[HalfWayData]     = "half-way"
	AlertWaits  Template[AlertWaitsData]  = "alert-waits"
	AlertCutOff Template[AlertCutOffData] = "alert-cut-off"
	CutOffOver  Template[LoginData]       = "cut-off-over"

	StopInForce Template[StopData]      = "stop-in-force"
	StopTaken   Template[StopTakenData] = "stop-taken"
	StopLifted  Template[GoData]        = "stop-lifted"
	StopHolds   Word                    = "stop-holds"
	NotStopped  Template[ProjectsData]  = "not-stopped"
)

// Their data.
type (
	// Doing says what an agent is doing.
	Doing struct {
		Program, State, Cause templates.Text
		Since                 time.Time
		WaitsFor              string
	}
	AgentData struct {
		Doing
		Project, Name string
		Tasks         []Item
	}
	HalfWayData struct {
		Item
		Doing
		LastWords string
	}
	AlertWaitsData struct {
		Who, What string
		Count     int
		Since     time.Time
	}
	AlertCutOffData struct {
		Provider string
		Cause    templates.Text
		Resets   time.Time
		Who      string
	}
	StopData struct {
		Projects string // "" for all
		Since    time.Time
	}
	StopTakenData struct {
		Project                string
		Halted, NotYet, AtRest string // lists of agents
	}
	GoData struct {
		Project string
		Halted  string // the agents that need a new prompt
		Due     []Item // the asks whose default was held
	}
	ProjectsData struct{ Projects string }
)

// Stopped sums up the stops that are in force. There must be one.
func Stopped(stops []ledger.Stop) StopData {
	data := StopData{Since: stops[0].Since}
	if stops[0].Project == "" {
		return data
	}
	var projects []string
	for _, stop := range stops {
		projects = append(projects, stop.Project)
		if stop.Since.Before(data.Since) {
			data.Since = stop.Since
		}
	}
	data.Projects = strings.Join(projects, ", ")
	return data
}
