package apptest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestRetriedMessageWhoseOrdersHaveGrownIsSplitUnderNewIDs(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	merchant, buyer := s.user("merchant"), s.buyer()
	teapots := s.openFeedSale(merchant, "TEA-1")
	orders := make([]string, 12)
	for i := range orders {
		orders[i] = buyer.mustBuy(teapots).ID
	}
	e := newEndpoint(t, httptest.NewServer)
	grown := make(chan struct{})
	e.answerWith(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-grown:
		case <-r.Context().Done():
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	e.attach(s, merchant, vars{"after": merchant.wholeFeed()[0].Cursor}).awaitCalls(1)
	first := e.calls()[0]
	require.Len(t, first.events, len(orders)-1)

	for _, id := range orders {
		require.Zero(t, merchant.objection(`mutation($id: ID!, $address: String!) {
			setOrderAddress(id: $id, input: {recipient: "Front desk", phone: "+8613800138000", address: $address}) { `+userErrorFields+` } }`,
			vars{"id": id, "address": strings.Repeat("茶", 500)}))
	}
	tried := len(e.calls())
	e.answer.Store(nil)
	close(grown)
	e.await(webhookCaughtUp)

	// The endpoint checks the size of each request.
	accepted := e.calls()[tried:]
	assert.Less(t, len(accepted[0].events), len(first.events))
	assert.NotEqual(t, first.id, accepted[0].id)
	assert.Equal(t, feedIDs(merchant.wholeFeed()[1:]), feedIDs(eventsOfCalls(accepted)))
}
