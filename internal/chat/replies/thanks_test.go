package replies

import "testing"

func TestWhatIsOnlyThanks(t *testing.T) {
	for message, want := range map[string]bool{
		"Thanks!": true, "thanks a lot": true, "thank you so much": true, "ok, got it :)": true, "👍🏻": true,
		"спасибо большое": true, "Огромное тебе спасибо))": true,
		"a lot": false, "thanks, now the footer": false, "not good": false, "ok?": false, "👎": false, "yes": false, "": false,
	} {
		if got := isThanks(message); got != want {
			t.Errorf("%q: got %t", message, got)
		}
	}
}
