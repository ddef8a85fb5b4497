package apptest

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

const (
	createKeyMutation = `mutation($name: String! = "Warehouse", $readOnly: Boolean! = false) {
		createApiKey(input: {name: $name, readOnly: $readOnly}) { secret apiKey { id } ` + userErrorFields + ` } }`
	keysQuery = `query($owner: ID) { apiKeys(ownerId: $owner) { id name hint readOnly createdAt } }`
)

type keyView struct {
	ID, Name, Hint string
	ReadOnly       bool
	CreatedAt      time.Time
}

// machine is a client that calls with an API key.
type machine struct {
	client
	id string
}

func (c client) newMachine(readOnly bool) machine {
	c.in.t.Helper()
	payload := must[struct {
		Secret string
		APIKey keyView
	}](c, createKeyMutation, vars{"readOnly": readOnly})
	require.NotEmpty(c.in.t, payload.Secret)
	return machine{c.in.as(payload.Secret), payload.APIKey.ID}
}

func TestAnAPIKeyActsForItsOwnerOnEveryTransport(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		t, owner := s.t, s.user("merchant")
		writer, reader := owner.newMachine(false), owner.newMachine(true)
		assert.Equal(t, owner.me().ID, reader.me().ID)

		keys := must[[]keyView](owner, keysQuery, nil)
		require.Len(t, keys, 2)
		assert.Equal(t, keyView{reader.id, "Warehouse", reader.token[:31], true, keys[0].CreatedAt}, keys[0])
		assert.WithinDuration(t, time.Now(), keys[0].CreatedAt, patience)
		assert.Equal(t, keys, must[[]keyView](s.operator(), keysQuery, vars{"owner": owner.me().ID}))
		assert.Empty(t, s.tablesWith(writer.token[len(writer.token)-48:]))

		applied := writer.applyFor(writer.createGoods(), 1)
		s.operator().mustAct("approveSale", applied.ID, "")
		onSale := sale{shop: s, id: applied.ID}
		onSale.awaitRemaining(1)
		o := s.buyer().mustBuy(onSale)
		assert.Equal(t, o.ID, next[order](reader.subscribeSSE(orderStatusSubscription, vars{"id": o.ID})).ID)
		socket := reader.connect()
		assert.Equal(t, o.ID, next[order](socket.subscribe(orderStatusSubscription, vars{"id": o.ID})).ID)
		assert.Len(t, reader.sheet(applied.ID, ""), 1)

		assert.Equal(t, "FORBIDDEN", reader.act("cancelOrder", o.ID, ""))
		assert.Equal(t, "FORBIDDEN", reader.objection(requestPathMutation, vars{"id": applied.ID}).Code)
		_, err := decode[orderPayload](socket.subscribe(cancelOrderMutation, vars{"id": o.ID}).event())
		assert.Equal(t, "FORBIDDEN", errorCode(err))
		writer.takeMoneyFor(o)

		for _, wrong := range []string{
			strings.Replace(reader.token, "_ro_", "_rw_", 1), writer.token[:len(writer.token)-1] + "x", writer.token[:40], "seckill_key_",
		} {
			assert.Equal(t, "UNAUTHENTICATED", in.as(wrong).objection(meQuery, nil).Code, wrong)
		}
	})
}

