package templates_test

import (
	"fmt"
	"time"

	"ulika/templates"
)

func Example() {
	now := time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC)
	write := templates.Load("en", "").At(now)

	line := write.Line("live-alert", templates.Data{"What": "<shop> is down", "Since": now.Add(-time.Hour)})
	fmt.Println(line.Plain())
	fmt.Println(line.HTML())
	// Output:
	// 🔴 <shop> is down · since 11:00
	// 🔴 &lt;shop&gt; is down · since 11:00
}
