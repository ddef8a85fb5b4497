package logs

import (
	"log/slog"
	"net/http"
	"regexp"
	"strings"
)

// RequestIDHeader carries the name of a request. The server replaces a value that is not fit for the log.
const RequestIDHeader = "X-Request-Id"

// traceparentLength is that of the four parts that every version of W3C Trace Context begins with.
const traceparentLength = 55

var traceparentStart = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)

// Request names a request in a line, by its id and by its traceparent if that is valid. Nil adds nothing.
func Request(r *http.Request) slog.Attr {
	if r == nil {
		return slog.Attr{}
	}
	id := slog.String("request", r.Header.Get(RequestIDHeader))
	if parent := traceparent(r.Header["Traceparent"]); parent != "" {
		return slog.GroupAttrs("", id, slog.String("traceparent", parent))
	}
	return id
}

// traceparent leaves out what a later version appends, which could be any text.
func traceparent(values []string) string {
	if len(values) != 1 || len(values[0]) < traceparentLength {
		return ""
	}
	known, rest := values[0][:traceparentLength], values[0][traceparentLength:]
	version, trace, parent := known[:2], known[3:35], known[36:52]
	switch {
	case !traceparentStart.MatchString(known), version == "ff":
	case strings.Trim(trace, "0") == "", strings.Trim(parent, "0") == "":
	case rest == "", version != "00" && rest[0] == '-':
		return known
	}
	return ""
}
