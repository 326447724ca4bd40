// Package wording is the catalogue of the templates that ulika renders. Each name
// is declared here once, tied to the type of its data.
//
// Users' overrides refer to the fields by name, so a field may be added, but never
// renamed, removed or given another type. templates.Data says how each type is shown.
package wording

import (
	"reflect"
	"time"

	"ulika/ledger"
	"ulika/templates"
)

// A Template is the name of a template whose data is the struct T.
type Template[T any] string

// Line renders the template as one line of a card.
func (t Template[T]) Line(w templates.Writer, data T) templates.Text {
	return t.Fit(w, data, templates.LineWidth)
}

// Fit renders the template as one line of at most width.
func (t Template[T]) Fit(w templates.Writer, data T, width int) templates.Text {
	return w.Fit(string(t), Fields(data), width)
}

// Block renders the template as a message.
func (t Template[T]) Block(w templates.Writer, data T) templates.Text {
	return w.Block(string(t), Fields(data))
}

// A Word is the name of a template that has no data.
type Word string

// Line renders the template as one line of a card.
func (t Word) Line(w templates.Writer) templates.Text { return w.Line(string(t), nil) }

// Block renders the template as a message.
func (t Word) Block(w templates.Writer) templates.Text { return w.Block(string(t), nil) }

// Plain renders the template as one line with no markup.
func (t Word) Plain(w templates.Writer) string { return w.Word(string(t)) }

// Fields returns a struct's fields by name, with those of its embedded structs among them.
func Fields(data any) templates.Data {
	fields := templates.Data{}
	addFields(fields, reflect.ValueOf(data))
	return fields
}

func addFields(to templates.Data, from reflect.Value) {
	for field, value := range from.Fields() {
		switch {
		case field.Anonymous:
			addFields(to, value)
		case value.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct:
			list := make([]templates.Data, value.Len())
			for i := range list {
				list[i] = Fields(value.Index(i).Interface())
			}
			to[field.Name] = list
		default:
			to[field.Name] = value.Interface()
		}
	}
}

// Data that templates of several topics share.
type (
	// Item names a task, a promise or an ask.
	Item struct {
		ID         templates.Text
		Title, Who string
		Project    string // empty on a card while only one is active
		Self, Open bool
		Retold     bool // it rests on the agent's account of the owner's words
		Made, Due  time.Time
	}
	CountData struct{ Count int }
	NameData  struct{ Name string }
	// None is for a template with no data where a Template is needed.
	None struct{}
)

// Of returns the data that names an item.
func Of(it *ledger.Item) Item {
	return Item{
		ID: ID(it), Title: it.Title, Project: it.Project(), Retold: it.Origin().Said != "" && !it.Origin().Heard,
		Who:  it.Origin().Who,
		Self: it.Type == ledger.Task && it.Src == ledger.SrcSelf, Open: it.Open(), Made: it.Origin().TS, Due: it.Due,
	}
}

// ID returns an item's label as text that is never shortened. With no item it is empty.
func ID(it *ledger.Item) templates.Text {
	if it == nil {
		return ""
	}
	return templates.Verbatim(it.Label)
}