func TestAnAPIKeyManagesNoKeyPasswordRoleOrAccount(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	key, merchant := s.operator().newMachine(false), s.user("merchant")
	id := merchant.me().ID
	for verb, arguments := range map[string]string{
		"setUserRole": "role: OPERATOR", "resetPassword": `newPassword: "another password"`,
		"suspendUser": "", "unsuspendUser": "", "deleteAccount": "", "revokeApiKey": "",
	} {
		assert.Equal(t, "FORBIDDEN", key.act(verb, id, arguments), verb)
	}
	for query, variables := range map[string]vars{
		createKeyMutation: nil, keysQuery: nil, logoutMutation: nil,
		updateProfileMutation: {"input": vars{"nickname": "Robot"}}, changePasswordMutation: {"old": password, "new": "another password"},
	} {
		assert.Equal(t, "FORBIDDEN", key.objection(query, variables).Code, query)
	}

	assert.Equal(t, "FORBIDDEN", s.buyer().objection(createKeyMutation, nil).Code)
	assert.Equal(t, "NOT_FOUND", merchant.act("revokeApiKey", key.id, ""))
	assert.Equal(t, "FORBIDDEN", merchant.objection(keysQuery, vars{"owner": key.me().ID}).Code)
	assert.Equal(t, "name", merchant.objection(createKeyMutation, vars{"name": " "}).Field)
}

func TestKeysOutliveLogoutsAndPasswordsButNotRevocationSuspensionOrDemotion(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	here, there := s.serve(), s.serve()
	phone := s.addUser("operator")
	owner := here.login(phone)
	id, key := owner.me().ID, owner.newMachine(false)
	// holds checks that a change closes a key's socket on the other instance, and what the key is told from then on.
	holds := func(key machine, change func(), closeCode int, query, code string) {
		t.Helper()
		far := key.at(there)
		require.Zero(t, far.objection(query, nil))
		socket := far.connect()
		next[user](socket.subscribe(meQuery, nil))
		change()
		deadline := time.Now().Add(2 * time.Second)
		assert.EqualValues(t, closeCode, socket.closeCode())
		assert.Positive(t, time.Until(deadline), "the socket closed late")
		within(t, time.Until(deadline), func(c *assert.CollectT) { assert.Equal(c, code, far.objection(query, nil).Code) })
	}

	require.Zero(t, owner.objection(changePasswordMutation, vars{"old": password, "new": "another password"}))
	assert.Equal(t, vars{"endedSessions": 1.0}, must[vars](owner, `mutation { logout(everywhere: true) { endedSessions } }`, nil))
	s.operator().mustAct("resetPassword", id, `newPassword: "`+password+`"`)
	assert.Equal(t, id, key.me().ID)

	holds(key, func() { s.operator().mustAct("setUserRole", id, "role: MERCHANT") }, 4403, `{ reviewQueue { nodes { id } } }`, "FORBIDDEN")
	holds(key, func() { here.login(phone).mustAct("revokeApiKey", key.id, "") }, 4401, meQuery, "UNAUTHENTICATED")
	status, _, _ := key.at(there).export(nobodysID, "")
	assert.Equal(t, http.StatusUnauthorized, status)

	holds(here.login(phone).newMachine(true), func() { s.operator().mustAct("suspendUser", id, "") }, 4401, meQuery, "UNAUTHENTICATED")
	s.operator().mustAct("unsuspendUser", id, "")
	assert.Empty(t, must[[]keyView](here.login(phone), keysQuery, nil))
	holds(here.login(phone).newMachine(true), func() { s.operator().mustAct("setUserRole", id, "role: BUYER") }, 4401, meQuery, "UNAUTHENTICATED")
	assert.Equal(t, "UNAUTHENTICATED", key.at(s.serve()).objection(meQuery, nil).Code)
}

func TestKeysAreLimitedInNumberAndEachHasItsOwnRate(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve("SECKILL_KEY_RATE=1")
	owner := s.user("merchant")
	busy, idle := owner.newMachine(true), owner.newMachine(true)
	made := atOnce(25, func(int) string {
		payload, err := call[refusals](owner, createKeyMutation, nil)
		return errorCode(err) + payload.refusal().Code
	})
	assert.Contains(t, made, "LIMIT_REACHED")
	assert.Len(t, must[[]keyView](owner, keysQuery, nil), 20)

	busy.me()
	assert.Contains(t, atOnce(40, func(int) string {
		_, err := call[user](busy.once(), meQuery, nil)
		return errorCode(err)
	}), "RATE_LIMITED")
	assert.Equal(t, owner.once().me(), idle.once().me())
}
