package account

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"

	"seckill/ent/session"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

const (
	// sweepOverlap covers slow commits. Changes and sweeps both go by the database's clock, so those of instances may differ.
	sweepOverlap = 30 * time.Second
	// changeMemory outlasts Redis's word that a session is live, and then an instance's memory of that word.
	changeMemory = 2*accessLife + 2*sweepOverlap
)

// sessionChange overrules the access tokens of a session.
type sessionChange struct {
	at    time.Time
	ended bool
	rights
	// wasStaff says that the change before this one had left the session with the rights of staff.
	wasStaff bool
}

// changes is this instance's memory of sessions that recently ended or changed rights.
type changes struct {
	mu       sync.RWMutex
	sessions map[uuid.UUID]sessionChange
	streams  map[uuid.UUID]map[*func(sessionChange)]struct{}
	sweptAt  time.Time
}

func newChanges() *changes {
	return &changes{
		sessions: map[uuid.UUID]sessionChange{},
		streams:  map[uuid.UUID]map[*func(sessionChange)]struct{}{},
	}
}

// SweepChanges learns from the database of logouts and role changes on any instance.
// One goroutine at a time may call it.
func (s *Service) SweepChanges(ctx context.Context) error {
	c := s.changes
	now, err := s.db.Clock(ctx, s.db.Client)
	if err != nil {
		return err
	}
	if c.sweptAt.IsZero() {
		c.sweptAt = now.Add(-changeMemory)
	}
	rows, err := s.db.Session.Query().Where(session.ChangedAtGT(c.sweptAt.Add(-sweepOverlap))).All(ctx)
	if err != nil {
		return err
	}
	for _, row := range rows {
		change := sessionChange{at: *row.ChangedAt, ended: row.Ended}
		if !c.isNews(row.ID, change) {
			continue
		}
		if !row.Ended {
			owner, err := s.db.User.Get(ctx, row.UserID)
			if err != nil {
				return err
			}
			if change.rights, err = rightsOf(ctx, s.db.User, owner); err != nil {
				return err
			}
		}
		c.note(row.ID, change)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if now.Minute() != c.sweptAt.Minute() {
		maps.DeleteFunc(c.sessions, func(_ uuid.UUID, change sessionChange) bool { return now.Sub(change.at) > changeMemory })
	}
	c.sweptAt = now
	return nil
}

func (c *changes) isNews(id uuid.UUID, change sessionChange) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	known := c.sessions[id]
	return !known.ended && (change.ended || !known.at.Equal(change.at))
}

func (c *changes) note(id uuid.UUID, change sessionChange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[id].ended {
		return
	}
	change.wasStaff = c.sessions[id].staff.Shop != uuid.Nil
	c.sessions[id] = change
	for tell := range c.streams[id] {
		(*tell)(change)
	}
}

// apply returns the caller as they are now, whatever their token says.
func (c *changes) apply(caller access.Caller) (access.Caller, error) {
	c.mu.RLock()
	change, changed := c.sessions[caller.Session]
	c.mu.RUnlock()
	if change.ended && caller.Key {
		return access.Caller{}, errBadKey
	}
	if change.ended {
		return access.Caller{}, fault.ErrSessionEnded
	}
	if changed {
		caller = change.giveTo(caller)
	}
	return caller, nil
}

// watch has tell called with each change of the session, until unwatch is.
func (c *changes) watch(id uuid.UUID, tell func(sessionChange)) (unwatch func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.streams[id] == nil {
		c.streams[id] = map[*func(sessionChange)]struct{}{}
	}
	c.streams[id][&tell] = struct{}{}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if delete(c.streams[id], &tell); len(c.streams[id]) == 0 {
			delete(c.streams, id)
		}
	}
}
