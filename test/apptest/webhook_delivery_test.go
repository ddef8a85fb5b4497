package apptest

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestAWebhookDeliversTheFeed(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		merchant, buyer := s.user("merchant"), s.buyer()
		teapots := s.openFeedSale(merchant, "TEA-1")
		merchant.runFeedSteps(buyer.mustBuy(teapots).ID)
		history := merchant.wholeFeed()
		e := newEndpoint(s.t, httptest.NewServer).attach(s, merchant, vars{"after": history[0].Cursor})

		s.step("a message has what orderEvents has", func(t *testing.T) {
			shown := e.await(webhookCaughtUp)
			assert.Equal(t, history[1:], eventsOfCalls(e.calls()))
			assert.Equal(t, history[3].Cursor, shown.Cursor)
			assert.Zero(t, shown.LagSeconds)
			assert.NotNil(t, shown.LastDeliveredAt)
		})

		s.step("a failed message is sent again unchanged, after longer and longer waits", func(t *testing.T) {
			e.answerWith(func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, "private trace", http.StatusServiceUnavailable)
			})
			buyer.mustBuy(teapots)
			e.await(webhookWaits)
			buyer.mustBuy(teapots)
			shown := e.await(func(hook webhookView) bool { return hook.Failures >= 2 && webhookWaits(hook) })
			assert.Equal(t, "The endpoint answered 503.", shown.LastError)
			assert.Equal(t, 2, shown.LagEvents)
			assert.Positive(t, shown.LagSeconds)

			e.answer.Store(nil)
			assert.Zero(t, e.await(webhookCaughtUp).Failures)
			calls := e.calls()[1:]
			tries, next := calls[:len(calls)-1], calls[len(calls)-1]
			for _, try := range tries {
				assert.Equal(t, tries[0].id, try.id)
				assert.Equal(t, tries[0].events, try.events)
			}
			assert.Greater(t, tries[2].at.Sub(tries[1].at), 1500*time.Millisecond)
			assert.Equal(t, merchant.wholeFeed()[5:], next.events)
		})

		s.step("a replay holds against a delivery in flight, and has new ids", func(t *testing.T) {
			before, release := len(e.calls()), e.hold()
			buyer.mustBuy(teapots)
			e.awaitCalls(before + 1)
			require.Zero(t, merchant.objection(replayWebhookMutation, vars{"id": e.id}))
			release()
			e.await(webhookCaughtUp)
			assert.Equal(t, merchant.wholeFeed(), eventsOfCalls(e.calls()[before+1:]))

			require.Zero(t, merchant.objection(replayWebhookMutation, vars{"id": e.id}))
			e.await(webhookCaughtUp)
			calls := e.calls()
			assert.Equal(t, calls[len(calls)-2].events, calls[len(calls)-1].events)
			assert.NotEqual(t, calls[len(calls)-2].id, calls[len(calls)-1].id)
		})

		s.step("a redirect is not followed", func(t *testing.T) {
			elsewhere := newEndpoint(t, httptest.NewServer)
			e.answerWith(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
			buyer.mustBuy(teapots)
			assert.Equal(t, "The endpoint answered 307. Redirects are not followed.", e.await(webhookWaits).LastError)
			assert.Empty(t, elsewhere.calls())
		})

		s.step("an answer without end counts by its status", func(*testing.T) {
			e.answerWith(func(w http.ResponseWriter, _ *http.Request) {
				for err := error(nil); err == nil; {
					_, err = w.Write(make([]byte, 4096))
				}
			})
			e.await(webhookCaughtUp)
		})

		s.step("a deleted webhook gets nothing, and a new one starts with the next change", func(t *testing.T) {
			require.Zero(t, s.operator().objection(deleteWebhookMutation, vars{"id": e.id}))
			before, successor := len(e.calls()), newEndpoint(t, httptest.NewServer).attach(s, merchant)
			bought := buyer.mustBuy(teapots)
			successor.await(webhookCaughtUp)
			events := eventsOfCalls(successor.calls())
			require.Len(t, events, 1)
			assert.Equal(t, bought.ID, events[0].Order.ID)
			assert.Len(t, e.calls(), before)
		})

		s.step("a replay after an erasure has nothing of the person", func(t *testing.T) {
			require.Zero(t, s.operator().objection(`mutation($id: ID!) { deleteAccount(id: $id) { `+userErrorFields+` } }`, vars{"id": buyer.me().ID}))
			late := newEndpoint(t, httptest.NewServer).attach(s, merchant, vars{"after": history[0].Cursor})
			late.await(webhookCaughtUp)
			events := eventsOfCalls(late.calls())
			require.Equal(t, merchant.wholeFeed()[1:], events)
			assert.Nil(t, events[0].Order.Address)
			assert.Equal(t, "Deleted user", events[0].Order.Buyer.Nickname)
		})

		require.Contains(s.t, in.log.String(), "a webhook fails")
		for _, private := range []string{e.secret[len("whsec_"):], "url-token", "private trace", "Tea Street"} {
			assert.NotContains(s.t, in.log.String(), private)
		}
	})
}

