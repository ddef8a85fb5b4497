package account

import (
	"context"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"seckill/ent/session"
	"seckill/internal/platform/store"
)

const lookUpSize = 500

// areLive asks Redis about sessions, and the database about those that Redis
// lacks. A stale yes from Redis does no harm: every instance knows of each
// logout for longer than a token lives.
func (s *Service) areLive(ctx context.Context, _ struct{}, ids []uuid.UUID) ([]bool, error) {
	live := make([]bool, len(ids))
	for i, reply := range store.Each(ctx, s.redis, ids, s.redis.SessionKey,
		func(ctx context.Context, pipe redis.Pipeliner, key string, _ uuid.UUID) *redis.IntCmd {
			return pipe.Exists(ctx, key)
		}) {
		live[i] = reply != nil && reply.Val() == 1
	}
	var missing []uuid.UUID
	for i, id := range ids {
		if !live[i] {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return live, nil
	}

	found, err := s.db.Session.Query().Where(store.IDIn(session.FieldID, missing), session.Ended(false)).IDs(ctx)
	if err != nil {
		return nil, err
	}
	isFound := make(map[uuid.UUID]bool, len(found))
	for _, id := range found {
		isFound[id] = true
	}
	for i, id := range ids {
		live[i] = live[i] || isFound[id]
	}
	s.cacheLive(ctx, found...)
	return live, nil
}

func (s *Service) cacheLive(ctx context.Context, ids ...uuid.UUID) {
	store.Each(ctx, s.redis, ids, s.redis.SessionKey, func(ctx context.Context, pipe redis.Pipeliner, key string, _ uuid.UUID) redis.Cmder {
		return pipe.Set(ctx, key, 1, accessLife)
	})
}

func (s *Service) uncache(ctx context.Context, ids []uuid.UUID) {
	store.Each(ctx, s.redis, ids, s.redis.SessionKey, func(ctx context.Context, pipe redis.Pipeliner, key string, _ uuid.UUID) redis.Cmder {
		return pipe.Del(ctx, key)
	})
}
