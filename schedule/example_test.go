package schedule_test

import (
	"fmt"
	"log"
	"time"

	"ulika/schedule"
)

func Example() {
	slot, err := schedule.ParseSlot("30 8 * * *", time.UTC)
	if err != nil {
		log.Fatal(err)
	}
	var job schedule.Job // a real program stores it between runs
	start := time.Date(2026, 8, 4, 9, 0, 0, 0, time.UTC)
	for _, now := range []time.Time{start, start.Add(time.Hour), start.AddDate(0, 0, 3)} {
		occurrence, due := slot.Due(job.Slot, now)
		fmt.Println(occurrence.Format(time.DateTime), due)
		if due {
			job.Slot = occurrence
			job = job.Ended(now, nil)
		}
	}
	// Output:
	// 2026-08-04 08:30:00 true
	// 2026-08-04 08:30:00 false
	// 2026-08-07 08:30:00 true
}

func ExampleParseTime() {
	tuesday := time.Date(2026, 8, 4, 10, 0, 0, 0, time.UTC)
	fmt.Println(schedule.ParseTime("fri 6pm", tuesday))
	// Output: 2026-08-07 18:00:00 +0000 UTC <nil>
}
