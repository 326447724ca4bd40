// Package fields lists the fields of a struct by name, as a template sees them.
package fields

import "reflect"

// A Struct stands for the fields of a struct, with those of its embedded structs among them.
type Struct struct{ value reflect.Value }

// Of returns the fields of a struct.
func Of(data any) Struct { return Struct{reflect.ValueOf(data)} }

// All yields each field's name and value. A slice of structs is yielded as a []Struct.
func (s Struct) All(yield func(name string, value any) bool) { s.each(yield) }

func (s Struct) each(yield func(string, any) bool) bool {
	for i := range s.value.NumField() {
		field, value := s.value.Type().Field(i), s.value.Field(i)
		var more bool
		switch {
		case field.Anonymous:
			more = Struct{value}.each(yield)
		case value.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct:
			list := make([]Struct, value.Len())
			for i := range list {
				list[i] = Struct{value.Index(i)}
			}
			more = yield(field.Name, list)
		default:
			more = yield(field.Name, value.Interface())
		}
		if !more {
			return false
		}
	}
	return true
}
