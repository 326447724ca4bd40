// Package store is the ledger as the verbs and the tick use it: at the present
// time, with its proof files, and with lock waits that end with their context.
package store

import (
	"context"
	"time"

	"ulika/internal/sys/secret"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A Store is one workspace's ledger.
type Store struct {
	File    *ledger.File
	Proofs  proof.Files
	Witness Witness
	Vault   secret.Vault
	Journal Journal
	Now     func() time.Time // in the workspace's zone
}

// A Rule gets the state under the ledger's lock, and returns events or a refusal.
type Rule = func(*ledger.State) ([]ledger.Event, error)

// An ItemRule is a Rule about one item.
type ItemRule = func(*ledger.State, *ledger.Item) ([]ledger.Event, error)

// Read returns the live items, and what the scope adds to them.
func (s Store) Read(ctx context.Context, scope ledger.Scope) (*ledger.State, error) {
	return s.File.WithContext(ctx).Read(scope)
}

// Recent reads as far back as ledger.Memory.
func (s Store) Recent(ctx context.Context) (*ledger.State, error) {
	return s.Read(ctx, ledger.Recent(s.Now()))
}

// Find reads the item that an id means.
func (s Store) Find(ctx context.Context, id string) (*ledger.State, *ledger.Item, error) {
	state, err := s.Read(ctx, ledger.Scope{IDs: []string{id}})
	if err != nil {
		return nil, nil, err
	}
	it, err := state.Find(id)
	return state, it, err
}

// Update appends what a rule returns.
func (s Store) Update(ctx context.Context, scope ledger.Scope, rule Rule) ([]ledger.Event, error) {
	return s.witnessed(s.File.WithContext(ctx).Update(s.Now(), scope, rule))
}

// witnessed tells the Witness of a write, and passes its outcome on.
func (s Store) witnessed(written []ledger.Event, err error) ([]ledger.Event, error) {
	if len(written) > 0 {
		s.Witness.Note(written[0].TS)
	}
	return written, err
}

// Change runs a rule on the item that an id means, and returns the item as the rule saw it.
func (s Store) Change(ctx context.Context, id string, rule ItemRule) (it *ledger.Item, written []ledger.Event, err error) {
	written, err = s.Update(ctx, ledger.Scope{IDs: []string{id}}, func(state *ledger.State) (_ []ledger.Event, err error) {
		if it, err = state.Find(id); err != nil {
			return nil, err
		}
		return rule(state, it)
	})
	return it, written, err
}

// Revisit appends what a rule makes of an item that was read earlier, as it is now. If it is gone, nothing is written.
func (s Store) Revisit(
	ctx context.Context, was *ledger.Item, rule func(*ledger.State, *ledger.Item) []ledger.Event,
) ([]ledger.Event, error) {
	return s.Update(ctx, ledger.Scope{IDs: []string{was.ID}}, func(state *ledger.State) ([]ledger.Event, error) {
		if it := state.Same(was); it != nil {
			return rule(state, it), nil
		}
		return nil, nil
	})
}

// Create makes items under the next free ids.
func (s Store) Create(ctx context.Context, events ...ledger.Event) ([]ledger.Event, error) {
	return s.witnessed(s.File.WithContext(ctx).Create(s.Now(), events...))
}

// Append writes events that depend on no rule.
func (s Store) Append(ctx context.Context, events ...ledger.Event) error {
	_, err := s.Update(ctx, ledger.Scope{}, func(*ledger.State) ([]ledger.Event, error) { return events, nil })
	return err
}
