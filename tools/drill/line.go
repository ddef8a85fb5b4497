package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"seckill/internal/apiclient"
)

const (
	// drawAfter is for how long buyers can join the draw.
	drawAfter = 2 * time.Second
	joinEvery = 100 * time.Millisecond
	lookEvery = time.Second
	// barOneIn is for the buyers who have had their turn, or have waited to the end.
	barOneIn = 8
	// lineUnitEvery sets the line's stock by the length of the drill, so that it lasts for most of it.
	lineUnitEvery = time.Second / 2

	placePayload = `{ place { ` + placeFields + ` } ` + refusalFields + ` }`
)

// queueUp sends each buyer to the line once, for as long as there are buyers and time.
func (d *drill) queueUp(ctx context.Context, random *rand.Rand, until moment) {
	for i := 0; i < buyerCount && d.elapsed() < until && pause(ctx, max(joinEvery, until/buyerCount)); i++ {
		own := fork(random)
		d.crowd.Go(func() { d.standInLine(ctx, own, d.accounts[i], until) })
	}
}

func (d *drill) standInLine(ctx context.Context, random *rand.Rand, account string, until moment) {
	units := 1 + random.IntN(4)/3
	var choices []string
	if all := d.line.variants; len(all) > 1 {
		choices = slices.Clone(all)
		random.Shuffle(len(all), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
		choices = choices[:1+random.IntN(len(all))]
	}
	about := func(field, operation string, given variables) (place placeAnswer) {
		if told := d.ask(ctx, call{Field: field, Caller: account, Sale: d.line.id, Units: units, Variants: choices}, operation, given); told.Place != nil {
			place = *told.Place
		}
		return place
	}
	join := func() placeAnswer {
		return about("joinLine", `mutation($input: JoinLineInput!) { joinLine(input: $input) `+placePayload+` }`,
			variables{"input": variables{"saleId": d.line.id, "quantity": units, "choices": choices}})
	}
	sale, place := variables{"sale": d.line.id}, join()
	for place.Status == "WAITING" && d.elapsed() < until && pause(ctx, lookEvery) {
		switch random.IntN(20) {
		case 0:
			if about("leaveLine", `mutation($sale: ID!) { leaveLine(saleId: $sale) `+placePayload+` }`, sale).Status == "LEFT" {
				return
			}
		case 1:
			join()
		case 2, 3:
			d.ask(ctx, call{Field: "sale", Caller: account, Sale: d.line.id}, `query($sale: ID!) { sale(id: $sale) { `+saleFields+` draw { tickets } } }`, sale)
		default:
		}
		place = about("myPlace", `query($sale: ID!) { place: myPlace(saleId: $sale) { `+placeFields+` } }`, sale)
	}
	if place.Status != "" && random.IntN(barOneIn) == 0 {
		d.ask(ctx, call{Field: "disqualify", Caller: d.operator, Sale: d.line.id, Targets: []string{account}},
			`mutation($sale: ID!, $buyer: ID!) { disqualify(saleId: $sale, buyerIds: [$buyer], reason: "A reseller") `+salePayload+` }`,
			variables{"sale": d.line.id, "buyer": account})
		join()
	} else if place.Status == apiclient.Ordered {
		d.conclude(ctx, random, win{account, place.Order.ID, units})
	}
}
