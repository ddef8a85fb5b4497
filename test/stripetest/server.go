// Package stripetest is a stand-in for the part of Stripe that seckill uses.
// Unlike stripe-mock it keeps state, so that a test can stage a race or an
// outage. It sends a webhook only when told to, so by default every one is lost.
package stripetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// WebhookSecret is what the server signs events with.
const WebhookSecret = "whsec_stripetest"

// Call is a kind of request.
type Call string

// The requests that the server answers.
const (
	CreateSession Call = "POST /v1/checkout/sessions"
	GetSession    Call = "GET /v1/checkout/sessions/{id}"
	ListSessions  Call = "GET /v1/checkout/sessions"
	ExpireSession Call = "POST /v1/checkout/sessions/{id}/expire"
	CreateRefund  Call = "POST /v1/refunds"
	ListRefunds   Call = "GET /v1/refunds"
	ListDisputes  Call = "GET /v1/disputes"
)

// Owner is a test, or whatever else runs a server.
type Owner interface {
	Cleanup(func())
	Errorf(format string, args ...any)
	Logf(format string, args ...any)
}

// Rate is how many requests Stripe takes in a second from a sandbox, or on one endpoint.
const Rate = 25

// Server is one Stripe account in both modes, and another account beside it. It is safe for concurrent use.
type Server struct {
	// URL is the API's address.
	URL string

	t   Owner
	mux *http.ServeMux
	mu  sync.Mutex
	// sessions are in the order of their creation.
	sessions []*session
	// byID finds a session by its own id or its payment intent's.
	byID    map[string]*session
	serials map[string]int
	// accounts are found by key.
	accounts     map[string]*account
	events       int
	managed      bool
	holdRefunds  bool
	shortBalance bool

	rate int
	// admitted are the times of the requests in the last second, and throttled counts those that got a 429.
	admitted  []time.Time
	throttled int
	latency   func() time.Duration

	down bool
	// hung is closed when a hang ends, and nil while there is none.
	hung   chan struct{}
	calls  map[Call]int
	drops  map[Call]int
	fails  map[Call][]reply
	before map[Call]func()
}

type object = map[string]any

type handler func(*account, *http.Request) reply

type reply struct {
	status   int
	body     object
	replayed bool
}

// saved is what an idempotency key remembers.
type saved struct {
	request string
	reply   reply
}

// New starts a server that stops with the test.
func New(t Owner) *Server {
	s := Unstarted(t, "")
	server := httptest.NewServer(s)
	s.URL = server.URL
	t.Cleanup(func() {
		s.Up()
		server.Close()
	})
	return s
}

// Unstarted returns a server that opens no socket. Its owner has the requests to url served by it.
func Unstarted(t Owner, url string) *Server {
	s := &Server{
		URL: url, t: t, managed: true, mux: http.NewServeMux(), rate: Rate, latency: func() time.Duration { return 0 },
		byID: map[string]*session{}, serials: map[string]int{}, accounts: accountsByKey(),
		calls: map[Call]int{}, drops: map[Call]int{},
		fails: map[Call][]reply{}, before: map[Call]func(){},
	}
	for call, answer := range map[Call]handler{
		CreateSession: s.createSession, GetSession: s.getSession, ExpireSession: s.expireSession,
		CreateRefund: s.createRefund, ListRefunds: s.listRefunds, ListSessions: s.listSessions, ListDisputes: s.listDisputes,
	} {
		s.mux.HandleFunc(string(call), func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, call, answer) })
	}
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Handle adds a route beside the API, such as a pay page at /pay/{id}, where the sessions' URLs lead.
func (s *Server) Handle(pattern string, handler http.HandlerFunc) { s.mux.HandleFunc(pattern, handler) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request, call Call, answer handler) {
	if r.ParseForm() != nil {
		panic(http.ErrAbortHandler)
	}
	s.mu.Lock()
	s.calls[call]++
	hung, before, latency, admitted := s.hung, s.before[call], s.latency(), s.admit()
	if admitted {
		delete(s.before, call)
	}
	s.mu.Unlock()
	if !admitted {
		send(w, failure(http.StatusTooManyRequests, "rate_limit", ""))
		return
	}
	time.Sleep(latency)
	if hung != nil {
		select {
		case <-hung:
		case <-r.Context().Done():
			return
		}
	}
	if before != nil {
		before()
	}

	s.mu.Lock()
	result := s.answerOnce(r, call, answer)
	drop := s.drops[call] > 0
	if drop {
		s.drops[call]--
	}
	s.mu.Unlock()
	if drop {
		panic(http.ErrAbortHandler)
	}
	send(w, result)
}

// admit counts a request against the rate limit, unless that is used up.
func (s *Server) admit() bool {
	s.admitted = slices.DeleteFunc(s.admitted, func(at time.Time) bool { return time.Since(at) >= time.Second })
	if len(s.admitted) >= s.rate {
		s.throttled++
		return false
	}
	s.admitted = append(s.admitted, time.Now())
	return true
}

func send(w http.ResponseWriter, result reply) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Request-Id", "req_test")
	if result.replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	w.WriteHeader(result.status)
	_ = json.NewEncoder(w).Encode(result.body)
}

// answerOnce saves errors under their key too, as Stripe does once it has begun on a request.
func (s *Server) answerOnce(r *http.Request, call Call, answer handler) reply {
	if s.down {
		return failure(http.StatusServiceUnavailable, "", "")
	}
	given := r.Header.Get("Authorization")
	a := s.accounts[strings.TrimPrefix(given, "Bearer ")]
	if a == nil {
		return reply{status: http.StatusUnauthorized, body: object{"error": object{
			"type": "invalid_request_error", "message": "Invalid API key: " + given,
		}}}
	}
	wholeAccount := (call == ListRefunds || call == ListSessions) && !r.Form.Has("payment_intent")
	if strings.HasPrefix(given, "Bearer rk_") && (wholeAccount || call == ListDisputes) {
		return failure(http.StatusForbidden, "", "")
	}
	key, request := r.Header.Get("Idempotency-Key"), r.URL.Path+"?"+r.Form.Encode()
	if first, seen := a.replies[key]; seen {
		if first.request != request {
			return reply{status: http.StatusBadRequest, body: object{"error": object{"type": "idempotency_error"}}}
		}
		first.reply.replayed = true
		return first.reply
	}
	var result reply
	if staged := s.fails[call]; len(staged) > 0 {
		result, s.fails[call] = staged[0], staged[1:]
	} else {
		result = answer(a, r)
	}
	if key != "" && r.Method == http.MethodPost && result.status != http.StatusTooManyRequests {
		a.replies[key] = saved{request, result}
	}
	return result
}

func success(body object) reply { return reply{status: http.StatusOK, body: body} }

func failure(status int, code, param string) reply {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	return reply{status: status, body: object{"error": object{
		"type": kind, "code": code, "param": param, "message": fmt.Sprint(http.StatusText(status), " ", code),
	}}}
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}
