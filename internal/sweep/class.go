package sweep

import "errors"

// Class says what the engine does about a failed step.
type Class int

const (
	// Permanent errors, such as a denial, fail the step and those after it at once.
	// It is the class of an error that has none.
	Permanent Class = iota
	// Transient errors, such as throttling or a lost connection, are retried.
	Transient
	// InUse errors are retried until nothing else has made progress for a minute.
	// The text should name the holder, or the likely one.
	InUse
	// Conflict means that the object changed since it was judged, so it is judged again.
	Conflict
	// Fatal errors, such as a lock or expired credentials, stop all writes.
	Fatal
)

// Mark gives err a class. It returns nil for nil.
func (c Class) Mark(err error) error {
	if err == nil {
		return nil
	}
	return &classedError{class: c, err: err}
}

// ClassOf returns the outermost class that err was marked with.
func ClassOf(err error) Class {
	if classed, ok := errors.AsType[*classedError](err); ok {
		return classed.class
	}
	return Permanent
}

type classedError struct {
	class Class
	err   error
}

func (e *classedError) Error() string { return e.err.Error() }
func (e *classedError) Unwrap() error { return e.err }
