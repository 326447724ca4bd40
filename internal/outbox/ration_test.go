package outbox

import (
	"errors"
	"testing"
	"time"
)

func TestATallyLivesInAFilesTime(t *testing.T) {
	modified := at("-1m").Add(6*time.Second + 123456789) // as an editor left it
	for _, c := range []struct {
		now, message string
		want         error
	}{
		{"0", "a", nil}, {"1m", "a", errRepeat}, {"2m", "b", nil}, {"2m", "a", nil}, {"3m", "c", nil}, {"4m", "d", nil}, {"5m59s", "e", nil},
		{"6m", "f", errRationed}, {"1h5m59s", "f", errRationed}, {"1h6m1s", "f", nil}, {"2h6m", "f", errRepeat}, {"2h8m", "f", nil},
		{"-48h", "f", nil}, // a time in the future silences nothing
	} {
		spent, err := tallyOf(modified, at(c.now)).spend(ration, c.message, at(c.now))
		if !errors.Is(err, c.want) {
			t.Fatalf("%+v: %v", c, err)
		} else if err == nil {
			modified = spent.time()
		}
	}
}
