// Package record holds OpenStack's objects as the JSON that its APIs exchange. Tests compare
// whole objects and the fake filters on any field, so neither can use a fixed struct.
package record

import (
	"encoding/json"
	"fmt"
)

// Record is a JSON object. Its accessors return the zero value for a missing or null field.
type Record map[string]any

// ID returns the id field.
func (r Record) ID() string { return r.Text("id") }

// Text returns a field as a string.
func (r Record) Text(field string) string {
	if r[field] == nil {
		return ""
	}
	return fmt.Sprint(r[field])
}

// Texts returns a list of strings.
func (r Record) Texts(field string) []string { return convert[[]string](r[field]) }

// Child returns a nested object.
func (r Record) Child(field string) Record { return convert[Record](r[field]) }

// Children returns a list of nested objects.
func (r Record) Children(field string) []Record { return convert[[]Record](r[field]) }

// First returns the first of a list of nested objects.
func (r Record) First(field string) Record {
	if children := r.Children(field); len(children) > 0 {
		return children[0]
	}
	return nil
}

// String returns the JSON, with sorted keys.
func (r Record) String() string { return string(encode(r)) }

func convert[V any](field any) V {
	value, ok := field.(V)
	if !ok && field != nil {
		if err := json.Unmarshal(encode(field), &value); err != nil {
			panic(err)
		}
	}
	return value
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
