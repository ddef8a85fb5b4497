package sim

import (
	"time"

	"seckill/test/check"
)

// password is everyone's, before and after each change, so that a lost reply locks nobody out.
const password = "correct horse battery"

// enterAccount sends a request that gives a session.
func (a *actor) enterAccount(u *user, field string, args vars) reply {
	return a.call(nil, request{Call: check.Call{Field: field, Caller: u.account}, args: args, made: func(c *check.Call, r reply) {
		u.account = a.names.of(u.name+"#", r.Session.User.ID)
		u.session = &session{name: a.names.next("session"), account: u.account, token: r.Session.AccessToken, refreshToken: r.Session.RefreshToken}
		a.accounts[u.account], a.sessions = u, append(a.sessions, u.session)
		c.Caller, c.Made = u.account, u.session.name
	}})
}

func (a *actor) logIn(u *user) {
	u.session = nil
	if u.phone == "" {
		token, err := a.issuer.Token(u.name, nil)
		a.must(err)
		a.enterAccount(u, "loginWithToken", vars{"token": token})
		return
	}
	credentials := vars{"phone": u.phone, "password": password}
	if a.enterAccount(u, "login", vars{"input": credentials}).call.Code == "INVALID_CREDENTIALS" {
		credentials["code"] = a.phoneCode(u)
		a.enterAccount(u, "register", vars{"input": credentials})
	}
}

func (a *actor) phoneCode(u *user) any {
	a.call(nil, request{Call: check.Call{Field: "requestPhoneCode"}, args: vars{"phone": u.phone}, once: true})
	code, _ := a.codes.LoadOrStore(u.phone, "000000")
	return code
}

func (a *actor) pickUser() *user {
	if a.chance(15) {
		return a.accounts[oneOf(a.day, a.merchants...).id]
	}
	return a.pickBuyer()
}

func (a *actor) logInAgain() { a.logIn(a.pickUser()) }

func (a *actor) logOut() {
	everywhere := a.chance(50)
	a.call(a.sessionOf(a.pickUser()), request{Call: check.Call{Field: "logout", Everywhere: everywhere}, args: vars{"everywhere": everywhere}})
}

// refreshSession waits for another refresh to end, as the token that it replaces would end the session.
func (a *actor) refreshSession() {
	s := a.pickUser().session
	if s == nil || s.refreshing {
		return
	}
	s.refreshing = true
	a.call(nil, request{
		Call: check.Call{Field: "refreshSession", Caller: s.account, Session: s.name}, args: vars{"refreshToken": s.refreshToken},
		made: func(_ *check.Call, r reply) { s.token, s.refreshToken = r.Session.AccessToken, r.Session.RefreshToken },
	})
	s.refreshing = false
}

func (a *actor) updateProfile() {
	a.call(a.as(a.pickUser()), request{Call: check.Call{Field: "updateProfile"}, args: vars{"input": vars{"nickname": a.names.next("nickname")}}})
}

func (a *actor) replacePassword() {
	u := pick(a.day, a.buyers, func(u *user) bool { return u.phone != "" })
	if u == nil {
		return
	}
	by := a.sessionOf(u)
	switch way := a.random.IntN(3); {
	case by == nil:
	case way == 0:
		a.call(by, request{Call: check.Call{Field: "changePassword"}, args: vars{"currentPassword": password, "newPassword": password}})
	case way == 1:
		a.enterAccount(u, "recoverAccount", vars{"phone": u.phone, "code": a.phoneCode(u), "newPassword": password})
	default:
		a.actOn(u.account, "resetPassword", vars{"newPassword": password})
	}
}

// actOn is an operator's call about an account.
func (a *actor) actOn(account, field string, args vars) {
	role, _ := args["role"].(string)
	args["id"] = account
	a.call(a.asOperator(), request{Call: check.Call{Field: field, Targets: []string{account}, Role: role}, args: args})
}

// createUser chooses among a few numbers, so that some are taken.
func (a *actor) createUser() {
	phone := oneOf(a.day, "+8613600009998", "+8613600009999")
	a.call(a.asOperator(), request{Call: check.Call{Field: "createUser"}, args: vars{"phone": phone, "password": password}})
}

func (a *actor) suspendUser() {
	if account := a.pickUser().account; account != "" {
		a.actOn(account, "suspendUser", vars{})
		a.pause(a.upTo(6 * time.Second))
		a.actOn(account, "unsuspendUser", vars{})
	}
}

// changeRole gives a merchant another role for a while.
func (a *actor) changeRole() {
	account := oneOf(a.day, a.merchants...).id
	a.actOn(account, "setUserRole", vars{"role": oneOf(a.day, "BUYER", "OPERATOR")})
	a.pause(a.upTo(5 * time.Second))
	a.actOn(account, "setUserRole", vars{"role": "MERCHANT"})
}

// deleteAccount prefers a buyer who has orders. A merchant can go only once their business is over, which is when the shop closes.
func (a *actor) deleteAccount() {
	a.pickOrder("UNPAID", "EXPIRED", "SHIPPED")
	u := a.pickBuyer()
	by := u
	if a.chance(50) {
		by = a.operator
	}
	if session := a.as(by); u.account != "" {
		a.erase(session, u.account)
	}
}

func (a *actor) erase(by *session, account string) {
	a.call(by, request{Call: check.Call{Field: "deleteAccount", Targets: []string{account}}, args: vars{"id": account}})
}

func (a *actor) manageKeys() {
	of := oneOf(a.day, a.merchants...)
	maker := a.accounts[of.id]
	if staff := a.pickStaff(of); staff != nil && a.chance(50) {
		maker = staff
	}
	by := a.as(maker)
	if key := pick(a.day, a.sessions, func(s *session) bool { return a.isKeyOf(of, s) }); key != nil && a.chance(40) {
		a.call(by, request{Call: check.Call{Field: "revokeApiKey", Targets: []string{key.name}}, args: vars{"id": key.name}})
		return
	}
	scopes, readOnly := a.drawRights()
	a.call(by, request{
		Call: check.Call{Field: "createApiKey", Scopes: scopes, ReadOnly: readOnly}, args: vars{"input": vars{"name": "Server", "scopes": scopes, "readOnly": readOnly}},
		made: func(c *check.Call, r reply) {
			c.Made = a.names.of("key", r.APIKey.ID)
			a.sessions = append(a.sessions, &session{name: c.Made, account: c.Caller, token: r.Secret, isKey: true})
		},
	})
}

// tryAnySession shows whether a session or key that was ended has stayed so.
func (a *actor) tryAnySession() {
	a.call(oneOf(a.day, a.sessions...), request{Call: check.Call{Field: "myOrders"}, args: vars{"first": 3}})
}
