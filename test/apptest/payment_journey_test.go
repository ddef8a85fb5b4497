package apptest

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/payment"
	"seckill/test/stripetest"
	"seckill/test/testenv/migrated"
)

func TestOrderGoesFromTheSandboxPayPageToTheDoor(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		a, b := s.serve(withSandbox, "TZ=Asia/Shanghai"), s.serve(withSandbox)
		merchant, buyer := s.user("merchant"), s.buyer()
		sale := s.saleBy(merchant, 2)
		o := buyer.mustBuy(sale)
		news := buyer.at(b).connect().subscribe(orderStatusSubscription, vars{"id": o.ID})
		require.Equal(t, "UNPAID", next[order](news).Status)

		p := buyer.startPayment(o)
		assert.Equal(t, paymentView{p.ID, "SANDBOX", "OPEN", p.URL, p.Reference, "NONE", "", o.Total}, p)
		require.True(t, strings.HasPrefix(p.URL, a.url+"/"), p.URL)
		svg, err := payment.QRCode(p.URL)
		require.NoError(t, err)
		assert.Equal(t, vars{"payments": []any{vars{"qrCodeSvg": svg}}},
			must[vars](buyer, `query($id: ID!) { order(id: $id) { payments { qrCodeSvg } } }`, vars{"id": o.ID}))
		assert.Regexp(t, `(?s)CNY 9\.90.*Teapot.*<form method="post">`, a.browse(http.MethodGet, p.URL))
		assert.Equal(t, "UNPAID", buyer.record(o).Status, "looking is not paying")

		assert.NotContains(t, a.browse(http.MethodPost, p.URL), "<form")
		assert.Equal(t, "PAID", next[order](news).Status)
		a.browse(http.MethodPost, p.URL)
		assert.Equal(t, "INVALID_STATE", buyer.tryOn(o, startPaymentMutation))
		require.Zero(t, buyer.setAddress(o))
		assert.Equal(t, "PAID", next[order](news).Status)
		require.Zero(t, merchant.ship(o, "顺丰", "SF1"))
		assert.Equal(t, "SHIPPED", next[order](news).Status)
		require.Empty(t, buyer.tryOn(o, confirmMutation))
		assert.Equal(t, "COMPLETED", next[order](news).Status)

		r := buyer.record(o)
		assert.Equal(t, []string{"COMPLETED", "PAID/NONE"}, r.states())
		assert.NotNil(t, r.PaidAt)
		assert.Empty(t, r.Payments[0].URL)
		assert.Equal(t, []string{"CREATED", "PAID", "ADDRESS_CHANGED", "SHIPPED", "COMPLETED"}, r.kinds())
		var actors []string
		for _, event := range r.History {
			actors = append(actors, event.Actor.ID)
		}
		assert.Equal(t, []string{o.Buyer.ID, "", o.Buyer.ID, merchant.me().ID, o.Buyer.ID}, actors)

		require.Empty(t, merchant.tryOn(o, refundMutation))
		buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
		sale.checkBooks(1)
	})
}

func TestCancelledSandboxPaymentCannotBePaid(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve(withSandbox)
	sale, buyer := s.openSale(1), s.buyer()
	o := buyer.mustBuy(sale)
	p := buyer.startPayment(o)
	require.Empty(t, buyer.tryOn(o, cancelOrderMutation))
	assert.NotContains(t, in.browse(http.MethodPost, p.URL), "<form")
	assert.Equal(t, []string{"CANCELLED", "CLOSED/NONE"}, buyer.record(o).states())
	assert.Equal(t, "ORDER_RELEASED", buyer.tryOn(o, startPaymentMutation))
	sale.checkBooks(1)
}

func TestDemoTakesSandboxPaymentsAndIgnoresStripe(t *testing.T) {
	t.Parallel()
	s, stripe := newShopOn(t, ""), stripetest.New(t)
	in := s.start([]string{"demo"}, "TMPDIR="+s.dir, "SECKILL_STRIPE_URL="+stripe.URL,
		"SECKILL_STRIPE_KEY="+stripetest.Key, "SECKILL_STRIPE_WEBHOOK_SECRET="+stripetest.WebhookSecret)
	buyer := in.register(s.newPhone())
	o := buyer.mustBuy(sale{id: regexp.MustCompile(`(\S{36}) .*open now`).FindStringSubmatch(in.stdout.String())[1]})
	p := buyer.startPayment(o)
	require.Equal(t, "SANDBOX", p.Provider)
	in.browse(http.MethodPost, p.URL)
	assert.Equal(t, "PAID", buyer.record(o).Status)
}

