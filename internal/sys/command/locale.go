package command

import "runtime"

// Locale returns the variable that has a command read and write UTF-8, and leaves its messages in English.
// It is the weakest of the locale's variables, so that any which the user gives after it wins.
func Locale() string {
	if runtime.GOOS == "darwin" { // only its recent versions have C.UTF-8
		return "LANG=en_US.UTF-8"
	}
	return "LANG=C.UTF-8"
}
