package check

import "time"

// DrawFields is the selection that fills a DrawReply, apart from its tickets.
const DrawFields = `seedHash seed ticketsHash randomness drawnAt barred disqualified disqualifiedAfterDraw ` +
	`beacon { chain round dueAt signature late overdue info { periodSeconds genesisTime } }`

// DrawReply is a draw as the API writes it.
type DrawReply struct {
	Draw
	DrawnAt *time.Time
	Beacon  *struct {
		Beacon
		DueAt time.Time
		Info  struct {
			PeriodSeconds int
			GenesisTime   time.Time
		}
	}
}

// Since gives the draw the moments of a history that began then.
func (r DrawReply) Since(began time.Time) Draw {
	d := r.Draw
	if r.DrawnAt != nil {
		d.DrawnAt = r.DrawnAt.Sub(began)
	}
	if b := r.Beacon; b != nil {
		d.Beacon = b.Beacon
		d.Beacon.DueAt, d.Beacon.Genesis, d.Beacon.Period = b.DueAt.Sub(began), b.Info.GenesisTime.Sub(began), time.Duration(b.Info.PeriodSeconds)*time.Second
	}
	return d
}
