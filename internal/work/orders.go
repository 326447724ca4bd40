package work

import (
	"ulika/internal/sys/advice"
	"ulika/ledger"
)

// Orders tells an agent the little that it must do. One that skips ulika leaves its owner blind.
func Orders() advice.Text {
	begin := advice.Run("new", advice.Operand("title", "TITLE"), advice.Switch("take"), advice.Flag("src", "owner"),
		advice.Flag("said", "QUOTE"), advice.Flag("check", "the tests pass"), advice.Flag("verify", "COMMAND"))
	ask := advice.Run("ask", advice.Operand("title", "QUESTION"), advice.Flag("a", "TEXT"), advice.Flag("b", "TEXT"),
		advice.Flag("default", "a"), advice.Flag("undo", "TEXT"), advice.Flag("deadline", "24h"))
	return advice.Say("Before any work, run %s (with %s for your own idea), and after it %s.\n"+
		"The owner may be away, so put a question with %s, and not in your last words.",
		begin, advice.Flag("src", "self"), HowToClose("ID", "", "COMMAND"), ask)
}

// HowToClose returns the call that closes a task, with the proofs that such a task can have.
func HowToClose(id, src, verify string) advice.Text {
	done := func(proof string) advice.Call { return advice.Run("done", advice.ID(id), advice.Flag("proof", proof)) }
	switch {
	case src == ledger.SrcClient:
		return advice.Say("%s, or with file:PATH for what went by email", done("msg:CHAT/ID"))
	case verify == "":
		return advice.Say("%s, or with a command that shows it", done("file:PATH"))
	}
	return advice.Say("%s", done("verify"))
}