func TestTwoInstancesDeliverEachEventOnceWhileAnotherEndpointHangs(t *testing.T) {
	t.Parallel()
	const orders = 250
	s := newShop(t)
	s.serve()
	s.serve()
	merchant, slowMerchant := s.user("merchant"), s.user("merchant")
	teapots, kettles, buyers := s.openFeedSale(merchant, "TEA-1"), s.openFeedSale(slowMerchant, "KET-1"), s.buyers(orders)
	quick, slow := newEndpoint(t, httptest.NewServer).attach(s, merchant), newEndpoint(t, httptest.NewServer).attach(s, slowMerchant)
	slow.hold()
	buyers[0].mustBuy(kettles)
	slow.awaitCalls(1)

	buyers[1].mustBuy(kettles)
	buyers[1].mustBuy(teapots)
	quick.await(webhookCaughtUp)
	assert.Zero(t, slow.await(func(webhookView) bool { return true }).Failures, "the others waited for the slow call to end")

	require.Equal(t, tally{"ORDERED": orders}, count(rush(teapots, buyers)))
	quick.await(webhookCaughtUp)
	assert.Equal(t, feedIDs(merchant.wholeFeed()), feedIDs(eventsOfCalls(quick.calls())))
	// A transaction left open during the call would have been ended by Postgres, and this not recorded.
	assert.Equal(t, "The endpoint did not answer within 15s.", slow.await(func(hook webhookView) bool { return hook.Failures > 0 }).LastError)
}

func TestADeliveryCutOffByARestartIsSentAgain(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*instance){
		"stopped": func(in *instance) { in.stop() },
		"killed":  func(in *instance) { in.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShopOn(t, migrated.PostgresURL(t))
			first := s.serveProcess()
			merchant, buyer := s.user("merchant"), s.buyer()
			teapots := s.openFeedSale(merchant, "TEA-1")
			e := newEndpoint(t, httptest.NewServer).attach(s, merchant)
			e.hold()
			buyer.mustBuy(teapots)
			e.awaitCalls(1)
			buyer.mustBuy(teapots)

			end(first)
			e.answer.Store(nil)
			e.merchant = merchant.at(s.serve())

			assert.Empty(t, e.await(webhookCaughtUp).LastError, "the endpoint was blamed")
			calls := e.calls()
			assert.Equal(t, calls[0].id, calls[1].id)
			assert.Equal(t, e.merchant.wholeFeed(), eventsOfCalls(calls[1:]))
		})
	}
}

