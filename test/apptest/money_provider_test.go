package apptest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv/migrated"
)

func TestThePayPageAndTheDashboardNameWhatWasBought(t *testing.T) {
	t.Parallel()
	s := stripeShop{newShopOn(t, migrated.SQLitePath(t)), stripetest.New(t)}
	s.stripe.SetManagedPayments(true)
	s.serve()
	shoes, sizes := s.openShoes([]int{2, 2, 2}, vars{"perBuyerLimit": 2})
	buyer := s.buyer()
	bought := buyer.spendOn(shoes, buyer.mustPath(shoes), vars{"variantId": sizes[2], "quantity": 2})
	require.Equal(t, "ORDERED", bought.code)
	o := *bought.purchase.Order
	p := buyer.startPayment(o)

	shown := s.stripe.Session(p.URL)
	assert.Equal(t, "Teapot (42)", shown.Product)
	assert.Equal(t, []int64{2, 1980}, []int64{shown.Quantity, shown.Amount})
	assert.Contains(t, strings.ToLower(shown.Description), o.ID[len(o.ID)-8:])

	require.True(t, s.stripe.Pay(p.URL))
	s.tell(stripetest.Completed, p)
	assert.Equal(t, shown.IntentID, buyer.moneyOf(o).Payments[0].Intent)
	assert.Equal(t, []string{o.ID}, s.operator().list("merchantOrders", `reference: "`+shown.IntentID+`"`))
}

func TestWhatNoWebhookToldIsAuditedAndThenListed(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	sale, buyer := s.openSale(10, vars{"perBuyerLimit": nil}), s.buyer()
	audit := func() exit { return s.run(s.with(s.withStripe(nil), "audit", "--provider")) }
	sound, soundPage := s.buyAndPay(buyer, sale)
	refunded, refundedPage := s.buyAndPay(buyer, sale)
	disputed, disputedPage := s.buyAndPay(buyer, sale)
	bounced, bouncedPage := s.buyAndPay(buyer, sale)
	won, wonPage := s.buyAndPay(buyer, sale)
	require.Empty(t, s.operator().tryOn(bounced, refundMutation))
	buyer.awaitStates(bounced, "REFUNDED", "PAID/DONE")
	s.stripe.Dispute(wonPage.URL, false)
	s.tell(stripetest.DisputeCreated, wonPage)
	buyer.awaitMoney(won, "HELD", "dispute OPEN")
	s.stopAll()
	balanced := audit()
	require.Zero(t, balanced.code, balanced)
	assertFailsNaming(t, s.run(s.command("audit", "--provider")), "--stripe-key")

	require.True(t, s.stripe.RefundInDashboard(refundedPage.URL, 990))
	s.stripe.Dispute(disputedPage.URL, false)
	s.stripe.FinishRefund(bouncedPage.URL, false)
	s.stripe.MoveDispute(wonPage.URL, stripetest.Won)
	report := audit()
	assert.Equal(t, 1, report.code)
	for _, p := range []paymentView{refundedPage, disputedPage, bouncedPage, wonPage} {
		assert.Contains(t, report.stdout, p.Reference)
	}
	assert.NotContains(t, report.stdout, soundPage.Reference)
	s.audit()

	s.restart(s.withKey(stripetest.RestrictedKey)...).awaitLog("may not list")

	buyer = buyer.at(s.restart(s.withStripe(nil)...))
	buyer.awaitMoney(refunded, "REFUNDED", "9.90 PROVIDER DONE")
	buyer.awaitMoney(disputed, "HELD", "dispute OPEN")
	buyer.awaitMoney(won, "PAID", "dispute WON")
	buyer.awaitMoney(bounced, "REFUNDED", "9.90 MERCHANT DUE")
	s.skipRest(bouncedPage, 1)
	buyer.awaitMoney(bounced, "REFUNDED", "9.90 MERCHANT DONE")
	s.assertRevenueIsBalance(sale, stripetest.Key)
	s.stopAll()
	balanced = audit()
	require.Zero(t, balanced.code, balanced)

	assert.Contains(t, s.run(s.with(s.withKey(stripetest.OtherKey), "audit", "--provider")).stdout, soundPage.Reference+": the books have")

	// A payment that only Stripe has, one of another session, and one of another amount.
	s.stripe.AddPaid(soundPage.URL, 1, strangers)
	s.exec(`UPDATE payments SET reference = 'cs_test_invented', intent = 'pi_invented' WHERE id = $1`, wonPage.ID)
	s.exec(`UPDATE payments SET amount = 991 WHERE order_id = $1`, sound.ID)
	report = audit()
	assert.Equal(t, 1, report.code)
	for _, reference := range []string{s.stripe.Sessions()[5].ID, "cs_test_invented", soundPage.Reference} {
		assert.Contains(t, report.stdout, reference)
	}
}

// strangers is the metadata of a session whose payment and order the database lacks.
func strangers(int) map[string]string {
	return map[string]string{"seckill_payment": uuid.Must(uuid.NewV7()).String(), "seckill_order": uuid.Must(uuid.NewV7()).String()}
}

