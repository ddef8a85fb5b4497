package apptest

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func (c client) rotatePassSecret() string {
	c.in.t.Helper()
	return must[struct{ Secret string }](c, `mutation { rotatePassSecret { secret } }`, nil).Secret
}

// passFor returns the part of an input that has a right pass, with changes to its claims.
func passFor(buyer client, of sale, secret string, changes ...vars) vars {
	buyer.in.t.Helper()
	claims := changed(vars{"sub": buyer.me().ID, "sale": of.id, "exp": time.Now().Add(time.Hour).Unix()}, changes)["input"].(vars)
	pass, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims(claims)).SignedString([]byte(secret))
	require.NoError(buyer.in.t, err)
	return vars{"pass": pass}
}

var membersOnly = vars{"passUntil": time.Now().Add(48 * time.Hour)}

func TestAWrongPassIsToldWhatIsWrong(t *testing.T) {
	t.Parallel()
	s, provider := newShop(t), newIdentityProvider(t)
	in, other := s.serve(provider.trusted()...), s.serve(provider.trusted()...)
	application := s.operator().applyFor(s.operator().createGoods(), 5, membersOnly)
	assert.Contains(t, s.operator().objection(approveSaleMutation, vars{"id": application.ID}).Message, "no secret")
	s.operator().rotatePassSecret()
	members, buyer := s.openSale(5, membersOnly), in.loginWith(provider.token("member-7", nil))
	s.exec(`UPDATE users SET pass_secret = NULL`) // As on an adopted copy.
	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, buyer.askForPath(members, passFor(buyer, members, "")).refusal().Message, "no pass secret")
	})
	key := s.operator().rotatePassSecret()
	accepts := func(secret string, want bool) {
		within(t, 2*time.Second, func(c *assert.CollectT) {
			assert.Equal(c, want, buyer.at(other).askForPath(members, passFor(buyer, members, secret)).Path != "")
		})
	}
	accepts(key, true)
	unsigned, err := jwt.New(jwt.SigningMethodNone).SignedString(jwt.UnsafeAllowNoneSignatureType)
	require.NoError(t, err)

	assert.Equal(t, "PASS_REQUIRED", buyer.askForPath(members, nil).refusal().Code)
	for problem, input := range map[string]vars{
		"is not a JWT":    {"pass": "a coupon"},
		"have person as":  passFor(buyer, members, key, vars{"person": true}),
		"HS256":           {"pass": unsigned},
		"is not signed":   passFor(buyer, members, "another secret"),
		"has expired":     passFor(buyer, members, key, vars{"exp": time.Now().Add(-time.Minute).Unix()}),
		"milliseconds":    passFor(buyer, members, key, vars{"exp": time.Now().Add(-time.Hour).UnixMilli()}),
		"has no exp":      passFor(buyer, members, key, vars{"exp": nil}),
		"not valid yet":   passFor(buyer, members, key, vars{"nbf": time.Now().Add(time.Minute).Unix()}),
		"not for this":    passFor(buyer, members, key, vars{"sale": members.goodsID}),
		"another buyer":   passFor(buyer, members, key, vars{"sub": "member-8"}),
		"longer than 409": {"pass": strings.Repeat("a", 5000)},
	} {
		refusal := buyer.at(other).askForPath(members, input).refusal()
		assert.Equal(t, "INVALID_PASS", refusal.Code, problem)
		assert.Contains(t, refusal.Message, problem)
		reasons := map[string]string{"has expired": "PASS_EXPIRED", "not valid yet": "PASS_NOT_YET_VALID", "another buyer": "PASS_OF_OTHER_BUYER"}
		answer := must[struct{ UserErrors []struct{ Reason string } }](buyer, `mutation($input: RequestPathInput!) { requestPath(input: $input) { userErrors { reason } } }`,
			changed(vars{"saleId": members.id}, []vars{input}))
		assert.Equal(t, cmp.Or(reasons[problem], "INVALID_PASS"), answer.UserErrors[0].Reason, problem)
	}
	assert.NotEmpty(t, buyer.at(other).askForPath(members, passFor(buyer, members, key, vars{"sub": "member-7"})).Path)

	second := s.operator().rotatePassSecret()
	accepts(second, true)
	accepts(key, true)
	s.operator().rotatePassSecret()
	accepts(key, false)
	accepts(second, true)
}

