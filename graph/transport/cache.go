package transport

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"
)

// publicCacheControl is short enough for stock figures, and still turns a crowd's
// refreshes into one a second. "public" lets requests that carry a token share the answer.
var publicCacheControl = []string{"public, max-age=1"}

// sendPrepared lets caches keep the answer to a GET, if it has only cacheable fields.
func (h *Handler) sendPrepared(w http.ResponseWriter, r *http.Request, accept accepted, answer *preparedAnswer) {
	if r.Method == http.MethodGet && answer.tag != "" {
		tag := answer.tag
		if accept.graphQLResponse {
			tag = strings.TrimSuffix(tag, `"`) + `-g"`
		}
		headers := w.Header()
		headers["Cache-Control"], headers["Etag"] = publicCacheControl, []string{tag}
		// One line, as older caches read only the last.
		headers["Vary"] = []string{strings.Join(append([]string{"Accept"}, headers["Vary"]...), ", ")}
		if holdsTag(r.Header["If-None-Match"], tag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	encoded := answer.encoded
	if answer.advance != nil {
		encoded = answer.advance(encoded)
	}
	h.send(w, accept, http.StatusOK, encoded)
}

// entityTag depends on nothing but the answer, so that all instances agree.
func entityTag(data []byte) string {
	sum := sha256.Sum256(data)
	return `"` + base64.RawURLEncoding.EncodeToString(sum[:16]) + `"`
}

// holdsTag compares weakly, because a proxy that compresses an answer weakens its tag.
func holdsTag(ifNoneMatch []string, tag string) bool {
	for _, line := range ifNoneMatch {
		for held := range strings.SplitSeq(line, ",") {
			if held = strings.TrimPrefix(strings.TrimSpace(held), "W/"); held == tag || held == "*" {
				return true
			}
		}
	}
	return false
}
