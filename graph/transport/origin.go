package transport

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/rs/cors"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/logs"
)

// preflightSeconds is the longest that Chromium keeps a preflight's answer.
const preflightSeconds = 7200

var (
	errOrigin = fault.New(fault.Forbidden, "Pages of this origin may not open a socket. The server lists those that may in SECKILL_ORIGINS.")

	originForm = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://((\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?$`)
)

// ParseOrigins rewrites origins as browsers send them, since an entry in any other spelling would never match.
func ParseOrigins(typed []string) ([]string, error) {
	var origins []string
	for origin := range strings.FieldsSeq(strings.ToLower(strings.Join(typed, " "))) {
		origin = strings.TrimSuffix(origin, "/")
		switch {
		case origin != "*" && !originForm.MatchString(origin):
			return nil, errors.New("must be * or origins without a path, such as https://shop.example.com,https://*.example.com")
		case strings.HasPrefix(origin, "https:"):
			origin = strings.TrimSuffix(origin, ":443")
		case strings.HasPrefix(origin, "http:"):
			origin = strings.TrimSuffix(origin, ":80")
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

// newCORS returns nil for no origins, which the library would take for all.
// Cookies stay disallowed, as a session travels in a header.
func newCORS(origins []string) *cors.Cors {
	if len(origins) == 0 {
		return nil
	}
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"ETag", logs.RequestIDHeader},
		MaxAge:         preflightSeconds,
	})
}

// mayOpenSocket applies the CORS origins to sockets, which browsers open for any page.
func (h *Handler) mayOpenSocket(r *http.Request) bool {
	origin := header(r, "Origin")
	if origin == "" || h.cors != nil && h.cors.OriginAllowed(r) {
		return true
	}
	page, err := url.Parse(origin)
	return err == nil && strings.EqualFold(page.Host, r.Host)
}
