package account

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/user"
	"seckill/internal/platform/store"
)

// loginSource is whose subjects a batch of logins are. Its rehearsal is nil for the shop's own provider.
type loginSource struct {
	issuer    string
	rehearsal uuid.UUID
}

// tokenLogin is a login with a token that has been checked.
type tokenLogin struct {
	subject, nickname string
	refresh           refreshToken
}

// startSessions finds or makes the user of each login, and starts its session unless the user is suspended.
func (s *Service) startSessions(ctx context.Context, from loginSource, tokenLogins []tokenLogin) ([]*ent.User, error) {
	owners := make([]*ent.User, len(tokenLogins))
	var started []uuid.UUID
	write := func(tx *ent.Tx) error {
		if err := s.holdRehearsal(ctx, tx, from.rehearsal); err != nil {
			return err
		}
		users, err := s.countLogins(ctx, tx, from, tokenLogins)
		if err != nil {
			return err
		}
		var sessions []*ent.SessionCreate
		started = nil
		expires := s.db.Now().Add(sessionLife)
		for i, in := range tokenLogins {
			if owners[i] = users[in.subject]; !owners[i].Suspended {
				id := in.refresh.session()
				started = append(started, id)
				sessions = append(sessions, tx.Session.Create().SetID(id).SetUserID(owners[i].ID).
					SetRefreshHash(in.refresh.hash()).SetExpiresAt(expires))
			}
		}
		return tx.Session.CreateBulk(sessions...).Exec(ctx)
	}
	err := s.db.Write(ctx, write)
	// A duplicate is a user whom another instance has just made, and whom the next try finds.
	for tries := len(tokenLogins); store.IsDuplicate(err) && tries > 0; tries-- {
		err = s.db.Write(ctx, write)
	}
	if err != nil {
		return nil, err
	}
	s.cacheLive(ctx, started...)
	return owners, nil
}

// countLogins returns the users by subject, locked, so that a suspension or an
// erasure comes before their sessions and refuses them, or after and ends them.
// It locks and inserts in a fixed order, so that two instances cannot deadlock.
func (s *Service) countLogins(ctx context.Context, tx *ent.Tx, from loginSource, tokenLogins []tokenLogin) (map[string]*ent.User, error) {
	logins, nicknames := map[string]int{}, map[string]string{}
	for _, in := range tokenLogins {
		logins[in.subject]++
		nicknames[in.subject] = in.nickname
	}
	subjects, now := slices.Sorted(maps.Keys(logins)), s.db.Now()
	known, err := tx.User.Query().Where(user.Issuer(from.issuer), user.ExternalIDIn(subjects...), store.ForChange).Order(user.ByID()).All(ctx)
	if err != nil {
		return nil, err
	}

	users, byCount := make(map[string]*ent.User, len(subjects)), map[int][]uuid.UUID{}
	for _, u := range known {
		users[*u.ExternalID] = u
		if count := logins[*u.ExternalID]; !u.Suspended {
			u.LoginCount, u.LastLoginAt = u.LoginCount+count, &now
			byCount[count] = append(byCount[count], u.ID)
		}
	}
	for count, ids := range byCount {
		if err := tx.User.Update().Where(user.IDIn(ids...)).AddLoginCount(count).SetLastLoginAt(now).Exec(ctx); err != nil {
			return nil, err
		}
	}

	subjects = slices.DeleteFunc(subjects, func(subject string) bool { return users[subject] != nil })
	made, err := tx.User.MapCreateBulk(subjects, func(create *ent.UserCreate, i int) {
		create.SetIssuer(from.issuer).SetExternalID(subjects[i]).SetNickname(nicknames[subjects[i]]).SetRole(user.RoleBuyer).
			SetRegisteredAt(now).SetLastLoginAt(now).SetLoginCount(logins[subjects[i]])
		if from.rehearsal != uuid.Nil {
			create.SetRehearsal(from.rehearsal)
		}
	}).Save(ctx)
	for _, u := range made {
		users[*u.ExternalID] = u
	}
	return users, err
}