func TestAPassIsJudgedBeforeTheStartAsItWillBeThen(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	key, buyer, start := s.operator().rotatePassSecret(), s.buyer(), time.Now().Add(time.Hour).Truncate(time.Second)
	members := s.openSale(1, window(start, time.Hour), vars{"passUntil": start.Add(time.Hour)})
	good := vars{"nbf": start.Unix(), "exp": start.Add(time.Minute).Unix()}

	for reason, input := range map[string]vars{
		"":                    passFor(buyer, members, key, good),
		"PASS_EXPIRED":        passFor(buyer, members, key, vars{"exp": start.Add(-time.Minute).Unix()}),
		"PASS_OF_OTHER_BUYER": passFor(s.buyer(), members, key, good),
		"INVALID_PASS":        {"pass": "cut short"},
	} {
		told := must[struct{ Reason string }](buyer, `query($id: ID!, $pass: String!) { passRefusal(saleId: $id, pass: $pass) { reason } }`,
			vars{"id": members.id, "pass": input["pass"]})
		assert.Equal(t, reason, told.Reason)
	}
}

func TestEarlyAccessEndsAndMovesWithItsSale(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	s.operator().rotatePassSecret()
	buyer, start := s.buyer(), time.Now().Add(time.Hour).Truncate(time.Second)
	early, over := s.openSale(1, vars{"passUntil": time.Now().Add(time.Minute)}), s.openSale(1, vars{"passUntil": time.Now().Add(-time.Second)})

	assert.InDelta(t, 60_000, buyer.askForPath(early, nil).refusal().RetryAfterMs, 30_000)
	assert.NotEmpty(t, buyer.askForPath(over, vars{"pass": "no longer needed"}).Path)

	for _, lasts := range []time.Duration{time.Minute, time.Hour} {
		coming := s.openSale(1, window(start, time.Hour), vars{"passUntil": start.Add(lasts)})
		require.Zero(t, s.operator().reschedule(coming, start.Add(5*time.Hour)))
		shown := must[struct{ PassUntil time.Time }](buyer, `query($id: ID!) { sale(id: $id) { passUntil } }`, vars{"id": coming.id})
		assert.WithinDuration(t, start.Add(5*time.Hour+lasts), shown.PassUntil, 0)
	}
}

func TestTwentyAccountsOfOnePersonHoldOneLimit(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		s.serve()
		key, ring := s.operator().rotatePassSecret(), s.buyers(20)
		members := s.openSale(30, membersOnly, vars{"perBuyerLimit": 2})
		pathOf := func(buyer client, person string) string {
			return buyer.askForPath(members, passFor(buyer, members, key, vars{"person": person})).Path
		}
		var paths []string
		for _, buyer := range ring {
			paths = append(paths, pathOf(buyer, "card 4242"))
		}

		outcomes := atOnce(len(ring), func(i int) outcome { return ring[i].spendOn(members, paths[i], nil) })

		require.Equal(t, tally{"ORDERED": 2, "LIMIT_REACHED": 18}, count(outcomes))
		loser := ring[slices.IndexFunc(outcomes, func(o outcome) bool { return o.code != "ORDERED" })]
		if s.redis != nil {
			s.emptyRedis()
			members.awaitGate()
		}
		assert.Equal(t, "LIMIT_REACHED", loser.spendOn(members, pathOf(loser, "card 4242"), nil).code)
		s.operator().mustAct("cancelOrder", orderIDs(outcomes)[0], "")
		within(t, 2*time.Second, func(c *assert.CollectT) {
			assert.Equal(c, "ORDERED", loser.spendOn(members, pathOf(loser, "card 4242"), nil).code)
		})
		assert.Equal(t, "LIMIT_REACHED", loser.spendOn(members, pathOf(loser, "another card"), vars{"quantity": 2}).code, "the account counts too")
		s.audit()

		s.operator().mustAct("deleteAccount", loser.me().ID, "")
		assert.Equal(t, 2, s.number(`SELECT COUNT(person) FROM orders`), "of three orders")

		gone := s.buyer()
		paid := gone.spendOn(members, pathOf(gone, "card 5555"), vars{"quantity": 2}).purchase.Order
		gone.addressOrder(*paid, "Front desk", "1 Sample Road")
		require.Zero(t, s.operator().markPaid(*paid, "cash", money{"19.80", "CNY"}))
		require.Zero(t, s.operator().ship(*paid, "Post", "1"))
		if s.redis != nil {
			members.awaitGate()
		}
		s.operator().mustAct("deleteAccount", gone.me().ID, "")
		next := s.buyer()
		assert.Equal(t, "ORDERED", next.spendOn(members, pathOf(next, "card 5555"), nil).code, "the gate has forgotten the person too")
	})
}

