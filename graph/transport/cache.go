package transport

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
)

// publicCacheControl is short enough for stock figures, and still turns a crowd's
// refreshes into one a second. "public" lets requests that carry a token share the answer.
const publicCacheControl = "public, max-age=1"

type privateKey struct{}

// KeepPrivate keeps the answer that is being made under ctx out of every cache.
func KeepPrivate(ctx context.Context) {
	if private, watched := ctx.Value(privateKey{}).(*atomic.Bool); watched {
		private.Store(true)
	}
}

// answerPublic runs a GET of public fields, and lets caches keep the answer
// unless it has errors or turns out to depend on the caller.
func (h *Handler) answerPublic(ctx context.Context, w http.ResponseWriter, r *http.Request, accept accepted, op *graphql.OperationContext) {
	var private atomic.Bool
	resp := h.execute(context.WithValue(ctx, privateKey{}, &private), op)
	if private.Load() || len(resp.Errors) > 0 || len(resp.Extensions) > 0 {
		h.answer(w, accept, resp)
		return
	}
	tag := entityTag(resp.Data, accept)
	headers := w.Header()
	headers.Set("Cache-Control", publicCacheControl)
	headers.Set("ETag", tag)
	// One line, as older caches read only the last.
	headers.Set("Vary", strings.Join(append([]string{"Accept"}, headers["Vary"]...), ", "))
	if holdsTag(r.Header["If-None-Match"], tag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	h.answer(w, accept, resp)
}

// entityTag depends on nothing but the answer and its media type, so that all instances agree.
func entityTag(data []byte, accept accepted) string {
	sum := sha256.Sum256(data)
	tag := base64.RawURLEncoding.EncodeToString(sum[:16])
	if accept.graphQLResponse {
		tag += "-g"
	}
	return `"` + tag + `"`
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
