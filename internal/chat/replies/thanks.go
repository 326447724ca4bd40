package replies

import (
	"slices"
	"strings"
	"unicode"

	"ulika/internal/sys/text"
)

const (
	thanks = "thanks thank thx ty ok okay k cool great nice good got perfect cheers 👍 🙏 👌 ❤ " +
		"спасибо спс благодарю ок окей хорошо отлично супер понял поняла понятно ясно"
	yesOrNo = "yes yeah yep y sure no nope n allow allowed approve approved deny denied " +
		"да ага давай можно нет нельзя разрешаю разреши разрешить запрещаю запрети запретить"
	// padding says nothing by itself, and adds nothing to the words above.
	padding = "you it that a lot so very much many again please job большое огромное тебе вам очень это пожалуйста"
)

// isThanks reports whether a message is only thanks or assent.
func isThanks(message string) bool { return saysOnly(message, thanks) }

// isYesOrNo reports whether a message is only a try at answering a request for permission.
func isYesOrNo(message string) bool { return saysOnly(message, thanks+" "+yesOrNo) }

// saysOnly reports whether a message has one of some words, and nothing but those and padding.
func saysOnly(message, known string) bool {
	words := strings.FieldsFunc(strings.ToLower(withoutSmiley(message)), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",.!)", r) || isOrnament(r) && !strings.ContainsRune(thanks+"👎", r)
	})
	words = slices.DeleteFunc(words, func(word string) bool { return text.OneOf(word, padding) })
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !text.OneOf(word, known) })
}
