package secret

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func newVault(t *testing.T) Vault {
	return Vault{Dir: filepath.Join(t.TempDir(), "commands"), Secrets: known()}
}

func TestAKeptCommandComesBackWhole(t *testing.T) {
	v := newVault(t)
	for _, c := range []struct{ command, stored string }{
		{"PGPASSWORD=a psql", "PGPASSWORD=[secret] psql"},
		{"PGPASSWORD=b psql", "PGPASSWORD=[secret 2] psql"},
		{"PGPASSWORD=a psql", "PGPASSWORD=[secret] psql"},
		{"cmd: PGPASSWORD=b psql", "cmd: PGPASSWORD=[secret 2] psql"},
		{"Probe:PGPASSWORD=c psql | wc", "Probe:PGPASSWORD=[secret] psql | wc"},
		{"PGPASSWORD=opensesame a || b opensesame", "PGPASSWORD=[secret] a || b [secret]"},
		{"login hunter2hunter2", "login [secret]"},
		{"psql 'host=db password=letmein'", "psql 'host=db password=[secret]'"},
		{"url:http://me:pw@shop/a | green", "url:http://me:[secret]@shop/a | green"},
		{"http://me:other@shop/a", "http://me:[secret 2]@shop/a"},
		{"url:http://shop/?token=abc&b=1", "url:http://shop/?token=[secret]&b=1"},
		{"url:http://shop/?token=abd&b=1", "url:http://shop/?token=[secret 2]&b=1"},
	} {
		for _, given := range []string{c.command, c.stored} {
			if stored, err := v.Keep(given); stored != c.stored || err != nil {
				t.Errorf("Keep(%q) = %q, %v; want %q", given, stored, err, c.stored)
			}
		}
		if whole, _, ok := v.Whole(c.stored); whole != c.command || !ok {
			t.Errorf("Whole(%q) = %q, %v", c.stored, whole, ok)
		}
		elsewhere := newVault(t)
		if stored, _ := elsewhere.Keep(c.stored); stored != c.stored {
			t.Errorf("another machine made %q of %q", stored, c.stored)
		}
		if _, _, ok := elsewhere.Whole(c.stored); ok {
			t.Errorf("another machine would run %q", c.stored)
		}
	}
	if whole, _, _ := v.Whole("http://me:[secret]@shop/a"); whole != "http://me:pw@shop/a" {
		t.Errorf("the bare address gave %q", whole)
	}
	if _, _, ok := v.Whole("PGPASSWORD=[secret] psql; env"); ok {
		t.Error("a changed text was restored")
	}
	files, _ := filepath.Glob(v.Dir + "/*")
	for _, path := range append(files, v.Dir) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v", path, err)
		}
	}
}

func TestACommandWithNoSecretIsNotKept(t *testing.T) {
	v := newVault(t)
	for _, command := range []string{
		"", "url:", " go test ./... ", "PGPASSWORD=$PW psql", "echo token=ok password=changed", "url:http://a | b",
	} {
		stored, err := v.Keep(command)
		whole, _, ok := v.Whole(command)
		if stored != command || err != nil || whole != command || !ok {
			t.Errorf("%q gave %q, %v and %q, %v", command, stored, err, whole, ok)
		}
	}
	if _, err := os.Stat(v.Dir); err == nil {
		t.Error("the folder was made")
	}
}

func TestACommandsSecretsAreBlankedInItsOutput(t *testing.T) {
	const command = "PGPASSWORD=opensesame psql --token=x"
	v := newVault(t)
	stored, _ := v.Keep(command)
	for _, given := range []string{stored, command} {
		_, secrets, _ := v.Whole(given)
		checkBlanks(t, secrets, "exit: «opensesame» is not «hunter2hunter2»")
	}
}

func TestRacingCommandsGetTextsOfTheirOwn(t *testing.T) {
	v := newVault(t)
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			command := fmt.Sprintf("PGPASSWORD=p%d psql", n)
			stored, err := v.Keep(command)
			if whole, _, _ := v.Whole(stored); whole != command || err != nil {
				t.Errorf("%q came back as %q, %v", command, whole, err)
			}
		})
	}
	group.Wait()
}

func TestACommandThatCannotBeKeptIsAnError(t *testing.T) {
	v := newVault(t)
	v.Disk.BeforeWrite = func(string) error { return os.ErrPermission }
	stored, err := v.Keep("PGPASSWORD=opensesame psql")
	if stored != "" || err == nil || strings.Contains(err.Error(), "opensesame") {
		t.Errorf("got %q, %v", stored, err)
	}
}
