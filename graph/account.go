package graph

import (
	"context"

	"seckill/ent"
	"seckill/graph/model"
	"seckill/internal/account"
)

func (r queryResolver) Me(ctx context.Context) (*model.User, error) {
	if tokenOf(ctx) == "" {
		return nil, nil
	}
	caller, err := r.caller(ctx)
	if err != nil {
		return nil, err
	}
	user, err := r.Accounts.User(ctx, caller.User)
	return toUser(user), err
}

func (r mutationResolver) Register(ctx context.Context, input model.RegisterInput) (*model.SessionPayload, error) {
	return sessionPayload(r.Accounts.Register(ctx, account.Registration(input)))
}

func (r mutationResolver) Login(ctx context.Context, input model.LoginInput) (*model.SessionPayload, error) {
	return sessionPayload(r.Accounts.Login(ctx, input.Phone, input.Password))
}

func (r mutationResolver) RefreshSession(ctx context.Context, refreshToken string) (*model.SessionPayload, error) {
	return sessionPayload(r.Accounts.Refresh(ctx, refreshToken))
}

func (r mutationResolver) Logout(ctx context.Context, everywhere bool) (*model.LogoutPayload, error) {
	caller, err := r.caller(ctx)
	if err != nil {
		return nil, err
	}
	ended, err := r.Accounts.Logout(ctx, caller, everywhere)
	userErrors, err := refusals(err)
	return &model.LogoutPayload{EndedSessions: int32(ended), UserErrors: userErrors}, err
}

func sessionPayload(session *account.Session, err error) (*model.SessionPayload, error) {
	payload := &model.SessionPayload{}
	if err == nil {
		payload.Session = &model.Session{
			AccessToken: session.AccessToken, ExpiresAt: session.ExpiresAt,
			RefreshToken: session.RefreshToken, User: toUser(session.User),
		}
	}
	payload.UserErrors, err = refusals(err)
	return payload, err
}

func toUser(user *ent.User) *model.User {
	if user == nil {
		return nil
	}
	return &model.User{
		ID: user.ID.String(), Phone: user.Phone, Nickname: user.Nickname, AvatarURL: user.AvatarURL,
		Role: model.Role(user.Role), RegisteredAt: user.RegisteredAt,
		LastLoginAt: user.LastLoginAt, LoginCount: int32(user.LoginCount),
	}
}