func TestStripeTakesAndReturnsExactTotals(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	buyer := s.buyer()
	var last sale
	for price, minor := range map[money]int64{
		{"19.99", "USD"}: 5997, {"500", "JPY"}: 1500, {"1.250", "KWD"}: 3750, {"3000000000", "VND"}: 9_000_000_000,
	} {
		last = s.openSaleOf(s.operator().createGoods(vars{"price": price}), 3, vars{"price": price, "perBuyerLimit": 3})
		bought := buyer.buyUnits(last, 3)
		require.Equal(t, "ORDERED", bought.code)
		o := *bought.purchase.Order
		p := buyer.startPayment(o)
		session := s.stripe.Session(p.URL)
		assert.Equal(t, paymentView{p.ID, "STRIPE", "OPEN", session.URL, session.ID, "NONE", "", o.Total}, p)
		assert.Equal(t, minor, session.Amount)
		assert.Equal(t, strings.ToLower(price.Currency), session.Currency)

		require.True(t, s.stripe.Pay(p.URL))
		s.tell(stripetest.Completed, p)
		assert.Equal(t, []string{"PAID", "PAID/NONE"}, buyer.record(o).states())
		require.Empty(t, s.operator().tryOn(o, refundMutation))
		buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
		assert.Equal(t, o.Total, buyer.record(o).Payments[0].Amount)
		assert.Equal(t, minor, s.stripe.Refunds(p.URL)[0].Amount)
	}
	last.checkBooks(3)
}

