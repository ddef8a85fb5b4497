package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"

	"seckill/internal/platform/fault"
)

// rejection says why a request is not a GraphQL request. It never quotes the request.
type rejection struct {
	status int
	err    *fault.Error
}

func reject(status int, format string, args ...any) *rejection {
	return &rejection{status: status, err: fault.New(fault.BadUserInput, format, args...)}
}

// newParams supplies the map for variables, because the decoder would make one of 5 KB.
func newParams(r *http.Request) *graphql.RawParams {
	return &graphql.RawParams{Headers: r.Header, Variables: map[string]any{}}
}

// readParams takes the operation out of a GET request, or out of the body of a POST.
func readParams(w http.ResponseWriter, r *http.Request, body []byte, params *graphql.RawParams) *rejection {
	var rejected *rejection
	switch r.Method {
	case http.MethodPost:
		rejected = decodeBody(body, params)
	case http.MethodGet:
		rejected = readQueryString(r.URL.RawQuery, params)
	default:
		w.Header().Set("Allow", "GET, POST")
		rejected = reject(http.StatusMethodNotAllowed, "Send GraphQL requests by POST or GET.")
	}
	if len(params.Query) > maxRequestBytes {
		return reject(http.StatusRequestEntityTooLarge, "The query is larger than %d KiB. Send a table as a variable.", maxRequestBytes>>10)
	}
	if rejected == nil && !namesDocument(params) {
		return reject(http.StatusBadRequest, "The request has no query.")
	}
	return rejected
}

// namesDocument leaves a persisted query, which is sent as a hash alone, for prepare to judge.
func namesDocument(params *graphql.RawParams) bool {
	return params.Query != "" || params.Extensions["persistedQuery"] != nil
}

func (h *Handler) readBody(w http.ResponseWriter, r *http.Request, buf *bytes.Buffer) *rejection {
	if !isJSON(header(r, "Content-Type")) {
		return reject(http.StatusUnsupportedMediaType, "Send the body as Content-Type: application/json, in UTF-8.")
	}
	if encoding := header(r, "Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		w.Header().Set("Accept-Encoding", "identity")
		return reject(http.StatusUnsupportedMediaType, "The body is compressed. Send it without Content-Encoding.")
	}
	// net/http lifts the read deadline at the end of the body, so it cannot cut a long operation.
	limit, fits, err := maxRequestBytes, false, error(nil)
	if r.ContentLength <= maxRequestBytes {
		fits, err = readBounded(buf, r.Body, limit)
	}
	if !fits && h.opts.MayImport != nil {
		switch refusal := h.opts.MayImport(r.Context(), Token(r)); {
		case refusal == nil:
			if limit = maxImportBytes; r.ContentLength <= maxImportBytes {
				fits, err = readBounded(buf, r.Body, limit)
			}
		case refusal.Code != fault.Forbidden:
			// An importer whose token has run out must hear that, and not that their table is too large.
			rejected := bodyTooLarge(w, limit)
			rejected.err = refusal
			return rejected
		}
	}
	switch {
	case !fits:
		return bodyTooLarge(w, limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return reject(http.StatusRequestTimeout, "The body took too long to arrive.")
	case err != nil:
		return reject(http.StatusBadRequest, "The body was cut short.")
	}
	return nil
}

func decodeBody(body []byte, params *graphql.RawParams) *rejection {
	// Some Windows tools start every UTF-8 file with a byte order mark.
	if body = bytes.TrimPrefix(body, []byte("\uFEFF")); decodeJSON(body, params) {
		return nil
	}
	switch {
	case bytes.HasPrefix(body, []byte("\x1f\x8b")):
		return reject(http.StatusBadRequest, "The body is compressed with gzip. Send it uncompressed.")
	case !utf8.Valid(body):
		return reject(http.StatusBadRequest, "The body must be JSON in UTF-8, but is in another encoding.")
	case nestsTooDeep(body):
		return reject(http.StatusBadRequest, "The body must be JSON that is nested at most %d deep.", maxJSONDepth)
	case !json.Valid(body):
		return reject(http.StatusBadRequest, "The body must be one JSON object, but is not valid JSON.")
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")):
		return reject(http.StatusBadRequest, "The body must be one JSON object. Send each operation of a batch as a request of its own.")
	default:
		return reject(http.StatusBadRequest, "The body must be one JSON object, in which query and operationName are strings, and variables and extensions are objects.")
	}
}

func bodyTooLarge(w http.ResponseWriter, limit int) *rejection {
	// On a connection that is to be kept, net/http would read more of the body before answering.
	w.Header().Set("Connection", "close")
	return reject(http.StatusRequestEntityTooLarge, "The body is larger than %d KiB.", limit>>10)
}

func readQueryString(raw string, params *graphql.RawParams) *rejection {
	if len(raw) > maxQueryStringBytes {
		return reject(http.StatusRequestURITooLong, "The query string is larger than %d KiB. Send the request by POST.", maxQueryStringBytes>>10)
	}
	values, err := url.ParseQuery(raw)
	params.Query, params.OperationName = values.Get("query"), values.Get("operationName")
	if err != nil || !utf8.ValidString(params.Query) || !utf8.ValidString(params.OperationName) {
		return reject(http.StatusBadRequest, "The query string must be URL-encoded UTF-8.")
	}
	if rejected := readObject(values, "variables", &params.Variables); rejected != nil {
		return rejected
	}
	return readObject(values, "extensions", &params.Extensions)
}

func readObject(values url.Values, name string, target *map[string]any) *rejection {
	if text := values.Get(name); text != "" && !decodeJSON([]byte(text), target) {
		return reject(http.StatusBadRequest, "%s must be a JSON object, nested at most %d deep.", name, maxJSONDepth)
	}
	return nil
}
