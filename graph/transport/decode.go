package transport

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"
)

// readBounded reads r to its end. It stops early, and reports that the input
// does not fit, once it holds more than maxRequestBytes. The buffer grows with
// what arrives, so a client cannot reserve memory by announcing a length.
func readBounded(buf *bytes.Buffer, r io.Reader, limit int) (fits bool, err error) {
	for err == nil && buf.Len() <= limit {
		buf.Grow(bytes.MinRead)
		space := buf.AvailableBuffer()
		var n int
		n, err = r.Read(space[:cap(space)])
		buf.Write(space[:n])
	}
	if err == io.EOF {
		err = nil
	}
	return buf.Len() <= limit, err
}

// decodeJSON reports whether text is one JSON value that fits target. The
// decoder's error is dropped because it quotes the text, which may hold a
// password. Strings are copied, so the caller may reuse text.
func decodeJSON(text []byte, target any) bool {
	if !utf8.Valid(text) || nestsTooDeep(text) {
		return false
	}
	rest, err := json.Parse(text, target, json.UseNumber|json.DontMatchCaseInsensitiveStructFields)
	return err == nil && len(rest) == 0
}

func nestsTooDeep(text []byte) bool {
	// Counting is vectorised, and settles nearly every request.
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) <= maxJSONDepth {
		return false
	}
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			if depth++; depth > maxJSONDepth {
				return true
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return false
}