func TestStartingAPayment(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	const listed = "https://shop.example/orders?from=pay"
	settings := []string{"SECKILL_PUBLIC_URL=https://api.shop.example/", "SECKILL_RETURN_URLS=https://shop.example/, " + listed}
	instances := []*instance{s.serve(settings...), s.serve(settings...)}
	sale, buyer := s.openSale(20, vars{"perBuyerLimit": nil}), s.buyer()

	s.step("double clicks at two instances open one payment", func(t *testing.T) {
		o := buyer.mustBuy(sale)
		answers := atOnce(10, func(i int) paymentView {
			payload, _ := call[paymentPayload](buyer.at(instances[i%2]), startPaymentMutation, vars{"id": o.ID})
			return payload.Payment
		})
		again := buyer.startPayment(o)
		for _, answer := range answers {
			assert.Equal(t, again, answer)
		}
		assert.Len(t, s.stripe.Sessions(), 1)
		assert.Equal(t, []string{"UNPAID", "OPEN/NONE"}, buyer.record(o).states())
	})
	s.step("a lost reply from Stripe opens no second session", func(t *testing.T) {
		o, before := buyer.mustBuy(sale), len(s.stripe.Sessions())
		s.stripe.DropReplies(stripetest.CreateSession, 100)
		assert.Equal(t, "UNAVAILABLE", buyer.once().tryOn(o, startPaymentMutation))
		s.stripe.DropReplies(stripetest.CreateSession, 0)
		assert.NotEmpty(t, buyer.startPayment(o).URL)
		assert.Len(t, s.stripe.Sessions(), before+1)
	})
	s.step("a refusal of one click does not close the payment that another has opened", func(t *testing.T) {
		o := buyer.mustBuy(sale)
		s.stripe.Before(stripetest.CreateSession, func() {
			_, err := call[paymentPayload](buyer, startPaymentMutation, vars{"id": o.ID})
			assert.NoError(t, err)
			s.stripe.ForgetKeys()
			s.stripe.FailNext(stripetest.CreateSession, http.StatusBadRequest, "")
		})
		assert.Equal(t, "INVALID_STATE", buyer.tryOn(o, startPaymentMutation))
		assert.Equal(t, []string{"UNPAID", "OPEN/NONE"}, buyer.record(o).states())
	})
	s.step("only a listed return URL is taken", func(t *testing.T) {
		o := buyer.mustBuy(sale)
		for _, unlisted := range []string{"https://other.example/", listed + "&x=1", "https://shop.example/orders", "javascript:alert(1)"} {
			refusal := buyer.objection(startPaymentMutation, vars{"id": o.ID, "returnUrl": unlisted})
			assert.Equal(t, "INVALID_INPUT returnUrl", refusal.Code+" "+refusal.Field, unlisted)
		}
		assert.Empty(t, buyer.record(o).Payments)
		p := must[paymentPayload](buyer, startPaymentMutation, vars{"id": o.ID, "returnUrl": " " + listed + "\n"}).Payment
		assert.Equal(t, listed, s.stripe.Session(p.URL).SuccessURL)
		assert.Equal(t, "https://api.shop.example/", s.stripe.Session(buyer.startPayment(buyer.mustBuy(sale)).URL).SuccessURL)
	})
	s.step("a total of zero is paid without Stripe", func(t *testing.T) {
		o, before := buyer.mustBuy(s.openSale(1, vars{"price": money{"0", "CNY"}})), len(s.stripe.Sessions())
		p := buyer.startPayment(o)
		assert.Equal(t, "MANUAL", p.Provider)
		assert.Equal(t, p, buyer.startPayment(o))
		assert.Equal(t, []string{"PAID", "PAID/NONE"}, buyer.record(o).states())
		assert.Len(t, s.stripe.Sessions(), before)
	})
	s.step("a total that Stripe refuses is explained, up to the limit of tries", func(t *testing.T) {
		o := buyer.mustBuy(s.openSale(1, vars{"price": money{"3.00", "CNY"}}))
		for range 20 {
			require.Contains(t, buyer.objection(startPaymentMutation, vars{"id": o.ID}).Message, "smallest payment")
		}
		assert.Contains(t, buyer.objection(startPaymentMutation, vars{"id": o.ID}).Message, "20 tries")
		assert.Zero(t, s.operator().markPaid(o, "cash", o.Total))
	})
	for mutation, want := range map[string][]string{
		cancelOrderMutation: {"ORDER_RELEASED", "CANCELLED", "CLOSED/NONE"},
		markPaidMutation:    {"INVALID_STATE", "PAID", "CLOSED/NONE", "PAID/NONE"},
	} {
		s.step("no URL is given out for an order that became "+want[1]+" meanwhile", func(t *testing.T) {
			o, operator := buyer.mustBuy(sale), s.operator()
			s.stripe.Before(stripetest.CreateSession, func() {
				variables := vars{"id": o.ID, "reference": "cash", "amount": o.Total}
				_, err := call[refusals](operator, mutation, variables)
				assert.NoError(t, err)
			})
			assert.Equal(t, want[0], buyer.tryOn(o, startPaymentMutation))
			buyer.awaitStates(o, want[1:]...)
		})
	}
	s.audit()
}

