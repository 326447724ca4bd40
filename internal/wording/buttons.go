package wording

import (
	"strings"

	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/templates"
)

// LabelGap parts a button's letter, what it does and its id.
const LabelGap = " · "

// Label returns the label of the button that says a reply word about an item. A letter's
// names its option too. With a bot, the word is a command to it, which arrives in any group.
func Label(w templates.Writer, word string, it *ledger.Item, bot string) string {
	const longestOption = 32
	said := Say(w, word, "", bot)
	if option := text.Short(it.Branch(ledger.Letter(word)), longestOption); option != "" {
		return strings.Join([]string{said, option, it.Label}, LabelGap)
	}
	return said + " " + it.Label
}

// Say returns the label of the button that says a reply word with an argument, such as a project.
func Say(w templates.Writer, word, argument, bot string) string {
	said := Button(word).Plain(w)
	if bot != "" {
		said = "/" + word + "@" + bot
	}
	return strings.TrimSpace(said + " " + argument)
}
