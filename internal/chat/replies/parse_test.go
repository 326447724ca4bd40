package replies

import (
	"strings"
	"testing"
)

func TestOnlyTheBareWordIsACommand(t *testing.T) {
	for text, want := range map[string]Command{
		"Undo.": {Verb: Undo}, "«ОТМЕНА»!": {Verb: Undo}, "/undo": {Verb: Undo}, "откат а-2": {Verb: Undo, ID: "A-0002"},
		"Б": {Verb: B}, "1": {Verb: A},
		"A-7 b": {Verb: B, ID: "A-0007"}, "м142": {Verb: Show, ID: "M-0142"}, "еще": {Verb: More}, "/start": {Verb: Help},
		"/start M-0142": {Verb: Show, ID: "M-0142", Direct: true}, "/status@Our_Bot": {Verb: Status, Direct: true},
		"undo M-142: it is still wrong?": {Verb: Undo, ID: "M-0142", Reason: "it is still wrong?"}, "undo A-1 please": {},
		"away until next monday at 9 am": {Verb: Away, Until: "next monday at 9 am"}, "away team lost again on friday": {},
		"позже M-1 в следующий понедельник в 9": {Verb: Later, ID: "M-0001", Until: "в следующий понедельник в 9"},
		"Away until 10.08.": {Verb: Away, Until: "10.08"}, "уехала до пт": {Verb: Away, Until: "пт"}, "away tomorrow?": {},
		"back up the site": {},
		"Stop 🛑":           {Verb: Stop}, "🛑 стоп…": {Verb: Stop}, "status…": {Verb: Status}, "a 👍🏽": {Verb: A}, "2️⃣": {Verb: B}, "undo❓": {},
		"стоп)": {Verb: Stop}, "stop))": {Verb: Stop}, "stop :)": {Verb: Stop}, "stop ⁉️": {Verb: Stop}, "stop 🛑!": {Verb: Stop},
		"стоп(": {Verb: Stop}, "stop shop ;-)": {Verb: Stop, Project: "shop"}, "стоп) всё упало": {Verb: Stop, Reason: "всё упало"},
		"stop?": {}, "allow ⁉️": {}, "Разрешаю)": {Verb: Allow}, "status :D": {Verb: Status},
		"undo M-1 it fails (twice)": {Verb: Undo, ID: "M-0001", Reason: "it fails (twice)"},
		"stop auto":                 {Verb: Auto, Until: off}, "Auto, off.": {Verb: Auto, Until: off}, "please turn off auto": {Verb: Auto, Until: off},
		"выключи авто": {Verb: Auto, Until: off}, "auto off shop": {Verb: Auto, Until: off, Project: "shop"},
		"auto off please": {Verb: Auto, Until: off}, "auto off?": {}, "no auto": {},
		"дифф м-3": {Verb: Diff, ID: "M-0003"}, "wake shop": {Verb: Wake, Project: "shop"}, "auto until fri": {Verb: Auto, Until: "fri"},
		"allow 4821": {Verb: Allow, Number: "4821"}, "allow it": {}, "allow?": {}, "auto deploy is broken": {},
		"Сначала м-3": {Verb: First, ID: "M-0003"}, "позже M-3 до пт.": {Verb: Later, ID: "M-0003", Until: "до пт"},
		"неделя":              {Verb: Week},
		"later M-3 in 2 days": {Verb: Later, ID: "M-0003", Until: "in 2 days"},
		"/list@our_bot Shop":  {Verb: List, Project: "Shop", Direct: true},
		"later":               {}, "first M-3 then the rest": {}, "later M-3 needs a new design": {}, "later M-3 fri?": {},
		"list the prices": {}, "week off": {},
		"undo?": {}, "don't undo that": {}, "a b": {}, "undo A-1 A-2": {}, "/undo@other_bot": {}, "a lot": {}, "": {},
	} {
		if got := Parse(text, "our_bot"); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

// A question is never a command, and a command reads the same from its own button.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"undo", "«отмена» а-2.", "/start M-0142-9f3a", "b A-0009", "/more@our_bot", "undo?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := Parse(text, "our_bot")
		if c.Verb == Words || c.Reason != "" || c.Until != "" || c.Project != "" {
			return
		}
		again := Parse(strings.TrimPrefix(string(c.Verb), string(Show))+" "+c.ID, "our_bot")
		if strings.Contains(text, "?") || again.Verb != c.Verb || again.ID != c.ID {
			t.Errorf("%q is %+v, and then %+v", text, c, again)
		}
	})
}