func TestAnEndpointsCertificateMustBeTrusted(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "darwin" {
		t.Skip("macOS trusts its keychain, and not SSL_CERT_FILE")
	}
	s := newShopOn(t, migrated.SQLitePath(t))
	wary := s.serve()
	merchant := s.user("merchant")
	e := newEndpoint(t, httptest.NewTLSServer).attach(s, merchant)
	s.buyer().mustBuy(s.openFeedSale(merchant, "TEA-1"))
	assert.Contains(t, e.await(webhookWaits).LastError, "certificate")
	assert.Empty(t, e.calls())

	wary.stop()
	authority := filepath.Join(s.dir, "ca.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: e.Certificate().Raw}), 0o600))
	e.merchant = merchant.at(s.serve("SSL_CERT_FILE=" + authority))
	e.await(webhookCaughtUp)
	assert.Len(t, e.calls(), 1)
}

func TestAFormerOrSuspendedMerchantsWebhookGetsNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	former, current, buyer := s.user("merchant"), s.user("merchant"), s.buyer()
	teapots, kettles := s.openFeedSale(former, "TEA-1"), s.openFeedSale(current, "KET-1")
	suspended := s.user("merchant")
	// The suspension will stop the sale, so its event is the cancelling of an earlier order.
	cup := buyer.mustBuy(s.openFeedSale(suspended, "CUP-1"))
	paused := newEndpoint(t, httptest.NewServer).attach(s, suspended)
	s.exec(`UPDATE users SET suspended = true WHERE id = $1`, suspended.me().ID)
	silent, control := newEndpoint(t, httptest.NewServer).attach(s, former), newEndpoint(t, httptest.NewServer).attach(s, current)
	s.exec(`UPDATE users SET role = 'BUYER' WHERE id = $1`, former.me().ID)

	buyer.mustBuy(teapots)
	buyer.mustAct("cancelOrder", cup.ID, "")
	for range 2 {
		buyer.mustBuy(kettles)
		control.await(webhookCaughtUp)
	}

	assert.Empty(t, silent.calls())
	assert.Empty(t, paused.calls())
}

func TestRegisteringWebhooks(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	_, proxy := s.serveThroughProxy()
	merchant, other := s.user("merchant"), s.user("merchant")
	e := newEndpoint(t, httptest.NewServer).attach(s, merchant, nil)
	input := func(changes ...vars) vars {
		return changed(vars{"merchantId": merchant.me().ID, "url": e.URL}, changes)
	}
	id := vars{"id": e.id}

	s.step("only operators register and remove, and only the owner sees and replays", func(t *testing.T) {
		assert.Equal(t, "FORBIDDEN", merchant.objection(createWebhookMutation, input()).Code)
		key := must[struct{ Secret string }](s.operator(), `mutation { createApiKey(input: {name: "Script"}) { secret } }`, nil)
		assert.Equal(t, "FORBIDDEN", merchant.in.as(key.Secret).objection(createWebhookMutation, input()).Code)
		assert.Equal(t, "FORBIDDEN", merchant.objection(deleteWebhookMutation, id).Code)
		assert.Equal(t, "NOT_FOUND", other.objection(replayWebhookMutation, id).Code)
		assert.Empty(t, must[[]webhookView](other, webhooksQuery, nil))
		assert.Equal(t, "NOT_FOUND", s.operator().objection(deleteWebhookMutation, vars{"id": nobodysID}).Code)
	})

	s.step("bad input is refused by name", func(t *testing.T) {
		othersCursor := must[feedPage](other, orderEventsQuery, nil).PageInfo.EndCursor
		for _, bad := range []vars{
			{"url": "127.0.0.1/hook"}, {"url": e.URL + "/hook?key=url-token"}, {"after": othersCursor},
			{"merchantId": nobodysID}, {"merchantId": s.buyer().me().ID}, {"merchantId": "me"},
		} {
			assert.Contains(t, bad, s.operator().objection(createWebhookMutation, input(bad)).Field)
		}
		assert.Equal(t, "after", merchant.objection(replayWebhookMutation, vars{"id": e.id, "after": othersCursor}).Field)
	})

	s.step("a merchant gets five, however many are asked for at once", func(t *testing.T) {
		operator, merchantID := s.operator(), merchant.me().ID
		outcomes := atOnce(10, func(i int) outcome {
			payload, err := call[refusals](operator, createWebhookMutation, vars{"input": vars{"merchantId": merchantID, "url": fmt.Sprint(e.URL, "/", i)}})
			return outcome{code: errorCode(err) + payload.refusal().Code}
		})
		assert.Equal(t, tally{"": 4, "LIMIT_REACHED": 6}, count(outcomes))
	})

	s.step("idle webhooks cost one query a second in all", func(t *testing.T) {
		queries, seconds := requestsDuring(proxy, `"(webhooks|feeds|order_events)"`, func() { <-time.After(2500 * time.Millisecond) })
		assert.Positive(t, queries)
		assert.LessOrEqual(t, queries, seconds+1)
	})
}
