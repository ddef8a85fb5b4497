package apptest

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"testing"

	"seckill/test/testenv/migrated"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Where the key is forbidden, staff are left with what any buyer may do. Only their own keys are an exception.
func TestStaffGetTheAnswersOfAKeyWithTheSameRights(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve(withSandbox, "SECKILL_BUYER_RATE=0", "SECKILL_KEY_RATE=0", "SECKILL_IP_RATE=0")
	kinds := rootFields(in)
	set := stage{shop: s, in: in, callers: []client{{}, s.user("buyer"), {}, s.user("merchant"), s.user("merchant")}}
	set.sold = set.approved(set.pending(10_000, vars{"perBuyerLimit": nil}))
	set.purchase()
	set.pending(1)

	for _, given := range []string{"scopes: [CATALOG]", "scopes: [ORDERS]", "scopes: [PAYMENTS]", "scopes: [ENTRANTS]", "readOnly: true"} {
		phone := s.addUser("buyer")
		staff, key := set.theMerchant().hire(in.login(phone), given), set.theMerchant().keyWith(given)
		ownKeys := map[string]string{"createApiKey": "ok", "revokeApiKey": "NOT_FOUND"}
		if given == "readOnly: true" {
			ownKeys["createApiKey"] = "INVALID_INPUT"
		}
		asTheShop := 0
		for field, byRole := range rights() {
			name := regexp.MustCompile(`^\w+`).FindString(field)
			want, stranger := key.verdict(kinds[name], os.Expand(field, set.prop)), byRole[2]
			if want == "FORBIDDEN" {
				want = stranger
			} else if want != stranger {
				asTheShop++
			}
			if own, isOwn := ownKeys[name]; isOwn {
				want = own
			}
			got := staff.verdict(kinds[name], os.Expand(field, set.prop))
			// What only an order's buyer may do is forbidden to those who see the order, the merchant too.
			if got != "FORBIDDEN" || byRole[3] != "FORBIDDEN" {
				assert.Equal(t, want, got, "%s with %s", field, given)
			}
			if name == "logout" {
				staff = in.login(phone)
			}
		}
		assert.Positive(t, asTheShop, given)
	}
	s.audit()
}

