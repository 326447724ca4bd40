// Package replies turns what the owner writes into ledger events and an answer.
package replies

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
)

// A Verb is a command that the owner can write.
type Verb string

// The verbs. Words is anything that is not a command.
const (
	Words  Verb = ""
	Undo   Verb = "undo"
	A      Verb = "a"
	B      Verb = "b"
	Show   Verb = "show"
	Diff   Verb = "diff"
	Drop   Verb = "drop"
	Done   Verb = "done"
	First  Verb = "first"
	Later  Verb = "later"
	List   Verb = "list"
	Week   Verb = "week"
	More   Verb = "more"
	Status Verb = "status"
	Help   Verb = "help"
	Menu   Verb = "menu"
	Away   Verb = "away"
	Back   Verb = "back"
	Stop   Verb = "stop"
	Go     Verb = "go"
	Wake   Verb = "wake"
	Auto   Verb = "auto"
	Allow  Verb = "allow"
	Deny   Verb = "deny"
)

// A word says how a verb is written, and what it does to an item.
type word struct {
	spellings string                                     // in both languages, in lower case
	act       func(Reply, *ledger.Item) Outcome          // nil for a verb that is not about an item
	fits      func(Reply, []*ledger.Item) []*ledger.Item // which asks it could mean with no id; nil if it needs an id
	none      wording.Template[wording.IDData]           // the answer when it has no id and fits nothing
}

// words is the table of verbs. ledger.Letter spells a and b, and an id alone is Show.
func words() map[Verb]word {
	return map[Verb]word{
		A:      {"", Reply.choose, Reply.answerable, wording.NothingToAnswer},
		B:      {"", Reply.choose, Reply.answerable, wording.NothingToAnswer},
		Undo:   {"undo отмена отмени отменить откат", Reply.undo, Reply.reversible, wording.NothingToUndo},
		Done:   {"done готово", Reply.done, Reply.forHands, wording.NothingForHands},
		Drop:   {"drop снять сними", Reply.drop, nil, wording.DropWhat},
		First:  {"first сначала", Reply.first, nil, wording.NoSuch},
		Later:  {"later позже", Reply.later, nil, wording.NoSuch},
		List:   {spellings: "list список"},
		Week:   {spellings: "week неделя"},
		Show:   {"", Reply.show, nil, wording.NoSuch},
		Diff:   {"diff дифф", Reply.diff, nil, wording.DiffWhat},
		More:   {spellings: "more ещё еще"},
		Status: {spellings: "status статус"},
		Help:   {spellings: "help помощь"},
		Menu:   {spellings: "menu меню notices уведомления"},
		Away:   {spellings: "away уехал уехала"},
		Back:   {spellings: "back вернулся вернулась"},
		Stop:   {spellings: "stop стоп"},
		Go:     {spellings: "go продолжай продолжайте"},
		Wake:   {spellings: "wake разбуди разбудить"},
		Auto:   {spellings: "auto авто"},
		Allow:  {spellings: "allow разрешаю"},
		Deny:   {spellings: "deny запрещаю"},
	}
}

// A Command is a message that is just a word, perhaps with an id.
type Command struct {
	Verb    Verb
	ID      string
	Reason  string // for which a closure is rejected, or what follows a stop
	Until   string // when an absence ends or a task comes back, as it was typed
	Project string // to which a list, a stop or a go is limited; if there is no such project, the message is Words
	Number  string // of the request that an allow or a deny is for
	// Direct is set when it was meant for ulika even in a shared chat: it came
	// from one of ulika's links, or names the bot.
	Direct bool
}

// Parse reads a message in either language. Any case, quotes, a full stop, "!", an emoji, a smiley
// and a leading slash are allowed; one word more, or a question mark, makes it Words.
// The undo of a task may go on with its reason, Later with a time, and List, Stop and Go with a project.
func Parse(text, bot string) Command {
	text = withoutOrnaments(withoutSmiley(withoutOrnaments(text)))
	parsers := []func(text, bot string) (Command, bool){
		parseLabel, parseAway, parseAutoOff, parseStop, parseWake, parseSteering, parseRejection,
	}
	for _, parse := range parsers {
		if c, ok := parse(text, bot); ok {
			return c
		}
	}
	return parseWords(text, bot)
}

