package check

import "time"

// Moment is a time since the history began.
type Moment = time.Duration

// Never is later than every moment.
const Never = Moment(1 << 62)

// History is all that the checks go by. Things are named by the ids that the API gave them.
type History struct {
	// Began places the moments on the clock.
	Began time.Time
	// Lag is how old an instance's memory may be. It is PromisedWithin for several instances, and zero for a lone one.
	Lag time.Duration
	// Afterlife is for how long an undecided call may still take effect after its caller has given up.
	Afterlife time.Duration

	// Operators are the accounts that had the role before the first call.
	Operators []string
	Calls     []Call
	Outages   []Outage

	// Goods, Sales and Orders are as an operator read them last, when every sale was settled and no payment was under way.
	Goods  []Goods
	Sales  []Sale
	Orders []Order
	// Feeds has each merchant's whole feed. Whoever knows the moments of the commits puts them in place of the events' own.
	Feeds    map[string][]Event
	Webhooks []Webhook
	Charges  []Charge
	// WentLive is when a shop that had a test key was stopped to get a live one. It is zero if that never happened.
	WentLive Moment
	// Chain is that of the shop's beacon, if it has one. Signatures has the true ones of the rounds that draws name.
	Chain      string
	Signatures map[int]string
	// Books is nil if they were not read.
	Books *Books

	// Audit is the complaint of `seckill audit`, and Crashes are those of instances that nobody stopped.
	Audit   string
	Crashes []string

	// Drill is nil unless the history is one of the drill's.
	Drill *Drill
}

// Part is something that an outage can take away.
type Part string

// The parts of a shop.
const (
	Instance Part = "instance"
	Database Part = "database"
	Redis    Part = "Redis"
	Provider Part = "payment provider"
	Relay    Part = "beacon's relay"
)

// Everyone is the Instance of an outage that all instances feel.
const Everyone = -1

// Outage is a fault as it was carried out.
type Outage struct {
	Name     string
	Part     Part
	Instance int
	From, To Moment
}

// Charge is money that the provider took from a buyer, in the currency's smallest unit.
type Charge struct {
	Order, Reference string
	At               Moment
	Amount, Refunded int64
	// InDashboard sums the refunds that someone made at the provider, with those that failed later.
	InDashboard int64 `json:",omitzero"`
	// Pretend says that it was made with a test key.
	Pretend bool    `json:",omitzero"`
	Dispute Dispute `json:",omitzero"`
}

// Counts reports whether a charge belongs in the books, as a pretend one does not once the shop is live.
func (h *History) Counts(taken Charge) bool { return !taken.Pretend || h.WentLive == 0 }

// Dispute is how a buyer's complaint to their bank ended.
type Dispute struct {
	// Status is in the words of the API, and empty without a dispute.
	Status string
	// HeardAt is when the shop first took an event about it, or zero. ClosedAt is Never while it is undecided.
	OpenedAt, HeardAt, ClosedAt Moment
}

// Books has the sums at the end.
type Books struct {
	// Balance is the provider's in the mode of the last key, Revenue is that of all sales, and Exported is the sum of /money.csv.
	Balance, Revenue, Exported int64
}

// Webhook is an endpoint that was given a merchant's feed from its first event.
type Webhook struct {
	ID, Merchant string
	// Messages has the ids of the events in each message that the endpoint accepted.
	Messages [][]string
	// Deleted excuses the events that never came.
	Deleted bool
	// SaleEvents says that it asked for those, and Heard has the ones that it accepted.
	SaleEvents bool
	Heard      []SaleEvent
}

// SaleEvent is a sale's own event as a webhook got it.
type SaleEvent struct {
	ID, Sale, Kind string
	At             Moment
	// Behind is how many of the webhook's Messages came before it.
	Behind int
}
