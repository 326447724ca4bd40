package proof

import "testing"

func TestWhatACheckExpects(t *testing.T) {
	for _, c := range []struct {
		check, expect string
		want          Expected
	}{
		{"health gives contours=2", "", Expected{Name: "contours", Value: "2"}},
		{"version=1.2.", "", Expected{Name: "version", Value: "1.2"}},
		{`pay="all good"`, "", Expected{Name: "pay", Value: "all good"}},
		{`it gives pay='ok'`, "", Expected{Name: "pay", Value: "ok"}},
		{`it prints "pay=ok"`, "", Expected{Name: "pay", Value: "ok"}},
		{`the page has "price list" and a=1`, "", Expected{Value: "price list"}},
		{"на странице «прайс»", "", Expected{Value: "прайс"}},
		{"it doesn't fail and isn't slow", "", Expected{}},
		{"health gives db-pool=ok", "", Expected{Name: "db-pool", Value: "ok"}},
		{"db.status=up", "", Expected{Name: "db.status", Value: "up"}},
		{"pay=ok, db=up and n=2.", "", Expected{Name: "pay", Value: "ok", And: "db=up n=2"}},
		{"pay=ok instead of pay=down", "", Expected{Name: "pay", Value: "ok"}},
		{"a=1", "other", Expected{Value: "other"}},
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
		"--n=2": true, "wait...n=2": true, "n=2 - fine": true, "a-n=2 n=1": false, "a.n=2": false, "n=2-rc1": false, `{"n":"2 or 3"}`: false,
	} {
		if got := (Expected{Name: "n", Value: "2"}).In(output); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}

func TestEachValueOfAListMustBeShown(t *testing.T) {
	for output, want := range map[string]bool{"db: up\npay: ok": true, "pay=ok db=down": false, "pay=ok": false, "ok": false} {
		if got := Expect("pay=ok and db=up", "").In(output); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}
