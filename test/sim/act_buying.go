package sim

import (
	"slices"
	"time"

	"seckill/test/check"
)

// path is one that a buyer was given, with the purchase that they make of it.
type path struct {
	by *session
	request
}

// enter has a buyer try for units, in whichever way the sale admits.
func (a *actor) enter() {
	s := a.pickSale(func(s *sale) bool { return a.isLive(s) && (s.Line || s.StartsAt <= a.now()) })
	if s == nil {
		return
	}
	by := a.sessionOf(a.pickBuyer())
	if by == nil {
		return
	}
	about, input := check.Call{Sale: s.ID}, vars{"saleId": s.ID}
	a.answerCaptcha(s, by, &about, input)
	a.showPass(s, by, &about, input)
	if units := oneOf(a.day, 1, 1, 1, 1, 2); s.Line {
		a.standInLine(s, by, units, about, input)
	} else {
		a.buy(s, by, units, about, input)
	}
}

func (a *actor) buy(s *sale, by *session, units int, about check.Call, input vars) {
	variant := oneOf(a.day, s.goods.kinds()...)
	if about.Field = "requestPath"; a.chance(50) {
		about.Variants, input["variantId"] = []string{variant}, orNull(variant)
	}
	told := a.call(by, request{Call: about, args: vars{"input": input}})
	if told.Path == "" {
		return
	}
	about.Field, about.Path, about.Units, about.Variants, about.Captcha = "purchase", len(a.paths)+1, units, []string{variant}, ""
	p := &path{by, request{Call: about, args: vars{"input": vars{"saleId": s.ID, "path": told.Path, "quantity": units, "variantId": orNull(variant)}}}}
	a.paths = append(a.paths, p)
	if a.chance(15) {
		a.pause(a.upTo(3 * time.Second))
	}
	if a.chance(8) {
		a.spawn(func(a *actor) { a.call(p.by, p.request) })
	}
	a.call(p.by, p.request)
}

// replayPath also spends a path that was refused when it was new.
func (a *actor) replayPath() {
	buyer := a.pickBuyer()
	if p := pick(a.day, a.paths, func(p *path) bool { return a.isLive(a.sale(p.Sale)) }, func(p *path) bool { return p.by.account == buyer.account }); p != nil {
		a.call(p.by, p.request)
	}
}

// standInLine joins, and looks now and then whether the turn has come.
func (a *actor) standInLine(s *sale, by *session, units int, about check.Call, input vars) {
	choices := slices.Clone(s.goods.variants)
	a.random.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	if len(choices) > 0 {
		about.Variants = choices[:1+a.random.IntN(len(choices))]
		input["choices"] = about.Variants
	}
	about.Field, about.Units, input["quantity"] = "joinLine", units, units
	told := a.call(by, request{Call: about, args: vars{"input": input}})
	for looks := 0; told.Place != nil && told.Place.Status == "WAITING" && looks < 2; looks++ {
		a.pause(a.between(200*time.Millisecond, time.Duration(1+3*looks)*time.Second))
		told = a.call(by, request{Call: check.Call{Field: "myPlace", Sale: s.ID}, args: vars{"saleId": s.ID}})
	}
	if told.Place != nil && told.Place.Status == "ORDERED" && a.order(told.Place.Order.ID) == nil {
		a.readOrder(by, told.Place.Order.ID)
	}
}

func (a *actor) leaveLine() {
	if s := a.pickSale(func(s *sale) bool { return a.isLive(s) && s.Line }); s != nil {
		a.call(a.sessionOf(a.pickBuyer()), request{Call: check.Call{Field: "leaveLine", Sale: s.ID}, args: vars{"saleId": s.ID}})
	}
}

// lookAtLine is a buyer who comes back to see their place, and checks the draw.
func (a *actor) lookAtLine() {
	s := a.pickSale(func(s *sale) bool { return a.isLive(s) && s.Line })
	if s == nil {
		return
	}
	by := a.sessionOf(a.pickBuyer())
	a.call(by, request{Call: check.Call{Field: "myPlace", Sale: s.ID}, args: vars{"saleId": s.ID}})
	a.call(by, request{Call: check.Call{Field: "sale", Sale: s.ID}, args: vars{"id": s.ID}, more: map[string]string{"Sale": "draw { tickets }"}})
}
