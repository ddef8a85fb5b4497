package apptest

import (
	"testing"
	"time"

	"seckill/test/testenv/migrated"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	newPassword = "another long password"

	userByPhoneQuery       = `query($phone: String!) { userByPhone(phone: $phone) { id suspended } }`
	updateProfileMutation  = `mutation($input: ProfileChanges!) { updateProfile(input: $input) { ` + userErrorFields + ` } }`
	changePasswordMutation = `mutation($old: String!, $new: String!) { changePassword(currentPassword: $old, newPassword: $new) { ` + userErrorFields + ` } }`
)

func (in *instance) loginCode(phone, password string) string {
	in.t.Helper()
	return in.anonymous().objection(loginMutation, vars{"input": vars{"phone": phone, "password": password}}).Code
}

// awaitEverywhere waits the promised two seconds for every instance to answer a query with the code.
func (s *shop) awaitEverywhere(c client, query, code string) {
	s.t.Helper()
	for _, in := range s.running() {
		within(s.t, 2*time.Second, func(t *assert.CollectT) {
			_, err := call[vars](c.at(in), query, nil)
			assert.Equal(t, code, errorCode(err))
		})
	}
}

func TestAccountsAreManagedOnEveryInstance(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		other, operator := s.serve(), s.operator()
		enrol := func() (c client, phone, id string) {
			phone = s.newPhone()
			c = other.register(phone)
			return c, phone, c.me().ID
		}

		s.step("only operators find and change users", func(t *testing.T) {
			buyer, phone, id := enrol()
			require.Equal(t, vars{"id": id, "suspended": false}, must[vars](operator, userByPhoneQuery, vars{"phone": phone[3:6] + " " + phone[6:]}))
			require.Nil(t, must[vars](operator, userByPhoneQuery, vars{"phone": s.newPhone()}))
			require.Equal(t, "phone", operator.objection(userByPhoneQuery, vars{"phone": "12"}).Field)
			merchant := s.user("merchant")
			require.Equal(t, "FORBIDDEN", merchant.objection(userByPhoneQuery, vars{"phone": phone}).Code)
			for verb, arguments := range map[string]string{
				"setUserRole": "role: OPERATOR", "resetPassword": `newPassword: "` + newPassword + `"`, "suspendUser": "", "unsuspendUser": "",
			} {
				require.Equal(t, "FORBIDDEN", buyer.act(verb, id, arguments), verb)
				require.Equal(t, "FORBIDDEN", merchant.act(verb, id, arguments), verb)
				require.Equal(t, "NOT_FOUND", operator.act(verb, nobodysID, arguments), verb)
			}
		})

		s.step("a role holds for tokens that were issued before", func(*testing.T) {
			const merchantsOnly = `{ myGoods { nodes { id } } }`
			user := other.login(s.addUser("buyer"))
			id := user.me().ID
			operator.mustAct("setUserRole", id, "role: MERCHANT")
			s.awaitEverywhere(user, merchantsOnly, "")
			operator.mustAct("setUserRole", id, "role: BUYER")
			s.awaitEverywhere(user, merchantsOnly, "FORBIDDEN")
		})

		s.step("a suspension shows only to who knows the password", func(t *testing.T) {
			phone := s.newPhone()
			session := must[sessionPayload](other.anonymous(), registerMutation, credentials(phone)).Session
			user := other.as(session.AccessToken)
			operator.mustAct("suspendUser", user.me().ID, "")
			s.awaitEverywhere(user, meQuery, "UNAUTHENTICATED")
			require.Equal(t, true, must[vars](operator, userByPhoneQuery, vars{"phone": phone})["suspended"])
			require.Equal(t, "ACCOUNT_SUSPENDED", other.loginCode(phone, password))
			require.Equal(t, "INVALID_CREDENTIALS", other.loginCode(phone, newPassword))
			operator.mustAct("unsuspendUser", session.User.ID, "")
			require.Equal(t, "SESSION_ENDED", other.anonymous().objection(refreshMutation, vars{"token": session.RefreshToken}).Code)
			require.Equal(t, 2, other.login(phone).me().LoginCount)
		})

		s.step("a reset ends every session", func(t *testing.T) {
			user, phone, id := enrol()
			require.Equal(t, "INVALID_INPUT", operator.act("resetPassword", id, `newPassword: "short"`))
			operator.mustAct("resetPassword", id, `newPassword: "`+newPassword+`"`)
			s.awaitEverywhere(user, meQuery, "UNAUTHENTICATED")
			require.Equal(t, "INVALID_CREDENTIALS", in.loginCode(phone, password))
			require.Empty(t, in.loginCode(phone, newPassword))
		})

		s.step("a change of password ends the other sessions", func(t *testing.T) {
			user, phone, _ := enrol()
			elsewhere := in.login(phone)
			require.Equal(t, "currentPassword", user.objection(changePasswordMutation, vars{"old": "a guess", "new": newPassword}).Field)
			require.Equal(t, "newPassword", user.objection(changePasswordMutation, vars{"old": password, "new": "short"}).Field)
			require.Zero(t, user.objection(changePasswordMutation, vars{"old": password, "new": newPassword}))
			s.awaitEverywhere(elsewhere, meQuery, "UNAUTHENTICATED")
			s.awaitEverywhere(user, meQuery, "")
			require.Empty(t, in.loginCode(phone, newPassword))
		})

		s.step("a profile changes in the fields that are sent", func(t *testing.T) {
			user, _, _ := enrol()
			update := func(input vars) string { return user.objection(updateProfileMutation, vars{"input": input}).Field }
			profile := func() vars { return must[vars](user, `{ me { nickname avatarUrl } }`, nil) }
			require.Empty(t, update(vars{"avatarUrl": "https://example.com/a.png"}))
			require.Empty(t, update(vars{"nickname": " 茶客 "}))
			require.Empty(t, update(vars{}))
			require.Equal(t, "nickname", update(vars{"nickname": nil}))
			require.Equal(t, "avatarUrl", update(vars{"avatarUrl": "a.png"}))
			require.Equal(t, vars{"nickname": "茶客", "avatarUrl": "https://example.com/a.png"}, profile())
			require.Empty(t, update(vars{"avatarUrl": nil}))
			require.Equal(t, vars{"nickname": "茶客", "avatarUrl": nil}, profile())
		})

		s.step("one operator always remains", func(t *testing.T) {
			self := operator.me().ID
			require.Equal(t, "INVALID_STATE", operator.act("setUserRole", self, "role: MERCHANT"))
			require.Equal(t, "INVALID_STATE", operator.act("suspendUser", self, ""))
			require.Equal(t, "INVALID_STATE", operator.act("setUserRole", s.buyer().me().ID, "role: OPERATOR"), "an account that cannot log in")

			second := other.login(s.addUser("buyer"))
			both, ids := []client{operator, second}, []string{self, second.me().ID}
			for survivor, round := 0, 0; round < 5; round++ {
				both[survivor].mustAct("setUserRole", ids[1-survivor], "role: OPERATOR")
				s.awaitEverywhere(both[1-survivor], `{ reviewQueue { nodes { id } } }`, "")
				codes := atOnce(2, func(i int) string { return both[i].act("setUserRole", ids[i], "role: BUYER") })
				require.ElementsMatch(t, []string{"", "INVALID_STATE"}, codes)
				if survivor = 0; codes[0] == "" {
					survivor = 1
				}
			}
		})
	})
}

