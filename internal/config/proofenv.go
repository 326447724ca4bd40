package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/joho/godotenv"

	"ulika/internal/sys/disk"
)

// The dotenv files in data/: the variables of proofs, and of the agents that ulika starts.
const (
	ProofEnvFile = "proof.env"
	AgentEnvFile = "agent.env"
)

// EnvFile returns the variables of one of those as NAME=value. Beside an error it returns those of the good lines.
func (w *Workspace) EnvFile(name string) ([]string, error) {
	source, err := disk.Text(w.Data(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseEnv(name, string(source))
}

// parseEnv reads each line by itself, so that a bad one does not take the other secrets out of the blanking.
func parseEnv(file, source string) (env []string, err error) {
	// The library would expand $NAME, and so cut a password such as pa$WORD short. No variable can hold a NUL.
	const dollar = "\x00"
	for i, line := range strings.Split(source, "\n") {
		variables, bad := godotenv.Unmarshal(strings.ReplaceAll(line, "$", dollar))
		_, nameless := variables[""]
		if bad != nil || nameless || strings.Contains(line, dollar) {
			if err == nil { // the library's own message quotes the line, with its secret
				err = fmt.Errorf("data/%s:%d: write NAME=value on one line, close its quotes, and save as UTF-8", file, i+1)
			}
			continue
		}
		for name, value := range variables {
			if name != "ULIKA_TOKEN" {
				env = append(env, name+"="+strings.ReplaceAll(value, dollar, "$"))
			}
		}
	}
	return env, err
}
