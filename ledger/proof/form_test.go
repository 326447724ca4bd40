package proof

import (
	"testing"

	"ulika/internal/sys/text"
)

func TestTheFingerprint(t *testing.T) {
	for _, c := range [][3]string{
		{"health gives contours=2", "", "2"}, {"version=1.2.", "", "1.2"},
		{`the page has "price list" and a=1`, "", "price list"}, {"на странице «прайс»", "", "прайс"},
		{"it doesn't fail and isn't slow", "", ""}, {"a=1", "other", "other"}, {"a=1", "exit:0", ""},
	} {
		if got := Fingerprint(c[0], c[1]); got != c[2] {
			t.Errorf("%q and %q give %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestAFingerprintMatchesWholeAndUnderItsOwnName(t *testing.T) {
	for output, want := range map[string]bool{
		"2": true, "n=2.": true, "20 or 2": true, `{"n": 2}`: true, "n=1 n=2": true, "on=1, 2": true,
		"20": false, "1.2": false, "2.5": false, "-2": false, "v2": false, "n=1 m=2": false, "n=20 2": false,
		`{"n":"1","m":2}`: false,
	} {
		if got := text.Holds(output, "2") && !contradicts(output, "n=2"); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}
