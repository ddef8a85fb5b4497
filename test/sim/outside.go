package sim

import (
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/account/idp/issuer"
	"seckill/test/drandtest"
	"seckill/test/stripetest"
)

const (
	// endpointsURL is the shop's own server. Only for a loopback name does the program take plain HTTP.
	endpointsURL = "http://localhost"
	smsSecret    = "whsec_c2ltdWxhdGVkIHNlbmRlciBvZiB0ZXh0IG1lc3NhZ2Vz"
)

// outside is the servers that the program calls.
type outside struct {
	stripe *stripetest.Server
	// stripeKey is the one that the next instance gets.
	stripeKey string
	issuer    *issuer.Issuer
	// relay is nil on a day without a beacon.
	relay *drandtest.Relay
	// codes has the latest code by phone number, and receivers each webhook's receiver by its name.
	codes, receivers sync.Map
	// stripeHangsUntil is a moment.
	stripeHangsUntil atomic.Int64
}

// serveStripe lets the requests that have hung go on one at a time. One whose caller has given up has no effect.
func (d *day) serveStripe(w http.ResponseWriter, r *http.Request) {
	if wait := time.Duration(d.stripeHangsUntil.Load()) - d.now(); wait > 0 {
		// net/http notices that a caller has gone only once the body is read.
		_ = r.ParseForm()
		if d.scheduler.wait(d.scheduler.newTask(0), wait); r.Context().Err() != nil {
			return
		}
	}
	d.stripe.ServeHTTP(w, r)
}

func (d *day) serveOutside() {
	d.stripe, d.issuer = stripetest.Unstarted(d.t, "http://stripe.test"), issuer.New("http://id.test")
	d.stripeKey = oneOf(d, stripetest.Key, stripetest.LiveKey)
	endpoints := http.NewServeMux()
	endpoints.HandleFunc("POST /sms", func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Data struct{ Phone, Code string } }
		if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		d.codes.Store(message.Data.Phone, message.Data.Code)
	})
	endpoints.HandleFunc("POST /webhooks/{name}", func(w http.ResponseWriter, r *http.Request) {
		found, _ := d.receivers.Load(r.PathValue("name"))
		found.(*receiver).ServeHTTP(w, r)
	})
	if d.chance(40) {
		d.relay = drandtest.NewChain(d.t).Relay()
		d.history.Chain = d.relay.Chain.Hash
		endpoints.Handle("GET /"+d.history.Chain+"/", d.relay)
	}
	for address, handler := range map[string]http.Handler{
		"stripe.test:80": http.HandlerFunc(d.serveStripe), "id.test:80": d.issuer.Handler(), "localhost:80": endpoints,
	} {
		server, listener := &http.Server{Handler: handler}, d.network.listen(address)
		go func() { _ = server.Serve(listener) }()
		d.t.Cleanup(func() { _ = server.Close() })
	}
}
