package stripetest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// The keys that the server accepts. Any other gets a 401.
const (
	Key     = "sk_test_stripetest"
	LiveKey = "sk_live_stripetest"
	// SecondKey and SecondLiveKey see what Key and LiveKey see.
	SecondKey     = "sk_test_second"
	SecondLiveKey = "sk_live_second"
	// RestrictedKey and RestrictedLiveKey do too, but get a 403 for disputes and for lists over the whole account.
	RestrictedKey     = "rk_test_stripetest"
	RestrictedLiveKey = "rk_live_stripetest"
	// OtherKey and OtherLiveKey belong to another account.
	OtherKey     = "sk_test_other"
	OtherLiveKey = "sk_live_other"
)

// account is one mode of one account. It sees no object of any other.
type account struct {
	live bool
	// The objects are in the order of their creation.
	sessions []*session
	refunds  []*refund
	disputes []*dispute
	// replies are kept by idempotency key.
	replies map[string]saved
}

func accountsByKey() map[string]*account {
	byKey := map[string]*account{}
	for _, keys := range [][]string{
		{Key, SecondKey, RestrictedKey}, {LiveKey, SecondLiveKey, RestrictedLiveKey}, {OtherKey}, {OtherLiveKey},
	} {
		shared := &account{live: keys[0] == LiveKey || keys[0] == OtherLiveKey, replies: map[string]saved{}}
		for _, key := range keys {
			byKey[key] = shared
		}
	}
	return byKey
}

// Balance is BalanceOf both modes together.
func (s *Server) Balance() int64 { return s.BalanceOf(Key) + s.BalanceOf(LiveKey) }

// BalanceOf is what a key's account holds in that key's mode, before fees and in all currencies together.
func (s *Server) BalanceOf(key string) int64 {
	defer s.lock()()
	var sum int64
	for _, found := range s.accounts[key].sessions {
		sum += found.unrefunded()
	}
	for _, opened := range s.accounts[key].disputes {
		if opened.withdrawn() {
			sum -= opened.Amount
		}
	}
	return sum
}

// Age moves the creation of every session, refund and dispute into the past.
func (s *Server) Age(by time.Duration) {
	defer s.lock()()
	for _, found := range s.sessions {
		found.created = found.created.Add(-by)
		for _, made := range found.refunds {
			made.created = made.created.Add(-by)
		}
		for _, opened := range found.disputes {
			opened.created = opened.created.Add(-by)
		}
	}
}

// stamp places an object in its account's list. Serial numbers rise over the whole server.
type stamp struct {
	serial  int
	created time.Time
}

func (s stamp) stamped() stamp { return s }

func (s *Server) stamp(id string) stamp {
	s.serials[id] = len(s.serials) + 1
	return stamp{s.serials[id], time.Now()}
}

type listed interface {
	stamped() stamp
	object() object
}

// page answers a list as Stripe does: newest first, 10 at a time unless the request asks for up to 100.
// It leaves out the objects whose status is not the one asked for.
func page[T listed](s *Server, r *http.Request, oldestFirst []T) reply {
	limit, _ := strconv.Atoi(cmp.Or(r.Form.Get("limit"), "10"))
	if limit < 1 || limit > 100 {
		return failure(http.StatusBadRequest, "parameter_invalid_integer", "limit")
	}
	if after := r.Form.Get("starting_after"); after != "" {
		end, found := slices.BinarySearchFunc(oldestFirst, s.serials[after], func(o T, serial int) int {
			return o.stamped().serial - serial
		})
		if !found {
			return failure(http.StatusBadRequest, "resource_missing", "starting_after")
		}
		oldestFirst = oldestFirst[:end]
	}
	since, _ := strconv.ParseInt(r.Form.Get("created[gte]"), 10, 64)
	data, status := []object{}, r.Form.Get("status")
	for _, o := range slices.Backward(oldestFirst) {
		if len(data) > limit || o.stamped().created.Unix() < since {
			break
		}
		if body := o.object(); status == "" || status == body["status"] {
			data = append(data, body)
		}
	}
	return success(object{"object": "list", "data": data[:min(limit, len(data))], "has_more": len(data) > limit})
}
