// Package logs makes the program's log: its formats, the names of a request in it, and a queue that keeps it from blocking.
package logs

import (
	"io"
	"log/slog"
)

// Format is how lines are written.
type Format string

// JSON is one object a line. Any other format is slog's key=value text.
const JSON Format = "json"

// Logger returns a log that writes each line to w with one call.
func (f Format) Logger(w io.Writer) *slog.Logger {
	if f != JSON {
		return slog.New(slog.NewTextHandler(w, nil))
	}
	return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{ReplaceAttr: withUnit}))
}

// withUnit spells a duration as the text format does. JSON's would be a bare number of nanoseconds.
func withUnit(_ []string, attr slog.Attr) slog.Attr {
	if attr.Value.Kind() == slog.KindDuration {
		attr.Value = slog.StringValue(attr.Value.Duration().String())
	}
	return attr
}