func TestACallInFlightDoesNotOutliveASuspensionOrANewPassword(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	in, db := s.serve(), s.postgres()
	login := func(_ client, phone string) string { return in.loginCode(phone, password) }
	change := func(c client, _ string) string {
		return c.objection(changePasswordMutation, vars{"old": password, "new": newPassword}).Code
	}
	for _, race := range []struct {
		call         func(c client, phone string) string
		change, code string
	}{
		{login, "suspended = true", "ACCOUNT_SUSPENDED"},
		{login, "password_hash = 'another'", "INVALID_CREDENTIALS"},
		{change, "password_hash = 'another'", "INVALID_CREDENTIALS"},
	} {
		phone := s.newPhone()
		user := in.register(phone)
		// The call reads the old row, finds the password right, and then waits for this change.
		tx, err := db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		_, err = tx.Exec(`UPDATE users SET `+race.change+` WHERE phone = $1`, phone)
		require.NoError(t, err)
		answer := inBackground(func() string { return race.call(user, phone) })
		eventually(t, func(c *assert.CollectT) {
			var waiting int
			row := db.QueryRow(`SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)
			require.NoError(c, row.Scan(&waiting))
			assert.Positive(c, waiting)
		})
		require.NoError(t, tx.Commit())
		require.Equal(t, race.code, receive(t, answer, "the call in flight"))
	}
}

func TestAnOperatorMakesAnAccountWhereRegistrationIsOff(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in, phone := s.serve("SECKILL_REGISTER="), s.newPhone()
	create := func(c client, password string) userError {
		return c.objection(`mutation($phone: String!, $password: String!) { createUser(phone: $phone, password: $password) { `+userErrorFields+` } }`,
			vars{"phone": phone, "password": password})
	}
	assert.Equal(t, "FORBIDDEN", create(s.operator().newMachine(false).client, password).Code)
	assert.Equal(t, "password", create(s.operator(), "short").Field)
	require.Empty(t, create(s.operator(), password).Code)
	assert.Equal(t, "PHONE_TAKEN", create(s.operator(), newPassword).Code)

	made := in.login(phone).me()
	assert.Equal(t, "BUYER", made.Role)
	assert.Empty(t, s.operator().act("setUserRole", made.ID, "role: MERCHANT"), "the operator has vouched for the number")
}
