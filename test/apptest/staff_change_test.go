package apptest

import (
	"slices"
	"testing"
	"time"

	"seckill/test/testenv/migrated"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRemovalEndsRightsStreamsAndKeysEverywhereWithinTwoSeconds(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	here, there := s.serve(), s.serve()
	merchant := here.login(s.addUser("merchant"))
	onSale := s.saleBy(merchant, 2)
	o := vars{"id": s.buyer().mustBuy(onSale).ID}

	session := must[sessionPayload](here.anonymous(), registerMutation, credentials(s.newPhone())).Session
	before := merchant.hire(here.as(session.AccessToken), "scopes: [ORDERS]")
	s.awaitEverywhere(before, shopOrdersQuery, "")
	after := here.as(must[sessionPayload](here.anonymous(), refreshMutation, vars{"token": session.RefreshToken}).Session.AccessToken)
	holders := []client{before.at(there), after.at(there), after.keyWith("").at(there)}
	var sockets []*socket
	var streams []stream
	for _, holder := range holders {
		sockets, streams = append(sockets, holder.connect()), append(streams, holder.subscribeSSE(orderStatusSubscription, o))
		next[order](sockets[len(sockets)-1].subscribe(orderStatusSubscription, o))
		next[order](streams[len(streams)-1])
	}

	require.Zero(t, merchant.objection(removeStaffMutation, vars{"id": session.User.ID}))
	deadline := time.Now().Add(2 * time.Second)
	for i, want := range []struct {
		closeCode int
		code      string
	}{{4403, "FORBIDDEN"}, {4403, "FORBIDDEN"}, {4401, "UNAUTHENTICATED"}} {
		assert.EqualValues(t, want.closeCode, sockets[i].closeCode())
		streams[i].rest()
		assert.Equal(t, want.code, holders[i].codeOf(shopOrdersQuery, nil))
	}
	assert.Positive(t, time.Until(deadline), "the rights ended late")
	assert.Equal(t, "FORBIDDEN", after.at(s.serve()).codeOf(shopOrdersQuery, nil))
	after.mustBuy(onSale)
}

func TestStaffFollowTheirShopAndTheirOwnRole(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	s.serve()
	// team returns the ids of a new merchant and of their staff, and then the latter's login and key.
	team := func() (string, string, client, client) {
		merchant := s.user("merchant")
		staff := merchant.hire(s.user("buyer"), "")
		s.awaitEverywhere(staff, shopOrdersQuery, "")
		return merchant.me().ID, staff.me().ID, staff, staff.keyWith("")
	}

	s.step("they have no rights while the merchant is suspended or demoted, and none after an erasure", func(t *testing.T) {
		merchant, _, staff, key := team()
		for _, change := range [][3]string{
			{"suspendUser", "", "FORBIDDEN"}, {"unsuspendUser", "", ""},
			{"setUserRole", "role: BUYER", "FORBIDDEN"}, {"setUserRole", "role: OPERATOR", ""},
		} {
			s.operator().mustAct(change[0], merchant, change[1])
			s.awaitEverywhere(staff, shopOrdersQuery, change[2])
			s.awaitEverywhere(key, shopOrdersQuery, change[2])
		}
		assert.Equal(t, "FORBIDDEN", staff.codeOf(operatorsOnly, nil))

		s.operator().mustAct("deleteAccount", merchant, "")
		s.awaitEverywhere(staff, shopOrdersQuery, "FORBIDDEN")
		s.awaitEverywhere(key, meQuery, "UNAUTHENTICATED")
		assert.Equal(t, vars{"staff": nil}, must[vars](staff, `{ me { staff { active } } }`, nil))
	})

	s.step("a promotion ends the job and its keys", func(t *testing.T) {
		_, id, staff, key := team()
		s.operator().mustAct("setUserRole", id, "role: MERCHANT")
		s.awaitEverywhere(key, meQuery, "UNAUTHENTICATED")
		assert.Equal(t, vars{"staff": nil}, must[vars](staff, `{ me { staff { active } } }`, nil))
	})

	s.step("a former merchant who works elsewhere has no say over their old staff", func(t *testing.T) {
		former := s.user("merchant")
		key := former.hire(s.buyer().at(former.in), "").newMachine(false)
		s.operator().at(former.in).mustAct("setUserRole", former.me().ID, "role: BUYER")
		s.user("merchant").hire(former, "")
		assert.Empty(t, must[[]keyView](former, keysQuery, nil))
		assert.Equal(t, "NOT_FOUND", former.act("revokeApiKey", key.id, ""))
	})

	s.step("a token gets the job that this database has", func(t *testing.T) {
		phone := s.addUser("buyer")
		in := s.user("merchant").hire(s.running()[0].login(phone), "").in
		signedElsewhere := in.login(phone)
		s.exec(`UPDATE users SET employer_id = NULL`)
		assert.Equal(t, "FORBIDDEN", signedElsewhere.codeOf(shopOrdersQuery, nil))
	})
}

func TestAnInvitationLetsOnePersonIntoOneShop(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	merchant, people := s.user("merchant"), s.buyers(6)
	made := merchant.invite("")
	assert.Empty(t, s.tablesWith(made.Secret))
	assert.Equal(t, "INVALID_STATE", s.user("merchant").accept(made).Code)

	codes := atOnce(len(people), func(i int) string { return people[i].accept(made).Code })
	require.ElementsMatch(t, []string{"", "NOT_FOUND", "NOT_FOUND", "NOT_FOUND", "NOT_FOUND", "NOT_FOUND"}, codes)
	staff := people[slices.Index(codes, "")]
	assert.Zero(t, staff.accept(made), "a repeat")
	assert.Equal(t, "INVALID_STATE", merchant.act("revokeInvitation", made.Invitation.ID, ""))
	assert.Equal(t, "INVALID_STATE", staff.accept(s.user("merchant").invite("")).Code)

	require.Zero(t, staff.objection(removeStaffMutation, vars{"id": staff.me().ID}))
	assert.Equal(t, "NOT_FOUND", staff.accept(made).Code)
	expired, revoked := merchant.invite(""), merchant.invite("")
	merchant.mustAct("revokeInvitation", revoked.Invitation.ID, "")
	assert.Equal(t, "NOT_FOUND", staff.accept(revoked).Code)
	s.exec(`UPDATE invitations SET expires_at = expires_at - interval '7 days'`)
	assert.Equal(t, "NOT_FOUND", staff.accept(expired).Code)

	// Whoever had the merchant's login may have kept an invitation, as they may have kept a key.
	kept, id := merchant.invite(""), merchant.me().ID
	s.operator().mustAct("suspendUser", id, "")
	s.operator().mustAct("unsuspendUser", id, "")
	assert.Equal(t, "NOT_FOUND", staff.accept(kept).Code)
}
