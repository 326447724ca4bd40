package store

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ulika/internal/sys/secret"
	"ulika/ledger"
)

// A new field of Event fails this until it is blanked, or listed as one that nobody types freely.
func TestEveryFreeTextOfAnEventIsBlanked(t *testing.T) {
	notFree := strings.Fields(`Ev ID Src Kind ChatID Need Default Task Ask Choice By Msg ProofResult ProofFile Result Card Events
		Of Item UID Project Folder Agent Over Branch Commit Evidence Work Files Shows Patch`) // package kept blanks the last three
	const typed = "PGPASSWORD=opensesame psql"
	for _, field := range reflect.VisibleFields(reflect.TypeFor[ledger.Event]()) {
		var e ledger.Event
		value := reflect.ValueOf(&e).Elem().FieldByIndex(field.Index)
		switch {
		case !field.IsExported() || slices.Contains(notFree, field.Name):
			continue
		case field.Type == reflect.TypeFor[string]():
			value.SetString(typed)
		case field.Type == reflect.TypeFor[[]string]():
			value.Set(reflect.ValueOf([]string{typed}))
		default:
			continue
		}
		err := WithoutSecrets(secret.Vault{Dir: t.TempDir()})(&e)
		if got := fmt.Sprint(value); err != nil || !strings.Contains(got, "PGPASSWORD=[secret] psql") {
			t.Errorf("%s became %q, %v", field.Name, got, err)
		}
	}
}

func TestEveryCommandOfAnEventIsKept(t *testing.T) {
	vault := secret.Vault{Dir: t.TempDir()}
	command := func(n int) string { return fmt.Sprintf("PGPASSWORD=sesame%d psql", n) }
	given := []string{command(6)}
	e := ledger.Event{
		Verify: command(0), Proof: command(1), CostCmd: command(2), RunA: command(3), RunB: command(4), RunUndo: command(5),
		Proofs: given, Title: "Replace sesame3",
	}
	if err := WithoutSecrets(vault)(&e); err != nil {
		t.Fatal(err)
	}
	for n, stored := range []string{e.Verify, e.Proof, e.CostCmd, e.RunA, e.RunB, e.RunUndo, e.Proofs[0]} {
		if whole, _, ok := vault.Whole(stored); !ok || whole != command(n) {
			t.Errorf("%q came back as %q", command(n), whole)
		}
	}
	if e.Title != "Replace [secret]" || given[0] != command(6) {
		t.Errorf("the title is %q, and the caller has %q", e.Title, given)
	}
}
