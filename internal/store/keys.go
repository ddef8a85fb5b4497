package store

import "github.com/google/uuid"

// GateKey names the hash that is a sale's gate.
func (r *Redis) GateKey(sale uuid.UUID) string { return r.prefix + "gate:" + sale.String() }

// SessionKey names the string that exists while a session is known to be live.
func (r *Redis) SessionKey(session uuid.UUID) string {
	return r.prefix + "session:" + session.String()
}

// ChangesChannel names the channel on which instances say which sales they changed.
func (r *Redis) ChangesChannel() string { return r.prefix + "changes" }
