package reader

import "testing"

func TestUnderstand(t *testing.T) {
	for answer, want := range map[string]string{
		"ok":                                   "ok ",
		" **OK.**\n":                           "ok ",
		"```\nok\n```":                         "ok ",
		"I have read it all.\n\nok":            "ok ",
		"doubt: line 3 returns 5":              "doubt line 3 returns 5",
		"**Doubt:** a stub: `f`\nThat is all.": "doubt a stub: `f`",
		"Hm\ndoubt: a stub":                    "doubt a stub",
		"ok\ndoubt: a stub":                    "doubt a stub",
		"Doubt: none.\nok":                     "ok ",
		"Doubt: none.":                         "unknown ",
		"":                                     "unknown ",
		"doubt":                                "unknown ",
		"not ok":                               "unknown ",
		"ok: but it is a stub":                 "unknown ",
		"no doubt: it is fine":                 "unknown ",
	} {
		if result, sentence := understand(answer); result+" "+sentence != want {
			t.Errorf("%q gives %s %q, want %s", answer, result, sentence, want)
		}
	}
}