// Name returns a message that is just a name without what may stand around it, as in "Shop, please!".
func Name(text string) string {
	text = regexp.MustCompile(`(?i)^(in|for|в|для)\s+|,?\s+(please|пожалуйста)[.!]*$`).ReplaceAllString(withoutOrnaments(withoutSmiley(text)), "")
	return strings.Trim(text, "\"'«»“”.! ")
}

// smiley matches one that is typed, such as ":)" or ";-D".
const smiley = `[:;=]-?([()]+|[DP]\b)`

// withoutSmiley trims the smileys at the end of a text, and brackets that close nothing, as a smile is typed in Russian.
func withoutSmiley(text string) string {
	text = regexp.MustCompile(`(\s*`+smiley+`)+$`).ReplaceAllString(text, "")
	if rest := strings.TrimRight(text, "() "); !strings.Contains(rest, "(") {
		return rest
	}
	return text
}

func withoutOrnaments(text string) string {
	return strings.TrimRightFunc(text, func(r rune) bool { return isOrnament(r) || unicode.IsSpace(r) })
}

// isOrnament reports whether a character is an ellipsis or a part of an emoji. A question mark is none, in any form.
func isOrnament(r rune) bool {
	return r == '…' || r == '‼' || r > unicode.MaxLatin1 && !strings.ContainsRune("❓❔", r) &&
		unicode.In(r, unicode.So, unicode.Sk, unicode.Me, unicode.Cf, unicode.Variation_Selector)
}

// parseRejection reads the undo of a task that goes on with its reason.
func parseRejection(text, bot string) (Command, bool) {
	words := strings.Fields(text)
	if len(words) <= 2 || parseWords(text, bot).Verb != Words {
		return Command{}, false
	}
	c := parseWords(words[0]+" "+words[1], bot)
	c.Reason = strings.TrimLeft(strings.Join(words[2:], " "), "-–—:,. ")
	return c, c.Verb == Undo && strings.HasPrefix(c.ID, "M-")
}

// parseLabel reads a button such as "a · send the short text · A-0003" by its two ends.
// What lies between them is the agent's text, and means nothing here.
func parseLabel(text, bot string) (_ Command, isLabel bool) {
	parts := strings.Split(text, wording.LabelGap)
	if len(parts) < 3 || strings.Contains(text, "\n") {
		return Command{}, false
	}
	c := parseWords(parts[0]+" "+parts[len(parts)-1], bot)
	return c, (c.Verb == A || c.Verb == B) && strings.HasPrefix(c.ID, "A-")
}

func parseWords(text, bot string) Command {
	const longest = 100
	if len(text) > longest {
		return Command{}
	}
	var c Command
	verbs := 0
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		word = strings.Trim(word, "\"'`«»“”„‘’.!,:·\u200b\ufe0f")
		word, slash := strings.CutPrefix(word, "/")
		if name, to, addressed := strings.Cut(word, "@"); addressed && slash {
			if bot != "" && !strings.EqualFold(to, bot) {
				return Command{}
			}
			word = name
			c.Direct = bot != ""
		}
		id, isID := ledger.ParseID(word)
		switch {
		case word == "":
		case isID && c.ID == "":
			c.ID = id
		case word == "start" && slash:
			c.Verb = Show
			c.Direct = true
			verbs++
		case verbOf(word) == Words:
			return Command{}
		default:
			c.Verb = verbOf(word)
			verbs++
		}
	}
	takesNoID := slices.Contains([]Verb{Away, Back, Stop, Go, Auto, Allow, Deny}, c.Verb)
	needsID := c.Verb == First || c.Verb == Later
	switch {
	case verbs > 1, takesNoID && c.ID != "", needsID && c.ID == "":
		return Command{}
	case c.Verb == Show && c.ID == "":
		return Command{Verb: Help}
	case c.ID != "" && (c.Verb == Words || c.Verb == More || c.Verb == Status || c.Verb == List || c.Verb == Week):
		c.Verb = Show
	}
	return c
}

func verbOf(spelling string) Verb {
	for verb, word := range words() {
		if text.OneOf(spelling, word.spellings) {
			return verb
		}
	}
	return Verb(ledger.Letter(spelling))
}