func TestALiveShopNeitherShipsNorCountsPretendMoney(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	in := s.shop.serve(withSandbox)
	sale, buyer := s.openSale(10, vars{"perBuyerLimit": nil}), s.buyer()
	sandboxed, cash := buyer.mustBuy(sale), buyer.mustBuy(sale)
	in.browse(http.MethodPost, buyer.startPayment(sandboxed).URL)
	s.operator().takeMoneyFor(cash)
	buyer.startPayment(buyer.mustBuy(sale))

	buyer = buyer.at(s.restart(s.withStripe(nil)...))
	tried, triedPage := s.buyAndPay(buyer, sale)
	open := buyer.mustBuy(sale)
	buyer.startPayment(open)
	disputed, disputedPage := s.buyAndPay(buyer, sale)
	s.stripe.Dispute(disputedPage.URL, false)
	s.tell(stripetest.DisputeCreated, disputedPage)
	for _, o := range []order{sandboxed, cash, tried} {
		require.Zero(t, buyer.setAddress(o))
		assert.Equal(t, o == cash, buyer.moneyOf(o).Payments[0].Real)
	}
	assert.Len(t, s.operator().toShip(), 3)
	assert.Equal(t, "29.70", sale.revenue())

	live := s.withKey(stripetest.LiveKey)
	buyer = buyer.at(s.restart(live...))
	assert.Equal(t, []string{cash.ID}, s.operator().toShip())
	assert.Equal(t, "9.90", sale.revenue())
	assert.Equal(t, "INVALID_STATE", s.operator().ship(tried, "Post", "1").Code)
	for _, event := range s.operator().wholeFeed() {
		assert.Equal(t, event.Order.ID == cash.ID, event.Order.Status == "PAID")
	}
	buyer.awaitStates(open, "UNPAID", "CLOSED/NONE")

	buyer = buyer.at(s.restart(s.withStripe(nil)...))
	assert.Len(t, s.operator().toShip(), 3, "a shop that has taken no live payment may go back")
	assert.Equal(t, []string{"CREATED", "PAID", "ADDRESS_CHANGED", "HELD", "FREED"}, buyer.record(tried).kinds())

	buyer = buyer.at(s.restart())
	for _, o := range []order{sandboxed, tried, disputed} {
		assert.Equal(t, "HELD", buyer.record(o).Status)
		require.Empty(t, s.operator().tryOn(o, refundMutation))
		buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
	}
	assert.Empty(t, s.stripe.Refunds(triedPage.URL))

	buyer = buyer.at(s.restart(live...))
	paid, _ := s.buyAndPay(buyer, sale)
	assert.True(t, buyer.moneyOf(paid).Payments[0].Real)
	assert.Equal(t, "19.80", sale.revenue())
	s.stopAll()
	s.mustRun(s.with(live, "audit", "--provider"))
	for _, pretend := range [][]string{{withSandbox}, s.withStripe(nil)} {
		assertFailsNaming(t, s.run(s.with(append(pretend, atHome), "serve")), "seckill adopt copy")
	}
	s.mustRun(s.command("adopt", "copy", "--cloned"))
	s.restart(withSandbox)
	s.restart(s.withStripe(nil)...)
	s.audit()
}

func TestUnfinishedMoneyNeedsAKeyOfItsAccount(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.restart(s.withKey(stripetest.LiveKey)...)
	buyer := s.buyer()
	sale := s.openSale(10, vars{"perBuyerLimit": nil})
	assertOtherKeysStop := func() {
		s.stopAll()
		for _, env := range [][]string{{atHome}, s.withKey(stripetest.OtherLiveKey), s.withKey("sk_live_revoked")} {
			assertFailsNaming(t, s.run(s.with(env, "serve")), "seckill adopt provider")
		}
	}

	o := buyer.mustBuy(sale)
	p := buyer.startPayment(o)
	assertOtherKeysStop()
	assertFailsNaming(t, s.run(s.with(s.withKey(stripetest.Key), "serve")), "seckill adopt provider")
	require.True(t, s.stripe.Pay(p.URL))
	s.stripe.Down()
	buyer = buyer.at(s.restart(s.withKey(stripetest.SecondLiveKey)...))
	s.stripe.Up()
	s.tell(stripetest.Completed, p)
	buyer.awaitStates(o, "PAID", "PAID/NONE")

	s.stripe.SetShortBalance(true)
	require.Zero(t, s.operator().refundPart(o, "1.00", "box"))
	s.awaitRefunds(p, "failed")
	assertOtherKeysStop()

	buyer = buyer.at(s.restart(s.withKey(stripetest.LiveKey)...))
	unpaid := buyer.mustBuy(sale)
	open := buyer.startPayment(unpaid)
	s.stopAll()
	printed := s.mustRun(s.command("adopt", "provider"))
	assert.Contains(t, printed, p.Reference)
	assert.Contains(t, printed, open.Reference)
	buyer = buyer.at(s.restart(s.withKey(stripetest.OtherLiveKey)...))
	assert.Equal(t, []string{"UNPAID", "CLOSED/NONE"}, buyer.record(unpaid).states())
	assert.Equal(t, []string{"PAID", "1.00 MERCHANT FAILED"}, buyer.moneyOf(o).lines())
	s.audit()
}
