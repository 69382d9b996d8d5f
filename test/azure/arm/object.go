package arm

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Object is a JSON object. Resources are kept untyped so that, as in Azure, they can hold
// fields that a client's SDK does not know. Paths separate keys with dots.
type Object map[string]any

// Parse reads a JSON object.
func Parse(text []byte) (Object, error) {
	var object map[string]any
	if err := json.Unmarshal(text, &object); err != nil {
		return nil, fmt.Errorf("parse resource: %w", err)
	}
	return Object(object).Clone(), nil
}

// Ref is a reference to another resource.
func Ref(id string) Object { return Object{"id": id} }

// String returns the JSON, with keys sorted.
func (o Object) String() string {
	text, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Clone copies deeply and drops nulls. In the copy, every list of objects is a []Object.
func (o Object) Clone() Object {
	clone := make(Object, len(o))
	for key, value := range o {
		if value != nil {
			clone[key] = cloneValue(value)
		}
	}
	return clone
}

func cloneValue(value any) any {
	switch value := value.(type) {
	case Object:
		return value.Clone()
	case map[string]any:
		return Object(value).Clone()
	case []Object:
		list := make([]Object, len(value))
		for i, item := range value {
			list[i] = item.Clone()
		}
		return list
	case []any:
		objects, texts := []Object{}, []string{}
		for _, item := range value {
			switch item := cloneValue(item).(type) {
			case Object:
				objects = append(objects, item)
			case string:
				texts = append(texts, item)
			}
		}
		switch len(value) {
		case len(objects):
			return objects
		case len(texts):
			return texts
		}
	case int:
		return float64(value)
	}
	return value
}

func at[T any](o Object, path string) T {
	for {
		key, rest, nested := strings.Cut(path, ".")
		if !nested {
			value, _ := o[key].(T)
			return value
		}
		o, _ = o[key].(Object)
		path = rest
	}
}

// Text returns the string at a path, or "".
func (o Object) Text(path string) string { return at[string](o, path) }

// Texts returns the list of strings at a path, or nil.
func (o Object) Texts(path string) []string { return at[[]string](o, path) }

// Child returns the object at a path, or nil.
func (o Object) Child(path string) Object { return at[Object](o, path) }

// List returns the list of objects at a path, or nil.
func (o Object) List(path string) []Object { return at[[]Object](o, path) }

// Set stores a value at a path, making the objects on the way.
func (o Object) Set(path string, value any) {
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		o[key] = value
		return
	}
	if o.Child(key) == nil {
		o[key] = Object{}
	}
	o.Child(key).Set(rest, value)
}

// Add appends to the list at a path.
func (o Object) Add(path string, items ...Object) { o.Set(path, append(o.List(path), items...)) }

func (o Object) setDefault(path string, value any) {
	if at[any](o, path) == nil {
		o.Set(path, value)
	}
}

// merge applies a PATCH: objects merge, and everything else is replaced.
func (o Object) merge(patch Object) {
	for key, value := range patch {
		if nested, isObject := value.(Object); isObject && key != "tags" && o.Child(key) != nil {
			o.Child(key).merge(nested)
		} else {
			o[key] = value
		}
	}
}

// walk visits every object below o, with the key that holds it. It descends where visit
// returns true.
func (o Object) walk(visit func(key string, object Object) bool) {
	for key, value := range o {
		list, _ := value.([]Object)
		if object, isObject := value.(Object); isObject {
			list = []Object{object}
		}
		for _, object := range list {
			if visit(key, object) {
				object.walk(visit)
			}
		}
	}
}
