package config

import (
	"fmt"
	"strings"
	"testing"

	"ulika/internal/sys/disk"
)

func TestProofEnvAsUsersSaveIt(t *testing.T) {
	for _, c := range []struct{ name, saved, want, fault string }{
		{"plain", "A=1\n\n# B=2\nexport C = \"x y\" # why\n", "A=1|C=x y", ""},
		{"no last newline", "A=\nB='x'", "A=|B=x", ""},
		{"BOM and CRLF", "\ufeffA=1\r\nB=\"x\"\r\n", "A=1|B=x", ""},
		{"UTF-16 with a BOM", "\xff\xfeA\x00=\x001\x00\r\x00\n\x00", "A=1", ""},
		{"UTF-16 with none", "A\x00=\x001\x00", "", "proof.env:1: "},
		{"signs in passwords", "A=pa$WORD#1\nB=\"${A}\"\nC=a=b\\c\n", "A=pa$WORD#1|B=${A}|C=a=b\\c", ""},
		{"the bot's token", "ULIKA_TOKEN=1:x\n", "", ""},
		{"an open quote", "A=1\nB=\"hunter2\nC=3\n", "A=1|C=3", "proof.env:2: "},
		{"no name", "hunter2\nA=1", "A=1", "proof.env:1: "},
	} {
		w := Load(t.TempDir(), func(string) string { return "" }, disk.Disk{})
		if err := w.Disk.Overwrite(w.Data("proof.env"), []byte(c.saved)); err != nil {
			t.Fatal(err)
		}
		env, err := w.EnvFile(ProofEnvFile)
		if got := strings.Join(env, "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		said := fmt.Sprint(err)
		if (err != nil) != (c.fault != "") || !strings.Contains(said, c.fault) || strings.Contains(said, "hunter2") {
			t.Errorf("%s: got the error %v, want %q", c.name, err, c.fault)
		}
	}
}
