package apptest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

const operatorsOnly = `{ reviewQueue { nodes { id } } }`

func TestPromotingANumberThatAStrangerRegisteredShutsTheStrangerOut(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	in, phone := s.serve(), s.newPhone()
	stranger := s.serve().register(phone)
	id := stranger.me().ID

	for _, role := range []string{"MERCHANT", "OPERATOR"} {
		refusal := s.operator().objection(`mutation($id: ID!) { setUserRole(id: $id, role: `+role+`) { `+userErrorFields+` } }`, vars{"id": id})
		assert.Equal(t, []string{"INVALID_INPUT", "password"}, []string{refusal.Code, refusal.Field})
	}
	assert.Equal(t, "BUYER", stranger.me().Role)

	s.operator().mustAct("setUserRole", id, `role: MERCHANT password: "`+newPassword+`"`)
	s.awaitEverywhere(stranger, meQuery, "UNAUTHENTICATED")
	assert.Equal(t, "INVALID_CREDENTIALS", in.loginCode(phone, password))
	assert.Empty(t, in.loginCode(phone, newPassword))
	s.operator().mustAct("setUserRole", id, "role: OPERATOR")
}

func TestAResetEndsTheKeysOfStaffWhomNobodyVouchedFor(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	merchant := s.user("merchant")
	key, id := merchant.newMachine(false), merchant.me().ID
	s.exec(`UPDATE users SET vouched = false WHERE id = $1`, id)

	s.operator().mustAct("resetPassword", id, `newPassword: "`+newPassword+`"`)

	s.awaitEverywhere(key.client, meQuery, "UNAUTHENTICATED")
}

func TestRegistrationIsClosedByDefaultAndTheWayInIsNamed(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve("SECKILL_REGISTER=")

	refusal := in.anonymous().objection(registerMutation, credentials(s.newPhone()))

	assert.Equal(t, "REGISTRATION_CLOSED", refusal.Code)
	for _, said := range []string{refusal.Message, in.log.String()} {
		assert.Regexp(t, "users add.*--oidc-issuer.*--register", said)
	}
	s.start([]string{"demo"}, "SECKILL_REGISTER=", "TMPDIR="+s.dir).register(s.newPhone())
}

func TestATokenGetsTheRoleThatThisDatabaseHas(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	signedElsewhere := s.user("operator")
	s.exec(`UPDATE users SET role = 'BUYER'`)

	assert.Equal(t, "FORBIDDEN", signedElsewhere.codeOf(operatorsOnly, nil))
	assert.Equal(t, "BUYER", signedElsewhere.me().Role)
}

func TestOnlyThoseWhoManageASaleReadExternalIdsThroughIt(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	owner, rival := s.user("merchant"), s.user("merchant")
	o := rival.mustBuy(s.saleBy(owner, 1))
	owner.takeMoneyFor(o)
	s.exec(`UPDATE users SET issuer = 'shop', external_id = 'subject-' || id`)
	const fields = `buyer { externalId } history { actor { externalId } }`

	assert.NotContains(t, fmt.Sprint(rival.fieldsOf("order", o.ID, fields)), "subject-")
	assert.Contains(t, fmt.Sprint(owner.fieldsOf("order", o.ID, fields)), "subject-"+rival.me().ID)
}

func TestAStrangerBehindALoopbackProxyLocksNobodyElseOut(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in, phone := s.serve(), s.addUser("operator")
	guess := vars{"input": vars{"phone": phone, "password": "a wrong guess"}}
	stranger := in.anonymous().once().from("198.51.100.7")
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "RATE_LIMITED", stranger.codeOf(loginMutation, guess)) })

	assert.Zero(t, in.anonymous().once().from("203.0.113.9").objection(loginMutation, credentials(phone)))
}

