package check

import "slices"

// refunded sums those of a payment's refunds that match.
func (p Payment) refunded(matches func(Refund) bool) (sum int64) {
	for _, r := range keep(p.Refunds, matches) {
		sum += r.Amount
	}
	return sum
}

func anyRefund(Refund) bool { return true }

// sent is what the books say that the provider has sent back. The bank takes the money of a dispute by itself.
func (p Payment) sent() int64 {
	return p.refunded(func(r Refund) bool { return r.Status == "DONE" && r.Cause != "DISPUTE" })
}

// Owed is what has yet to go back to the buyer.
func (p Payment) Owed() int64 { return p.refunded(func(r Refund) bool { return r.Status != "DONE" }) }

// nothingReturnsMoreThanWasPaid looks at every sight of an order, and wants it REFUNDED just when nothing is left.
func (k *checker) nothingReturnsMoreThanWasPaid() {
	for id, all := range k.shownOrders {
		for _, seen := range all {
			o := seen.as
			for _, p := range o.Payments {
				if sum := p.refunded(anyRefund); sum > p.Amount {
					k.broke(Money, seen.in.Answered, about{id}, "%s has refunds of %d for a payment of %d", id, sum, p.Amount)
				}
			}
			if o.Refunded > 0 && (o.Refunded > o.Total || (o.Refunded == o.Total) != (o.Status == "REFUNDED")) {
				k.broke(Money, seen.in.Answered, about{id}, "%v has %d of its %d refunded", o, o.Refunded, o.Total)
			}
		}
	}
}

// eachRefundWasAskedForOnce pairs refunds with the keys of refundOrder, which its callers also give as the reason.
func (k *checker) eachRefundWasAskedForOnce() {
	for _, o := range k.Orders {
		calls := keep(k.byField["refundOrder"], func(c Call) bool { return c.Order == o.ID && c.mayHaveActed() })
		asked := map[string]int64{}
		for _, c := range calls {
			asked[c.Key] = c.Amount
		}
		made := map[string]int64{}
		for _, p := range o.Payments {
			if sum := p.refunded(func(r Refund) bool { return r.Cause == "PROVIDER" }); sum > k.charge(p.Reference).InDashboard {
				k.broke(Money, Never, about{o.ID}, "%s has refunds of %d that nobody made at the provider", o.ID, sum)
			}
			// An erasure may take the reasons with it.
			for _, r := range keep(p.Refunds, func(r Refund) bool { return r.Cause == "MERCHANT" && !o.BuyerErased }) {
				switch amount, wasAsked := asked[r.Reason]; {
				case made[r.Reason] > 0:
					k.broke(Repeats, Never, about{o.ID}, "the key %q refunded %s twice", r.Reason, o.ID)
				case !wasAsked || (amount > 0 && r.Amount > amount):
					k.broke(Money, Never, about{o.ID}, "%s has a refund of %d that nobody asked for", o.ID, r.Amount)
				}
				made[r.Reason] = r.Amount
			}
		}
		mayShrink := k.anyCharge(o, func(taken Charge) bool { return taken.InDashboard > 0 || taken.Dispute.Status == "LOST" })
		for _, c := range keep(calls, Call.Succeeded) {
			if c.Amount > 0 && made[c.Key] < c.Amount && !mayShrink && !o.BuyerErased {
				k.blame(Money, c, "only %d was refunded", made[c.Key])
			}
		}
	}
}

// IsBooked reports whether an order shows a charge's refunds and dispute as the provider has them.
// A refund may be owed only for as long as a dispute is open.
func (taken Charge) IsBooked(o Order) bool {
	return slices.ContainsFunc(o.Payments, func(p Payment) bool {
		return p.Reference == taken.Reference && p.Status == "PAID" && p.sent() == taken.Refunded &&
			p.Dispute == taken.Dispute.Status && (p.Owed() == 0 || p.Dispute == "OPEN")
	})
}

// booksEqualTheBalance holds each payment against its charge, and the revenue against all the money that the shop has.
func (k *checker) booksEqualTheBalance() {
	if k.Books == nil {
		return
	}
	for _, taken := range k.Charges {
		if o := k.orders[taken.Order]; k.Counts(taken) && !taken.IsBooked(o) {
			k.broke(Money, Never, about{o.ID}, "the provider has %+v, and the books have %+v", taken, o.Payments)
		}
	}
	held := k.Books.Balance
	for _, o := range k.Orders {
		for _, p := range keep(o.Payments, func(p Payment) bool { return p.Status == "PAID" }) {
			if p.Provider == "MANUAL" {
				held += p.Amount - p.refunded(anyRefund)
			} else if k.Counts(k.charge(p.Reference)) {
				held -= p.Owed()
			}
			if p.Real == k.charge(p.Reference).Pretend {
				k.broke(Money, Never, about{o.ID}, "%s is wrong about whether %s is real", o.ID, p.Reference)
			}
		}
	}
	if k.Books.Revenue != held || k.Books.Exported != held {
		k.broke(Money, Never, nil, "the shop has %d, its revenue is %d and its export sums to %d", held, k.Books.Revenue, k.Books.Exported)
	}
}
