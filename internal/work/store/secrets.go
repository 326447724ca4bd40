package store

import (
	"slices"

	"ulika/internal/sys/secret"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// WithoutSecrets returns the ledger.File.Prepare that blanks all that a person or an agent wrote in an event.
// Its commands are kept whole in the vault.
func WithoutSecrets(vault secret.Vault) func(*ledger.Event) error {
	return func(e *ledger.Event) (err error) {
		// The caller shares these slices, and must not see them blanked.
		e.Proofs = slices.Clone(e.Proofs)
		e.Tags = slices.Clone(e.Tags)
		e.Names = slices.Clone(e.Names)
		e.Changed = slices.Clone(e.Changed)
		commands := []*string{&e.CostCmd, &e.RunA, &e.RunB, &e.RunUndo}
		texts := []*string{
			&e.Title, &e.Check, &e.Expect, &e.Who, &e.Anchor, &e.What, &e.Bleed, &e.A, &e.B, &e.Undo, &e.Cost,
			&e.Text, &e.Why, &e.Detail, &e.Said, &e.Red, &e.Link,
		}
		for _, written := range append(pointers(e.Proofs), &e.Verify, &e.Proof) {
			if isQuote(*written) {
				texts = append(texts, written)
			} else {
				commands = append(commands, written)
			}
		}
		texts = slices.Concat(texts, pointers(e.Tags), pointers(e.Names), pointers(e.Changed))

		// A secret that is recognised in one field, as after password=, is also blanked where it stands alone in another.
		secrets := vault.Secrets
		for _, text := range texts {
			secrets = secrets.And(*text)
		}
		for _, command := range commands {
			if *command, err = vault.Keep(*command); err != nil {
				return err
			}
			whole, _, _ := vault.Whole(*command) // a command from another machine stays blanked
			secrets = secrets.And(whole)
		}
		for _, text := range texts {
			*text = secrets.Blank(*text)
		}
		return nil
	}
}

// KeepProofs returns proofs as the ledger will have them, so that they can be compared with those there, and printed.
func (s Store) KeepProofs(proofs []string) (stored []string, err error) {
	for _, written := range proofs {
		if !isQuote(written) { // a quote stays whole until it has been found in its message
			if written, err = s.Vault.Keep(written); err != nil {
				return nil, err
			}
		}
		stored = append(stored, written)
	}
	return stored, nil
}

// isQuote reports whether a proof names a message or a file, and so is never run.
func isQuote(written string) bool {
	if written == "" {
		return false
	}
	p, err := proof.Parse(written)
	return err == nil && (p.IsMessage() || p.Form == proof.File)
}

func pointers(texts []string) (each []*string) {
	for i := range texts {
		each = append(each, &texts[i])
	}
	return each
}

// A Journal has the owner's messages as they were written.
type Journal interface {
	// Whole returns a blanked text that was made from the message with some key, with the secrets back in it.
	Whole(key, blanked string) string
}

// OwnersWords returns the text of an event as the owner wrote it. It is for agents alone.
// On a machine that did not receive the message, its secrets stay blanked.
func (s Store) OwnersWords(e *ledger.Event) string {
	if s.Journal == nil || !secret.Marked(e.Text) {
		return e.Text
	}
	return s.Journal.Whole(e.Msg, e.Text)
}
