package throttle_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"ulika/throttle"
)

func Example() {
	dir, err := os.MkdirTemp("", "throttle")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	// The lock is held across the send, so that racing processes send one message.
	file := throttle.Open(filepath.Join(dir, "alert-state.json"), time.Second)
	defer file.Close()
	now := time.Date(2026, 8, 4, 10, 0, 0, 0, time.UTC)
	for _, what := range []string{"The disk is 91% full", "The disk is 92% full", "The disk is gone"} {
		essence := throttle.Essence(what)
		verdict := throttle.Decide(file.Get("disk"), essence, throttle.Daily, now)
		fmt.Println(verdict.Send, verdict.Reason)
		if !verdict.Send {
			continue
		}
		// Send the message here, and record it only once it is delivered.
		if err := file.Set("disk", throttle.Record{Essence: essence, LastSentAt: now.UnixMilli()}); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// true never sent
	// false already sent; may repeat from 2026-08-05 10:00
	// true the essence changed
}
