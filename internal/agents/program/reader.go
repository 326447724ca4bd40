package program

import "context"

// Reading is how a program gives one answer to one prompt, with the user's login and nothing else of the user's:
// no tools, hooks, MCP servers or skills, and no saved session.
type Reading interface {
	// Reader returns the command, which is to run in an empty folder with the prompt on its standard input.
	Reader(ctx context.Context, start ReaderStart) (Command, error)
	// ReaderAnswer takes the model's last words, and the tokens that it used, from what the command has printed
	// on its standard output. The words are "" if the model gave none.
	ReaderAnswer(printed string) (words string, tokens int64)
}

// A ReaderStart is what a program needs to make its reader's command.
type ReaderStart struct {
	Path string   // of the program
	Env  []string // with which it finds its login
	// Scratch is a private folder for the program's own files. It is not the one in which the command runs,
	// and the caller removes it afterwards.
	Scratch string
}

// A Command is a command line with its whole environment.
type Command struct{ Argv, Env []string }
