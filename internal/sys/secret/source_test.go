package secret

import (
	"strings"
	"testing"
)

func TestSecretsInSourceFilesAreBlanked(t *testing.T) {
	for _, line := range []string{
		`SECRET_KEY = "«` + random + `»"`, "password: «hunter2»", `db.password := '«tulip»'`,
		"define('DB_PASSWORD', '«tulip»');", `props.put("api.token", "«` + random + `»")`, "<password>«hunter2»</password>",
		"password = readPassword()", "password: string", `getenv("PASSWORD", "")`, "<password>${env.PW}</password>", `kind = token("word", "name")`,
	} {
		text, want := strings.NewReplacer("«", "", "»", "").Replace(line), line
		if before, rest, found := strings.Cut(line, "«"); found {
			_, after, _ := strings.Cut(rest, "»")
			want = before + Mark + after
		}
		if got := (Set{}).BlankFile(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