func TestOnePersonHasOnePlace(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve()
		key, ring, members := s.operator().rotatePassSecret(), s.buyers(8), s.openLine(3, membersOnly)
		assert.Equal(t, "PASS_REQUIRED", must[linePayload](ring[0], joinLineMutation, joinInput(members)).refusal().Code)
		var passes []vars
		for _, buyer := range ring {
			passes = append(passes, passFor(buyer, members, key, vars{"person": "one address"}))
		}

		outcomes := atOnce(len(ring), func(i int) outcome {
			payload, err := call[linePayload](ring[i], joinLineMutation, joinInput(members, passes[i]))
			return outcome{code: errorCode(err) + payload.refusal().Code}
		})

		assert.Equal(t, tally{"": 1, "LIMIT_REACHED": 7}, count(outcomes))
	})
}

func TestAnApplicationForMembersStaysOneWhenItsEndMoves(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	const first, second, third = "2090-01-01T00:00:00.000Z", "2091-01-01T00:00:00.000Z", "2092-01-01T00:00:00.000Z"
	id := s.operator().applyFor(s.operator().createGoods(), 1, vars{"endsAt": first, "passUntil": first}).ID
	passUntilAfter := func(changes string) any {
		s.operator().mustAct("updateSale", id, "input: {"+changes+"}")
		return s.operator().fieldsOf("sale", id, "passUntil")["passUntil"]
	}
	assert.Equal(t, second, passUntilAfter(`endsAt: "`+second+`"`))
	assert.Equal(t, second, passUntilAfter(`endsAt: "`+third+`", passUntil: "`+second+`"`))
	assert.Equal(t, second, passUntilAfter(`endsAt: "2093-01-01T00:00:00Z"`), "early access stays as it is")
}

func TestEarlyAccessOutlastsMovesOfItsSale(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, testenv.SQLitePath(t))
	s.serve()
	merchant := s.operator()
	merchant.rotatePassSecret()
	at := func(clock string) string { return "2090-01-01T" + clock + ":00.000Z" }
	terms := vars{"startsAt": at("10:00"), "endsAt": at("11:00"), "passUntil": at("09:00")}
	assert.Equal(t, "passUntil", merchant.objection(submitSaleMutation, saleInput(merchant.createGoods(), 1, terms)).Field)
	merchant.applyFor(merchant.createGoods(), 1, terms, vars{"admission": "LINE"})
	id := merchant.applyFor(merchant.createGoods(), 1, terms, vars{"passUntil": at("10:30")}).ID

	merchant.mustAct("updateSale", id, `input: {startsAt: "`+at("12:00")+`", endsAt: "`+at("13:00")+`"}`)
	require.NoError(t, merchant.approveAsRead(id))
	for _, end := range []string{"12:10", "13:00"} {
		merchant.mustAct("rescheduleSale", id, `startsAt: "`+at("12:00")+`", endsAt: "`+at(end)+`"`)
		assert.Equal(t, vars{"passUntil": at("12:30"), "membersOnly": false}, merchant.fieldsOf("sale", id, "passUntil membersOnly"))
	}
}
