package sim

import (
	"slices"

	"seckill/test/check"
)

// drawRights gives all four scopes, or leaves some out.
func (d *day) drawRights() (scopes []string, readOnly bool) {
	scopes = []string{"CATALOG", "ORDERS", "PAYMENTS", "ENTRANTS"}
	for len(scopes) > 1 && d.chance(50) {
		i := d.random.IntN(len(scopes))
		scopes = slices.Delete(scopes, i, i+1)
	}
	return scopes, d.chance(15)
}

// hireStaff takes a buyer on, so that the same people work and buy. It waits for another hiring to end, as
// the history does not show whether an acceptance was a repeat that changed nothing.
func (a *actor) hireStaff() {
	if a.hiring {
		return
	}
	a.hiring = true
	defer func() { a.hiring = false }()
	of := oneOf(a.day, a.merchants...)
	by := a.as(a.accounts[of.id])
	scopes, readOnly := a.drawRights()
	invited := a.call(by, request{
		Call: check.Call{Field: "inviteStaff", Scopes: scopes, ReadOnly: readOnly}, args: vars{"input": vars{"scopes": scopes, "readOnly": readOnly}},
		made: func(c *check.Call, r reply) { c.Made = a.names.of("invitation", r.Invitation.ID) },
	})
	if !invited.call.Succeeded() {
		return
	}
	about := []string{invited.call.Made}
	if a.chance(25) {
		a.spawn(func(a *actor) {
			a.call(by, request{Call: check.Call{Field: "revokeInvitation", Targets: about}, args: vars{"id": about[0]}})
		})
	}
	for range oneOf(a.day, 1, 1, 2) {
		a.call(a.as(a.pickBuyer()), request{
			Call: check.Call{Field: "acceptInvitation", Targets: about}, args: vars{"secret": invited.Secret},
			made: func(c *check.Call, _ reply) { a.employers[c.Caller] = invited.call.Caller },
		})
	}
}

// pickStaff returns a buyer who works for a merchant, or whose last job was there. It is nil if there is none.
func (d *day) pickStaff(of *merchant) *user {
	return pick(d, d.buyers, func(u *user) bool { return d.employers[u.account] == of.id })
}

func (a *actor) removeStaff() {
	of := oneOf(a.day, a.merchants...)
	if u := a.pickStaff(of); u != nil {
		account := u.account
		a.call(a.as(oneOf(a.day, u, a.operator, a.accounts[of.id], a.accounts[of.id])), request{
			Call: check.Call{Field: "removeStaff", Targets: []string{account}}, args: vars{"userId": account},
		})
	}
}

// isKeyOf reports whether a merchant or one of their staff has made a key.
func (d *day) isKeyOf(of *merchant, s *session) bool {
	return s.isKey && (s.account == of.id || d.employers[s.account] == of.id)
}