func TestScopesLimitWhatStaffDoForTheShopAndNotTheirOwnPurchases(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	merchant := s.user("merchant")
	onSale, rivals := s.saleBy(merchant, 10), s.saleBy(s.user("merchant"), 1)
	theirs := s.buyer().mustBuy(onSale)

	s.step("a nested field or an export needs its scope", func(t *testing.T) {
		for given, want := range map[string][4]bool{
			"scopes: [CATALOG]": {true}, "scopes: [ENTRANTS]": {1: true}, "scopes: [ORDERS] readOnly: true": {2: true, 3: true},
		} {
			staff := merchant.hire(s.buyer(), given)
			var got [4]bool
			for i, field := range []string{"history { __typename }", "entrants { __typename }", "orders { __typename }"} {
				got[i] = staff.codeOf(`{ sale(id: "`+onSale.id+`") { `+field+` } }`, nil) == ""
				assert.NotEmpty(t, staff.codeOf(`{ sale(id: "`+rivals.id+`") { `+field+` } }`, nil), field)
			}
			status, _, _ := staff.export(onSale.id, "")
			got[3] = status == http.StatusOK
			assert.Equal(t, want, got, given)
			for _, path := range []string{"/money.csv", "/orders.csv"} {
				byKey, _, _ := merchant.keyWith(given).download(path)
				status, _, _ = staff.download(path)
				assert.Equal(t, byKey, status, "%s with %s", path, given)
			}
		}
	})

	s.step("someone who may only read the catalog buys, and sees no more of it than a buyer", func(t *testing.T) {
		staff := merchant.hire(s.buyer(), "scopes: [CATALOG] readOnly: true")
		o := staff.mustBuy(onSale)
		require.Zero(t, staff.setAddress(o))
		merchant.takeMoneyFor(o)
		merchant.mustAct("refundOrder", o.ID, `note: "A nuisance"`)
		s.exec(`UPDATE users SET issuer = 'shop', external_id = 'subject-' || id`)

		const fields = `address { recipient } history { actor { externalId } } payments { refunds { note actor { externalId } } }`
		assert.NotRegexp(t, "subject-|nuisance", fmt.Sprint(staff.fieldsOf("order", o.ID, fields)))
		assert.Regexp(t, "subject-.*nuisance", fmt.Sprint(merchant.fieldsOf("order", o.ID, fields)))
		assert.Equal(t, "NOT_FOUND", staff.act("cancelOrder", theirs.ID, ""))
	})

	s.step("histories name the person, and what they make is the shop's", func(t *testing.T) {
		staff := merchant.hire(s.buyer(), "")
		id := staff.me().ID
		staff.mustAct("cancelOrder", theirs.ID, "")
		assert.Contains(t, merchant.fieldsOf("order", theirs.ID, "history { kind actor { id } }")["history"], vars{"kind": "CANCELLED", "actor": vars{"id": id}})
		applied := staff.keyWith("").applyFor(staff.createGoods(), 1)
		assert.Equal(t, vars{"id": merchant.me().ID}, merchant.fieldsOf("sale", applied.ID, "merchant { id }")["merchant"])
		assert.Regexp(t, `actor:map\[id:`+id+".*owner.*"+id, fmt.Sprint(merchant.fieldsOf("sale", applied.ID, "history { actor { id } apiKey { owner { id } } }")))
	})

	s.step("a key has no more than its maker, now or later", func(t *testing.T) {
		staff := merchant.hire(s.buyer(), "scopes: [ORDERS]")
		more := `mutation { createApiKey(input: {name: "More", scopes: [ORDERS, PAYMENTS]}) { ` + userErrorFields + ` } }`
		assert.Equal(t, "scopes", staff.objection(more, nil).Field)
		key := staff.newMachine(false)
		assert.Empty(t, key.codeOf(shopOrdersQuery, nil))
		assert.Len(t, must[[]keyView](staff, keysQuery, vars{"owner": staff.me().ID}), 1)
		assert.Equal(t, key.id, must[[]keyView](merchant, keysQuery, nil)[0].ID)

		merchant.hire(staff, "readOnly: true")
		assert.Equal(t, "FORBIDDEN", key.act("cancelOrder", theirs.ID, ""))
		assert.Equal(t, "FORBIDDEN", key.codeOf(`{ myGoods { nodes { id } } }`, nil))
		merchant.mustAct("revokeApiKey", key.id, "")
	})
}

func TestOperatorsSeeWhoHasRightsAndEveryShopsWebhooks(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	operator, merchant, other := s.operator(), s.user("merchant"), s.user("merchant")
	staff, suspended := merchant.hire(s.buyer(), "scopes: [ORDERS]"), s.buyer().me().ID
	operator.mustAct("suspendUser", suspended, "")

	list := func(filter string) (ids []string) {
		for after, more := (*string)(nil), true; more; {
			page := must[struct {
				Nodes    []user
				PageInfo struct {
					HasNextPage bool
					EndCursor   *string
				}
			}](operator, `query($after: String) { users(first: 3, after: $after, filter: `+filter+`) { nodes { id } pageInfo { hasNextPage endCursor } } }`, vars{"after": after})
			for _, u := range page.Nodes {
				ids = append(ids, u.ID)
			}
			after, more = page.PageInfo.EndCursor, page.PageInfo.HasNextPage
		}
		return ids
	}
	assert.ElementsMatch(t, []string{operator.me().ID, merchant.me().ID, other.me().ID, staff.me().ID}, list("WITH_RIGHTS"))
	assert.Equal(t, []string{suspended}, list("SUSPENDED"))

	for _, of := range []client{merchant, other} {
		require.Zero(t, operator.objection(createWebhookMutation, vars{"input": vars{"merchantId": of.me().ID, "url": stage{shop: s}.endpoint()}}))
	}
	assert.Len(t, must[[]vars](operator.keyWith("readOnly: true"), `{ webhooks { lagSeconds } }`, nil), 2)
	assert.Equal(t, []vars{{"merchantId": merchant.me().ID, "createdBy": vars{"id": operator.me().ID}}},
		must[[]vars](staff, `{ webhooks { merchantId createdBy { id } } }`, nil))
}
