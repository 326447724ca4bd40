package kept

import (
	"cmp"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestAFileLosesItsSecretsAndNothingElse(t *testing.T) {
	const key = "ghp_Dummy0123456789Dummy0123456789abcdef"
	for content, want := range map[string]string{
		"  password: Aa1Zx9sQ1vvv7 # prod\r\n":  "  password: [secret] # prod\r\n",
		"POSTGRES_PASSWORD: hunter22\n":         "POSTGRES_PASSWORD: [secret]\n",
		`PASSWORD = "opensesame"`:               `PASSWORD = "[secret]"`,
		`SECRET_KEY: str = 'django-insecure-a'`: `SECRET_KEY: str = '[secret]'`,
		`{"password": "opensesame", "n": 1}`:    `{"password": "[secret]", "n": 1}`,
		"; \xef\xf0\xe8\nkey " + key:            "; \xef\xf0\xe8\nkey [secret]",
		"password = form.get('password')\n":     "",
		"password: str\ntoken = \"NAME\"\n":     "",
		`password = "${DB_PASSWORD}"`:           "",
		`{"password": "Enter your password"}`:   "",
		"\x89PNG\x00" + key:                     "",
	} {
		if got := string(Files{}.Blank([]byte(content))); got != cmp.Or(want, content) {
			t.Errorf("%q became %q", content, got)
		}
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("key " + key)
	if got := string(Files{}.Blank([]byte(wide))); got != "key [secret]" {
		t.Errorf("UTF-16 became %q", got)
	}
}
