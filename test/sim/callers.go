package sim

import "seckill/test/check"

// sessionOf logs a user in if they have to. It is nil if they cannot.
func (a *actor) sessionOf(u *user) *session {
	if u.session == nil || u.session.ended {
		a.logIn(u)
	}
	return u.session
}

// as returns the session in which a user makes a call. Now and then someone else makes it, who has no right to.
func (a *actor) as(u *user) *session {
	if !a.calm && a.chance(3) {
		if a.chance(50) {
			return oneOf(a.day, append([]*session{nil}, a.sessions...)...)
		}
		u = oneOf(a.day, oneOf(a.day, a.buyers...), a.accounts[oneOf(a.day, a.merchants...).id])
	}
	return a.sessionOf(u)
}

func (a *actor) asOperator() *session { return a.as(a.operator) }

// asMerchant is the merchant, one of their staff, an API key of either or an operator.
func (a *actor) asMerchant(of *merchant) *session {
	key := pick(a.day, a.sessions, func(s *session) bool { return a.isKeyOf(of, s) && !s.ended })
	staff := a.pickStaff(of)
	switch {
	case !a.calm && key != nil && a.chance(20):
		return key
	case !a.calm && staff != nil && a.chance(25):
		return a.sessionOf(staff)
	case a.chance(25):
		return a.asOperator()
	default:
		return a.as(a.accounts[of.id])
	}
}

func (a *actor) asBuyerOf(o *check.Order) *session { return a.as(a.accounts[o.Buyer]) }

func (a *actor) asMerchantOf(o *check.Order) *session {
	return a.asMerchant(a.sale(o.Sale).goods.merchant)
}

func (a *actor) asBuyerOrMerchantOf(o *check.Order) *session {
	if a.chance(25) {
		return a.asMerchantOf(o)
	}
	return a.asBuyerOf(o)
}