func TestWhatTheOperatorReadIsWhatSells(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, _ *instance) {
		merchant, operator := s.user("merchant"), s.operator()
		swaps := vars{"name": "Phone case", "title": "Case only", "detail": "No phone", "imageUrl": "https://img.example/case.png"}

		s.step("an edit during review needs a new reading", func(t *testing.T) {
			for field, value := range swaps {
				goodsID := merchant.createGoods()
				read := merchant.applyFor(goodsID, 10)
				require.Zero(t, merchant.updateGoods(goodsID, vars{field: value}))
				assert.Equal(t, "version", operator.objection(approveVersionMutation, vars{"id": read.ID, "version": read.Version}).Field, field)
				assert.Equal(t, "version", operator.objection(approveSaleMutation, vars{"id": read.ID}).Field, field)
				assert.NoError(t, operator.approveAsRead(read.ID), field)
			}
		})

		s.step("without a version, changed terms are refused and a restock of the goods is not", func(t *testing.T) {
			goodsID := merchant.createGoods()
			edited, restocked, unedited := merchant.applyFor(goodsID, 10), merchant.applyFor(goodsID, 10), merchant.applyFor(goodsID, 10)
			merchant.mustAct("withdrawSale", edited.ID, "")
			merchant.mustAct("updateSale", edited.ID, `input: {price: {amount: "59.99", currency: "CNY"}}`)
			merchant.mustAct("resubmitSale", edited.ID, "")
			merchant.mustAct("setSaleStock", restocked.ID, "stock: 5000")
			require.Zero(t, merchant.updateGoods(goodsID, vars{"stock": 9000}))
			for _, id := range []string{edited.ID, restocked.ID} {
				assert.Equal(t, "version", operator.objection(approveSaleMutation, vars{"id": id}).Field)
			}
			operator.mustAct("approveSale", unedited.ID, "")
		})

		s.step("until an approved sale ends, only an operator changes what buyers see", func(t *testing.T) {
			running := s.saleBy(merchant, 1)
			for field, value := range swaps {
				refusal := merchant.updateGoods(running.goodsID, vars{field: value})
				assert.Equal(t, []string{"INVALID_STATE", field}, []string{refusal.Code, refusal.Field})
			}
			assert.Zero(t, merchant.updateGoods(running.goodsID, vars{"name": "Teapot", "stock": 7}))
			assert.Zero(t, operator.updateGoods(running.goodsID, vars{"name": "Tea pot"}))
			merchant.mustAct("endSale", running.id, "")
			assert.Zero(t, merchant.updateGoods(running.goodsID, swaps))
		})

		s.step("an order is not shipped to an address that has been replaced", func(t *testing.T) {
			buyer := s.buyer()
			o := buyer.mustBuy(s.saleBy(merchant, 1))
			version := func() string { return fmt.Sprint("version: ", merchant.fieldsOf("order", o.ID, "version")["version"]) }
			buyer.addressOrder(o, "Front desk", "1 Old Street")
			merchant.takeMoneyFor(o)
			stale := version()
			buyer.addressOrder(o, "Front desk", "2 New Street")

			assert.Equal(t, "version", merchant.ship(o, "Post", "1").Field)
			assert.Equal(t, "INVALID_STATE", merchant.act("shipOrder", o.ID, `carrier: "Post" trackingNumber: "1" `+stale))
			fresh := version()
			merchant.mustAct("shipOrder", o.ID, `carrier: "Post" trackingNumber: "1" `+fresh)
			merchant.mustAct("shipOrder", o.ID, `carrier: "Post" trackingNumber: "1" `+fresh)
			assert.Equal(t, "INVALID_STATE", merchant.act("shipOrder", o.ID, `carrier: "Post" trackingNumber: "2" `+fresh), "a second tab")
		})
	})
}

func TestALogoutHoldsEverywhereHoweverTheClocksDiffer(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{-10 * time.Minute, 10 * time.Minute} {
		s := newShopOn(t, migrated.PostgresURL(t))
		s.exec(fmt.Sprintf(`CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql
			AS 'SELECT pg_catalog.clock_timestamp() + make_interval(secs => %f)'`, skew.Seconds()))
		s.databaseURL += "&search_path=public,pg_catalog"
		here, there := s.serve(), s.serve()
		user := here.register(s.newPhone())
		user.at(there).me()

		require.Zero(t, user.objection(logoutMutation, nil))

		s.awaitEverywhere(user, meQuery, "UNAUTHENTICATED")
		var ended time.Time
		require.NoError(t, s.postgres().QueryRow(`SELECT changed_at FROM sessions`).Scan(&ended))
		assert.WithinDuration(t, time.Now().Add(skew), ended, patience, "the database's clock dates it")
	}
}
