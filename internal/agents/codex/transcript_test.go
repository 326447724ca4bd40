package codex

import (
	"fmt"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
)

func TestALimitEndsWhenItsLastSpentWindowDoes(t *testing.T) {
	const failed = `{"timestamp": "2026-08-04T10:00:00Z", "type": "event_msg", "payload": {"type": "task_complete",
		"error": {"codex_error_info": "usage_limit_exceeded", "message": "You've hit your usage limit."}}}`
	hours := time.Date(2026, 8, 4, 13, 0, 0, 0, time.UTC)
	week := hours.AddDate(0, 0, 3)
	for used, want := range map[[2]int]time.Time{{100, 40}: hours, {100, 100}: week, {20, 100}: week, {20, 40}: {}} {
		limits := fmt.Sprintf(`{"type": "event_msg", "payload": {"type": "token_count", "rate_limits": {
			"primary": {"used_percent": %d, "resets_at": %d}, "secondary": {"used_percent": %d, "resets_at": %d}}}}`,
			used[0], hours.Unix(), used[1], week.Unix())
		var ending facts.Ending
		Program{}.NoteLine(gjson.Parse(limits), &ending)
		Program{}.NoteLine(gjson.Parse(failed), &ending)
		if ending.Failure.Cause != facts.Limit || !ending.Failure.Resets.Equal(want) {
			t.Errorf("with %v%% used: %+v, want a reset at %v", used, ending.Failure, want)
		}
	}
}
