package proof

import "testing"

func TestWhatACheckExpects(t *testing.T) {
	for _, c := range []struct {
		check, expect string
		want          Expected
	}{
		{"health gives contours=2", "", Expected{"contours", "2"}},
		{"version=1.2.", "", Expected{"version", "1.2"}},
		{`pay="all good"`, "", Expected{"pay", "all good"}},
		{`it gives pay='ok'`, "", Expected{"pay", "ok"}},
		{`it prints "pay=ok"`, "", Expected{"pay", "ok"}},
		{`the page has "price list" and a=1`, "", Expected{"", "price list"}},
		{"на странице «прайс»", "", Expected{"", "прайс"}},
		{"it doesn't fail and isn't slow", "", Expected{}},
		{"a=1", "other", Expected{"", "other"}},
		{"a=1", "exit:0", Expected{}},
	} {
		if got := Expect(c.check, c.expect); got != c.want {
			t.Errorf("%q and %q give %+v, want %+v", c.check, c.expect, got, c.want)
		}
	}
}

func TestAValueMatchesWholeAndUnderItsOwnName(t *testing.T) {
	for output, want := range map[string]bool{
		"2": true, "\"2\"\n": true, "n=2.": true, "n: 2": true, `{"n": 2}`: true, `{"n":"2"}`: true, "n=1 n=2": true, "{'n': 2}": true,
		"20": false, "1.2": false, "n=2.5": false, "n=-2": false, "v2": false, "n=1 m=2": false, "n=20 2": false,
		`{"n":"1","m":2}`: false, `{"status":2}`: false, "20 or 2": false, "on=2": false,
	} {
		if got := (Expected{"n", "2"}).In(output); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}
