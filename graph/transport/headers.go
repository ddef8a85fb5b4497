package transport

import (
	"net/http"
	"strconv"
	"strings"
)

const (
	mediaJSON            = "application/json"
	mediaGraphQLResponse = "application/graphql-response+json"
	mediaEventStream     = "text/event-stream"
)

// header is r.Header.Get for a name that is already in canonical form.
func header(r *http.Request, name string) string {
	if values := r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Token returns a request's bearer token, or "" if it has none.
func Token(r *http.Request) string { return bearerToken(header(r, "Authorization")) }

// bearerToken returns the token in an Authorization value. A bare token counts,
// as socket clients often send one. Another scheme does not: it is meant for a proxy.
func bearerToken(authorization string) string {
	scheme, token, found := strings.Cut(strings.TrimSpace(authorization), " ")
	switch {
	case strings.EqualFold(scheme, "Bearer"):
		return strings.TrimSpace(token)
	case found:
		return ""
	default:
		return scheme
	}
}

// accepted is what a client's Accept header allows.
type accepted struct {
	json bool
	// graphQLResponse picks the newer JSON media type, under which the status
	// tells whether the operation ran.
	graphQLResponse bool
	// events is never implied by a wildcard: a client that can read a stream says so.
	events bool
}

func negotiate(accept []string) accepted {
	if len(accept) == 0 || len(accept) == 1 && (accept[0] == "" || accept[0] == "*/*" || accept[0] == mediaJSON) {
		return accepted{json: true}
	}
	const unlisted = -1.0
	plain, wildcard, graphQL, events := unlisted, unlisted, unlisted, unlisted
	for _, line := range accept {
		for entry := range strings.SplitSeq(line, ",") {
			media, params, _ := strings.Cut(entry, ";")
			switch strings.ToLower(strings.TrimSpace(media)) {
			case mediaJSON:
				plain = max(plain, quality(params))
			case "*/*", "application/*":
				wildcard = max(wildcard, quality(params))
			case mediaGraphQLResponse:
				graphQL = max(graphQL, quality(params))
			case mediaEventStream:
				events = max(events, quality(params))
			}
		}
	}
	if plain == unlisted {
		plain = wildcard
	}
	return accepted{
		json:            plain > 0 || graphQL > 0,
		graphQLResponse: graphQL > 0 && graphQL >= plain,
		events:          events > 0,
	}
}

// quality returns the weight that a media range's parameters give to our UTF-8 output.
func quality(params string) float64 {
	if !allowsUTF8(params) {
		return 0
	}
	if text := parameter(params, "q"); text != "" {
		if q, err := strconv.ParseFloat(text, 64); err == nil {
			return q
		}
	}
	return 1
}

// isJSON reports whether a Content-Type names JSON in UTF-8. Refusing form and
// text types keeps other sites from posting without a CORS preflight.
func isJSON(contentType string) bool {
	media, params, _ := strings.Cut(contentType, ";")
	return strings.EqualFold(strings.TrimSpace(media), mediaJSON) && allowsUTF8(params)
}

func allowsUTF8(params string) bool {
	charset := parameter(params, "charset")
	return charset == "" || strings.EqualFold(charset, "utf-8") || strings.EqualFold(charset, "utf8")
}

// parameter finds a media type's parameter without the map that package mime would allocate.
func parameter(params, name string) string {
	for param := range strings.SplitSeq(params, ";") {
		if key, value, _ := strings.Cut(param, "="); strings.EqualFold(strings.TrimSpace(key), name) {
			return strings.Trim(value, "\" \t")
		}
	}
	return ""
}
