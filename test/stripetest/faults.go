package stripetest

import "time"

// SetRate changes how many requests the server takes in a second. Further ones get a 429.
func (s *Server) SetRate(rate int) {
	defer s.lock()()
	s.rate = rate
}

// Throttled counts the requests that got a 429.
func (s *Server) Throttled() int {
	defer s.lock()()
	return s.throttled
}

// SetLatency has each request wait for as long as latency says before it is carried out.
func (s *Server) SetLatency(latency func() time.Duration) {
	defer s.lock()()
	s.latency = latency
}

// Down answers every request with a 503, until Up.
func (s *Server) Down() {
	defer s.lock()()
	s.down = true
}

// Hang holds every request until Up. One whose caller gives up first has no effect.
func (s *Server) Hang() {
	defer s.lock()()
	if s.hung == nil {
		s.hung = make(chan struct{})
	}
}

// Up ends Down and Hang.
func (s *Server) Up() {
	defer s.lock()()
	s.down = false
	if s.hung != nil {
		close(s.hung)
		s.hung = nil
	}
}

// DropReplies carries out the next n requests of a kind, and cuts the
// connection in place of each reply. Zero ends it. The provider retries by
// itself, so it takes several to make a call fail.
func (s *Server) DropReplies(call Call, n int) {
	defer s.lock()()
	s.drops[call] = n
}

// FailNext answers the next request of a kind with an error, which its idempotency key then replays.
func (s *Server) FailNext(call Call, status int, code string) {
	defer s.lock()()
	s.fails[call] = append(s.fails[call], failure(status, code, ""))
}

// Before runs fn once, when the next request of a kind has arrived and is not yet carried out.
func (s *Server) Before(call Call, fn func()) {
	defer s.lock()()
	s.before[call] = fn
}

// ForgetKeys drops the idempotency keys, as Stripe may after 24 hours.
func (s *Server) ForgetKeys() {
	defer s.lock()()
	for _, a := range s.accounts {
		clear(a.replies)
	}
}

// Calls counts the requests of a kind that have arrived, answered or not.
func (s *Server) Calls(call Call) int {
	defer s.lock()()
	return s.calls[call]
}
