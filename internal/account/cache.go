package account

import (
	"context"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"seckill/ent/session"
)

const lookUpSize = 500

// areLive asks Redis about sessions, and the database about those that Redis
// lacks. A stale yes from Redis does no harm: every instance knows of each
// logout for longer than a token lives.
func (s *Service) areLive(ctx context.Context, _ struct{}, ids []uuid.UUID) ([]bool, error) {
	live := make([]bool, len(ids))
	for i, reply := range s.eachKey(ctx, ids, func(ctx context.Context, pipe redis.Pipeliner, key string) { pipe.Exists(ctx, key) }) {
		live[i] = reply.(*redis.IntCmd).Val() == 1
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

	found, err := s.db.Session.Query().Where(session.IDIn(missing...), session.Ended(false)).IDs(ctx)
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
	s.eachKey(ctx, ids, func(ctx context.Context, pipe redis.Pipeliner, key string) { pipe.Set(ctx, key, 1, accessLife) })
}

func (s *Service) uncache(ctx context.Context, ids []uuid.UUID) {
	s.eachKey(ctx, ids, func(ctx context.Context, pipe redis.Pipeliner, key string) { pipe.Del(ctx, key) })
}

// eachKey sends one command for each session in a pipeline. It returns no replies if Redis fails.
func (s *Service) eachKey(ctx context.Context, ids []uuid.UUID, command func(context.Context, redis.Pipeliner, string)) []redis.Cmder {
	if len(ids) == 0 {
		return nil
	}
	var replies []redis.Cmder
	err := s.redis.Do(ctx, func(ctx context.Context, client redis.UniversalClient) (err error) {
		replies, err = client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
			for _, id := range ids {
				command(ctx, pipe, s.redis.SessionKey(id))
			}
			return nil
		})
		return err
	})
	if err != nil {
		return nil
	}
	return replies
}
