package feed

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACodeHasFailedOnlyIfTheEndpointSaysSoOrIsNotReached(t *testing.T) {
	answer := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	waiting, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	for name, c := range map[string]struct {
		handler     http.HandlerFunc
		unconfirmed bool
	}{
		"too slow": {func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			giveUp()
			<-r.Context().Done()
		}, true},
		"hangs up":        {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true},
		"gateway timeout": {answer(http.StatusGatewayTimeout), true},
		"fails":           {answer(http.StatusInternalServerError), false},
		"redirects":       {answer(http.StatusFound), false},
		"is not there":    {nil, false},
	} {
		server, ctx := httptest.NewServer(c.handler), t.Context()
		if c.handler == nil {
			server.Close()
		} else if name == "too slow" {
			ctx = waiting
		}
		endpoint, err := NewEndpoint(server.URL, "whsec_c2Vja2lsbCB0ZXN0cyBvZiBwaG9uZSBjb2Rlcw==")
		require.NoError(t, err)
		err = endpoint.SendPhoneCode(ctx, "+8613800138000", "123456", time.Now())
		server.Close()
		require.Error(t, err, name)
		assert.Equal(t, c.unconfirmed, errors.Is(err, ErrUnconfirmed), name)
	}
}
