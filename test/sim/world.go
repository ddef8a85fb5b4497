package sim

import (
	"slices"

	"seckill/test/check"
)

// world is what the actors know of the shop. It only guides their choices, and may be out of date.
type world struct {
	operator *user
	buyers   []*user
	// accounts has the user of each account, also of one that was erased.
	accounts map[string]*user
	// employers has the merchant of each account's last job, also after its removal.
	employers map[string]string
	sessions  []*session
	merchants []*merchant
	goods     []*goods
	sales     []*sale
	orders    []*check.Order
	charges   []*check.Charge
	paths     []*path
	webhooks  []*receiver
	focus     focus
	// providerAway and relayAway keep one outage from ending another.
	providerAway, relayAway bool
	// hiring says that an invitation is under way.
	hiring bool
	// solvedCaptcha says that the day has had its proof of work, which takes as long as hundreds of calls.
	solvedCaptcha bool
}

func newWorld() world { return world{accounts: map[string]*user{}, employers: map[string]string{}} }

// user is someone who logs in. After an erasure they come back with a new account.
type user struct {
	// name is also their subject at the identity provider, unless they have a phone.
	name, phone string
	// person is whom their passes name.
	person  string
	account string
	session *session
}

// session is a session or an API key.
type session struct {
	name, account, token, refreshToken string
	isKey, refreshing, ended           bool
}

// merchant is an account that sells.
type merchant struct {
	id string
	// secret signs its passes, and rotating says that it may be about to change.
	secret   string
	rotating bool
	// start is the cursor before the feed's first event, and cursor the one behind lastEvent, which its reader saw last.
	start, cursor, lastEvent string
}

type goods struct {
	id       string
	merchant *merchant
	variants []string
	// spare is a variant that no sale offers.
	spare string
}

type sale struct {
	check.Sale
	goods *goods
}

// focus is what the last actions of a burst were about. The next are likely to be about the same, so that features meet.
type focus struct {
	buyer *user
	sale  *sale
	order *check.Order
}

// learn keeps the newest that a reply showed.
func (d *day) learn(c check.Call) {
	for _, shown := range c.Sales {
		if known := d.sale(shown.ID); known != nil && known.Version <= shown.Version {
			known.Sale = shown
		}
	}
	for _, shown := range c.Orders {
		if known := d.order(shown.ID); known == nil {
			d.orders = append(d.orders, &shown)
		} else if known.Version <= shown.Version {
			*known = shown
		}
	}
}

func find[T any](all []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

func (d *day) sale(id string) *sale { return find(d.sales, func(s *sale) bool { return s.ID == id }) }

func (d *day) order(id string) *check.Order {
	return find(d.orders, func(o *check.Order) bool { return o.ID == id })
}

// pick returns one of those that pass the first filter and, where some do, each further one. It is nil if there is none.
func pick[T any](d *day, all []*T, filters ...func(*T) bool) *T {
	for i, passes := range filters {
		if narrowed := slices.DeleteFunc(slices.Clone(all), func(one *T) bool { return !passes(one) }); i == 0 || len(narrowed) > 0 {
			all = narrowed
		}
	}
	if len(all) == 0 {
		return nil
	}
	return oneOf(d, all...)
}

// mostly returns a filter that lets anything pass now and then, so that calls also come when they should be refused.
func mostly[T any](d *day, passes func(*T) bool) func(*T) bool {
	anything := d.chance(8)
	return func(one *T) bool { return anything || passes(one) }
}

// followsFocus decides whether a choice prefers what is in focus.
func (d *day) followsFocus() bool { return d.chance(70) }

func (d *day) pickBuyer() *user {
	if d.focus.buyer == nil || !d.followsFocus() {
		d.focus.buyer = oneOf(d, d.buyers...)
	}
	return d.focus.buyer
}

func (d *day) pickSale(fits func(*sale) bool) *sale {
	follows := d.followsFocus()
	s := pick(d, d.sales, mostly(d, fits), func(s *sale) bool { return follows && s == d.focus.sale })
	if s != nil {
		d.focus.sale = s
	}
	return s
}

// pickOrder returns an order that is thought to have one of some statuses, and is of a sale that still runs if there is such a one.
func (d *day) pickOrder(statuses ...string) *check.Order {
	follows := d.followsFocus()
	o := pick(d, d.orders, mostly(d, func(o *check.Order) bool { return slices.Contains(statuses, d.statusOf(o)) }),
		func(o *check.Order) bool { return follows && o == d.focus.order },
		func(o *check.Order) bool { return follows && d.accounts[o.Buyer] == d.focus.buyer },
		func(o *check.Order) bool { return follows && d.now() < d.sale(o.Sale).EndsAt })
	if o != nil {
		d.focus = focus{d.accounts[o.Buyer], d.sale(o.Sale), o}
	}
	return o
}

func (d *day) statusOf(o *check.Order) string {
	if o.Status == "UNPAID" && o.PayBy < d.now() {
		return "EXPIRED"
	}
	return o.Status
}

func (d *day) isLive(s *sale) bool { return s.Review == "APPROVED" && d.now() < s.EndsAt }

func (d *day) isApplication(s *sale) bool { return s.Review != "APPROVED" && d.now() < s.EndsAt }
