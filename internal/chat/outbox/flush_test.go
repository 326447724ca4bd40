package outbox

import (
	"fmt"
	"strings"
	"testing"

	"ulika/templates"
)

func TestAStormTellsAsMuchAsFits(t *testing.T) {
	write := templates.Load("en", "").At(noon())
	for _, c := range []struct {
		alerts, length, told int
		inFull               bool
	}{
		{4, 20, 4, true}, {4, 1200, 4, false}, {30, 1200, 30, false}, {50, 1200, 35, false},
	} {
		var records []Record
		for i := range c.alerts {
			what := fmt.Sprintf("No. %d: %s", i, strings.Repeat("x", c.length))
			records = append(records, Record{Alert: Alert{What: what, Risk: "lost orders", Fix: "restart"}, State: Waiting})
		}
		message, told := storm(write, records, noon())
		got := message.Plain()
		rest := strings.HasSuffix(got, fmt.Sprintf("➕ %d more follow in the next message.", c.alerts-c.told))
		if told != c.told || strings.Count(got, "No. ") != told || !strings.Contains(got, fmt.Sprintf("No. %d:", told-1)) ||
			!strings.HasPrefix(got, fmt.Sprintf("🚨 %d at once\n", c.alerts)) || rest != (told < c.alerts) ||
			strings.Contains(got, "lost orders") != c.inFull || message.Width() > templates.MessageWidth {
			t.Errorf("%+v: it told %d in:\n%s", c, told, got)
		}
	}
}

func TestAStormWordsEachAlertByItsState(t *testing.T) {
	message, told := storm(templates.Load("en", "").At(noon()), []Record{
		{Alert: Alert{What: "The disk is full"}, State: Ending},
		{Alert: Alert{What: "The shop is down", Over: "The shop is up"}, State: Ending},
		{Alert: Alert{What: "The line drops", Risk: "r", Fix: "f"}, State: Ending, Spoke: spoke(6, "-1m")},
	}, noon())
	got := message.Plain()
	if told != 3 || !strings.HasPrefix(got, "🚨 3 at once\n✅ Over: The disk is full\n✅ The shop is up\n") || !strings.Contains(got, "unstable: The line drops") {
		t.Errorf("it told %d in:\n%s", told, got)
	}
}
