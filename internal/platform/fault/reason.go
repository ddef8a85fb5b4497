package fault

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// Value is a named fact, with which a client can say a message in another language.
type Value struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// Fill replaces each {name} in a template with the next of facts, and returns the facts by name.
func Fill(template string, facts ...any) (filled string, values []Value) {
	filled = placeholder.ReplaceAllStringFunc(template, func(name string) string {
		values = append(values, Value{name[1 : len(name)-1], fmt.Sprint(facts[len(values)])})
		return values[len(values)-1].Value
	})
	return filled, values
}

// Because returns an Error with a reason, and a message from Fill. Clients rely on reasons and on the names of values.
func Because(code Code, reason, template string, facts ...any) *Error {
	message, values := Fill(template, facts...)
	return &Error{Code: code, Reason: reason, Message: message, Values: values}
}

// Invalid refuses the value of an input field. The template continues a sentence that
// starts with the field's name: Invalid("stock", "TOO_LARGE", "must be at most {max}", 10).
func Invalid(field, reason, template string, facts ...any) *Error {
	e := Because(InvalidInput, reason, template, facts...).At(field)
	e.Message = field + " " + e.Message + "."
	return e
}

// At returns a copy that blames an input field.
func (e Error) At(field string) *Error {
	e.Field = field
	return &e
}

// All returns the first of errs. If that is about input, it carries the first fault of each other field too.
func All(errs ...error) error {
	first := cmp.Or(errs...)
	if !Is(first, InvalidInput) {
		return first
	}
	var found []*Error
	for _, err := range errs {
		if !Is(err, InvalidInput) {
			continue
		}
		for _, one := range As(err).List() {
			if !slices.ContainsFunc(found, func(other *Error) bool { return other.Field == one.Field }) {
				found = append(found, one)
			}
		}
	}
	all := *found[0]
	all.Others = found[1:]
	return &all
}

// List returns the error and its Others.
func (e *Error) List() []*Error { return append([]*Error{e}, e.Others...) }