func TestMerchantTakesTheMoneyElsewhere(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, _ *instance) {
		merchant, buyer := s.user("merchant"), s.buyer()
		sale := s.saleBy(merchant, 10, vars{"perBuyerLimit": nil})
		o := buyer.mustBuy(sale)

		s.step("a shop without a provider says so", func(t *testing.T) {
			assert.Contains(t, buyer.objection(startPaymentMutation, vars{"id": o.ID}).Message, "Pay the merchant directly")
		})
		s.step("a wrong amount or reference is refused", func(t *testing.T) {
			for _, wrong := range []money{{"9.89", "CNY"}, {"9.91", "CNY"}, {"9.90", "USD"}, {"9.901", "CNY"}, {"-9.90", "CNY"}, {"0", "CNY"}} {
				refusal := merchant.markPaid(o, "transfer 1", wrong)
				assert.Equal(t, "INVALID_INPUT amount", refusal.Code+" "+refusal.Field, wrong)
			}
			for _, wrong := range []string{" ", "a\nb", "a\x00b", strings.Repeat("号", 201)} {
				assert.Equal(t, "reference", merchant.markPaid(o, wrong, o.Total).Field, wrong)
			}
			assert.Equal(t, []string{"UNPAID"}, buyer.record(o).states())
		})
		s.step("the same reference again is harmless, and another is refused", func(t *testing.T) {
			codes := atOnce(5, func(int) outcome {
				payload, err := call[refusals](merchant, markPaidMutation, vars{"id": o.ID, "reference": "transfer 1", "amount": o.Total})
				return outcome{code: errorCode(err) + payload.refusal().Code}
			})
			assert.Equal(t, tally{"": 5}, count(codes))
			assert.Zero(t, merchant.markPaid(o, " transfer 1\n", money{"9.9", "cny"}))
			assert.Equal(t, "INVALID_STATE", merchant.markPaid(o, "transfer 2", o.Total).Code)
			r := buyer.record(o)
			assert.Equal(t, []string{"PAID", "PAID/NONE"}, r.states())
			assert.Equal(t, "transfer 1", r.Payments[0].Reference)
			require.Equal(t, []string{"CREATED", "PAID", "PAYMENT_NOT_TAKEN"}, r.kinds())
			assert.Equal(t, merchant.me().ID, r.History[1].Actor.ID)
		})
		s.step("a paid order is neither cancelled nor extended", func(t *testing.T) {
			assert.Equal(t, "INVALID_STATE", merchant.tryOn(o, cancelOrderMutation))
			assert.Equal(t, "INVALID_STATE", merchant.extend(o, o.PayBy.Add(time.Hour)).Code)
		})
		s.step("a late repeat does not undo a refund", func(t *testing.T) {
			require.Zero(t, merchant.objection(refundMutation, vars{"id": o.ID, "reason": "缺货"}))
			assert.Zero(t, merchant.markPaid(o, "transfer 1", o.Total))
			r := buyer.record(o)
			assert.Equal(t, []string{"REFUNDED", "PAID/DONE"}, r.states())
			assert.Equal(t, "缺货", r.History[3].Note)
		})
		s.step("a released order says so", func(t *testing.T) {
			cancelled, expired := buyer.mustBuy(sale), buyer.mustBuy(s.saleBy(merchant, 1, vars{"payWithinSeconds": 1}))
			require.Empty(t, merchant.tryOn(cancelled, cancelOrderMutation))
			buyer.awaitStates(expired, "EXPIRED")
			for _, released := range []order{cancelled, expired} {
				assert.Equal(t, "ORDER_RELEASED", merchant.markPaid(released, "late", released.Total).Code)
				assert.Equal(t, "ORDER_RELEASED", merchant.extend(released, time.Now().Add(time.Hour)).Code)
				assert.Equal(t, "INVALID_STATE", merchant.tryOn(released, refundMutation))
				assert.Empty(t, buyer.record(released).Payments)
			}
		})
		s.step("a deadline moves later, by 24 hours in all", func(t *testing.T) {
			slow := buyer.mustBuy(sale)
			latest := slow.PayBy.Add(24 * time.Hour)
			assert.Equal(t, "payBy", merchant.extend(slow, slow.PayBy.Add(-time.Second)).Field)
			assert.Zero(t, merchant.extend(slow, slow.PayBy.Add(time.Hour).In(time.FixedZone("", 8*60*60))))
			assert.Equal(t, "payBy", merchant.extend(slow, latest.Add(time.Millisecond)).Field)
			assert.Zero(t, merchant.extend(slow, latest))
			assert.Zero(t, merchant.extend(slow, latest))
			r := buyer.record(slow)
			assert.Equal(t, latest, r.PayBy)
			assert.Equal(t, []string{"CREATED", "DEADLINE_EXTENDED", "DEADLINE_EXTENDED"}, r.kinds())
		})
		s.audit()
	})
}

func TestWrongPaymentSettingStopsStartUp(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	key, hook := "SECKILL_STRIPE_KEY=sk_test_"+storePassword, "SECKILL_STRIPE_WEBHOOK_SECRET=whsec_"+storePassword
	for _, wrong := range [][]string{
		{"SECKILL_PUBLIC_URL=shop.example"},
		{"SECKILL_RETURN_URLS=https://shop.example/,/orders"},
		{"SECKILL_STRIPE_WEBHOOK_SECRET=", key},
		{"SECKILL_STRIPE_WEBHOOK_SECRET=" + storePassword, key},
		{"SECKILL_STRIPE_KEY=", hook},
		{"SECKILL_STRIPE_KEY=pk_test_" + storePassword, hook},
		{"SECKILL_STRIPE_URL=nowhere", key, hook},
		{withSandbox, key, hook},
	} {
		name, _, _ := strings.Cut(wrong[0], "=")
		assertFailsNaming(t, s.run(s.with(wrong, "serve")), name)
	}
}
