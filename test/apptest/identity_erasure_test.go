package apptest

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

const (
	erasedAddressMutation = `mutation($id: ID!) {
		setOrderAddress(id: $id, input: {recipient: "Secret Recipient", phone: "+8613712345678", address: "1 Secret Street"}) { ` + userErrorFields + ` } }`
	deleteAccountMutation = `mutation($id: ID!) { deleteAccount(id: $id) { ` + userErrorFields + ` } }`
	shipment              = `carrier: "Post", trackingNumber: "1"`
)

// tablesWith reads every value in the database, and names the tables in which text occurs.
func (s *shop) tablesWith(text string) (found []string) {
	s.t.Helper()
	driver, list := "sqlite", `SELECT name FROM sqlite_master WHERE type = 'table'`
	if strings.HasPrefix(s.databaseURL, "postgres") {
		driver, list = "postgres", `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	}
	db, err := sql.Open(driver, s.databaseURL)
	require.NoError(s.t, err)
	defer db.Close()
	values := func(query string) (all []string) {
		rows, err := db.QueryContext(s.t.Context(), query)
		require.NoError(s.t, err)
		defer rows.Close()
		columns, err := rows.Columns()
		require.NoError(s.t, err)
		row := make([]any, len(columns))
		for i := range row {
			row[i] = new(sql.NullString)
		}
		for rows.Next() {
			require.NoError(s.t, rows.Scan(row...))
			for _, value := range row {
				all = append(all, value.(*sql.NullString).String)
			}
		}
		require.NoError(s.t, rows.Err())
		return all
	}
	for _, table := range values(list) {
		if strings.Contains(strings.Join(values(fmt.Sprintf(`SELECT * FROM %q`, table)), "\n"), text) {
			found = append(found, table)
		}
	}
	return found
}

// shippedOrder buys a unit, and has it paid and sent to the secret address.
func (c client) shippedOrder(onSale sale) order {
	c.in.t.Helper()
	o := c.mustBuy(onSale)
	require.Zero(c.in.t, c.objection(erasedAddressMutation, vars{"id": o.ID}))
	onSale.shop.operator().takeMoneyFor(o)
	onSale.shop.operator().mustAct("shipOrder", o.ID, shipment)
	return o
}

func TestDeletingAnAccountLeavesNoTraceOfThePersonAndTheBooksBalance(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s, p := newShopOn(t, url), newIdentityProvider(t)
		in := s.serve(p.trusted()...)
		onSale, phone := s.openSale(5, vars{"perBuyerLimit": nil}), s.addUser("merchant")
		leaver, token := in.login(phone), p.token("secret-subject", vars{"name": "Secret Outsider"})
		outsider := in.loginWith(token)
		id, outsiderID := leaver.me().ID, outsider.me().ID
		require.Zero(t, leaver.objection(updateProfileMutation, vars{"input": vars{"nickname": "Secret Nick", "avatarUrl": "https://example.com/secret.png"}}))
		require.Zero(t, leaver.objection(createKeyMutation, vars{"name": "Secret Key"}))
		key, shipped, unpaid := leaver.newMachine(true), leaver.shippedOrder(onSale), leaver.mustBuy(onSale)
		require.Zero(t, leaver.objection(erasedAddressMutation, vars{"id": unpaid.ID}))
		outsider.shippedOrder(onSale)
		key.me()
		traces := []string{
			phone[3:], "Secret Nick", "secret.png", "Secret Key", "secret-subject", "Secret Outsider",
			"Secret Recipient", "13712345678", "Secret Street",
		}
		for _, trace := range traces {
			require.NotEmpty(t, s.tablesWith(trace), trace)
		}

		assert.Equal(t, "FORBIDDEN", outsider.act("deleteAccount", id, ""))
		leaver.mustAct("deleteAccount", id, "")
		s.operator().mustAct("deleteAccount", outsiderID, "")
		s.operator().mustAct("deleteAccount", outsiderID, "")

		for _, trace := range traces {
			assert.Empty(t, s.tablesWith(trace), trace)
			assert.NotContains(t, in.log.String(), trace)
		}
		for _, gone := range []client{leaver, key.client, outsider} {
			assert.Equal(t, "UNAUTHENTICATED", gone.objection(meQuery, nil).Code)
		}
		assert.Equal(t, vars{"status": "SHIPPED", "buyer": vars{"nickname": "Deleted user"}},
			s.operator().fieldsOf("order", shipped.ID, `status buyer { nickname }`))
		assert.Contains(t, fmt.Sprint(s.operator().fieldsOf("order", shipped.ID, `history { note }`)), "erased")
		assert.Equal(t, vars{"status": "CANCELLED"}, s.operator().fieldsOf("order", unpaid.ID, `status`))
		assert.Equal(t, "NOT_FOUND", s.operator().act("unsuspendUser", id, ""))
		assert.Equal(t, "NOT_FOUND", s.operator().act("resetPassword", id, `newPassword: "another password"`))
		s.audit()

		assert.Equal(t, "INVALID_CREDENTIALS", in.anonymous().objection(loginMutation, credentials(phone)).Code)
		assert.NotEqual(t, id, in.register(phone).me().ID)
		assert.NotEqual(t, outsiderID, in.loginWith(token).me().ID)
	})
}

func TestAnAccountWithUnfinishedBusinessIsNotDeleted(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	operator, merchant, buyer := s.operator(), s.user("merchant"), s.buyer()
	refused := func(by, whom client, because string) {
		t.Helper()
		refusal := by.objection(deleteAccountMutation, vars{"id": whom.me().ID})
		assert.Equal(t, "INVALID_STATE", refusal.Code)
		assert.Contains(t, refusal.Message, because)
	}
	refused(operator, operator, "last operator")
	assert.Equal(t, "NOT_FOUND", operator.act("deleteAccount", nobodysID, ""))

	onSale := sale{shop: s, id: merchant.applyFor(merchant.createGoods(), 5, vars{"perBuyerLimit": 2}).ID}
	refused(merchant, merchant, "pending or not over")
	operator.mustAct("approveSale", onSale.id, "")
	onSale.awaitRemaining(5)
	refused(operator, merchant, "pending or not over")

	paid, unpaid := buyer.mustBuy(onSale), buyer.mustBuy(onSale)
	require.Zero(t, buyer.objection(erasedAddressMutation, vars{"id": paid.ID}))
	merchant.takeMoneyFor(paid)
	refused(operator, buyer, "shipped or refunded")
	merchant.mustAct("shipOrder", paid.ID, shipment)
	refused(buyer, buyer, "limits each buyer")
	assert.Equal(t, vars{"status": "UNPAID"}, buyer.fieldsOf("order", unpaid.ID, `status`), "a refusal cancels nothing")

	merchant.mustAct("endSale", onSale.id, "")
	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, merchant.objection(deleteAccountMutation, vars{"id": merchant.me().ID}).Message, "sales have orders")
	})
	buyer.mustAct("deleteAccount", buyer.me().ID, "")
	merchant.mustAct("deleteAccount", merchant.me().ID, "")
	s.audit()
}

func TestDeletingAnAccountGivesUpItsPlaceInALine(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	onSale := s.operator().applyFor(s.operator().createGoods(), 1, window(time.Now().Add(time.Hour), time.Hour), vars{"admission": "LINE"})
	s.operator().mustAct("approveSale", onSale.ID, "")
	buyers := s.buyers(2)
	for _, buyer := range buyers {
		require.Zero(t, buyer.objection(`mutation($id: ID!) { joinLine(input: {saleId: $id}) { `+userErrorFields+` } }`, vars{"id": onSale.ID}))
	}
	buyers[0].mustAct("deleteAccount", buyers[0].me().ID, "")
	assert.Equal(t, vars{"waiting": 1.0}, s.operator().fieldsOf("sale", onSale.ID, "waiting"))
	s.audit()
}

func TestNoCallInFlightWritesBackWhatWasErased(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	s.serve()
	onSale, operator := s.openSale(50, vars{"perBuyerLimit": nil}), s.operator()

	for _, buyer := range s.buyers(8) {
		id, shipped, unpaid := buyer.me().ID, buyer.shippedOrder(onSale), buyer.mustBuy(onSale)
		errs := atOnce(13, func(i int) (err error) {
			switch {
			case i == 12:
				_, err = operator.send(deleteAccountMutation, vars{"id": id})
			case i%3 == 0:
				_, err = buyer.send(erasedAddressMutation, vars{"id": unpaid.ID})
			case i%3 == 1:
				_, err = buyer.send(updateProfileMutation, vars{"input": vars{"nickname": "Secret Nick"}})
			default:
				_, err = operator.send(`mutation($id: ID!, $n: String!) { shipOrder(id: $id, carrier: "Post", trackingNumber: $n) { __typename } }`,
					vars{"id": shipped.ID, "n": fmt.Sprint(i)})
			}
			return err
		})
		require.Equal(t, make([]error, 13), errs)
	}
	assert.Empty(t, s.tablesWith("Secret"))

	// A purchase that waits in the queue is refused once its buyer has gone.
	buyer := s.buyer()
	id, path := buyer.me().ID, buyer.mustPath(onSale)
	unlock := onSale.lock()
	buyer.mustQueue(onSale, path)
	buyer.mustAct("deleteAccount", id, "")
	unlock()
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, s.number(`SELECT COUNT(*) FROM refusals WHERE code = 'ACCOUNT_SUSPENDED'`))
	})
	assert.Empty(t, operator.list("merchantOrders", `buyerId: "`+id+`"`))
	s.audit()
}
