package account

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"seckill/ent"
)

func TestRenewalsInOneBatchGoAsIfTheyCameOneByOne(t *testing.T) {
	now, owner := time.Now(), uuid.New()
	session := func(ended bool, expires time.Time) (*ent.Session, []refreshToken) {
		id := uuid.New()
		tokens := []refreshToken{firstRefreshToken(id), firstRefreshToken(id), firstRefreshToken(id)}
		return &ent.Session{ID: id, UserID: owner, RefreshHash: tokens[0].hash(), Ended: ended, ExpiresAt: expires}, tokens
	}
	live, a := session(false, now.Add(time.Hour))
	ended, b := session(true, now.Add(time.Hour))
	expired, c := session(false, now)

	owners, changed := trade([]renewal{
		{a[2], a[0]}, {a[0], a[1]}, {a[0], a[1]}, {a[1], a[2]}, {a[0], a[1]}, {b[0], b[1]}, {c[0], c[1]}, {firstRefreshToken(uuid.New()), a[1]},
	}, []*ent.Session{live, ended, expired}, now)

	assert.Equal(t, []uuid.UUID{uuid.Nil, owner, owner, owner, uuid.Nil, uuid.Nil, uuid.Nil, uuid.Nil}, owners)
	assert.Equal(t, []*ent.Session{live}, changed)
	assert.Equal(t, a[2].hash(), live.RefreshHash)
}
