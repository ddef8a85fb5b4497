package transport

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"strconv"
	"sync/atomic"

	"seckill/internal/platform/logs"
)

// soundID is what a proxy's id must look like to be kept, since it goes into the log.
var soundID = regexp.MustCompile(`^[\w.=-]{1,100}$`)

// WithRequestID names each request, in its reply and for the log. A name that a proxy has given it is kept.
func WithRequestID(next http.Handler) http.Handler {
	prefix := rand.Text()[:8] + "-"
	var count atomic.Uint64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := r.Header[logs.RequestIDHeader]
		if len(id) != 1 || !soundID.MatchString(id[0]) {
			id = []string{prefix + strconv.FormatUint(count.Add(1), 36)}
			r.Header[logs.RequestIDHeader] = id
		}
		w.Header()[logs.RequestIDHeader] = id
		next.ServeHTTP(w, r)
	})
}
