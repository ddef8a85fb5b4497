package graph

import (
	"context"
	"net/netip"

	"github.com/99designs/gqlgen/graphql"

	"seckill/ent"
	"seckill/graph/executor"
	"seckill/graph/model"
	"seckill/internal/account"
	"seckill/internal/platform/fault"
)

func (r queryResolver) Me(ctx context.Context) (*model.User, error) {
	user, err := r.Accounts.User(ctx, callerOf(ctx).User)
	return toUser(user), err
}

func (r mutationResolver) Register(ctx context.Context, input model.RegisterInput) (*model.SessionPayload, error) {
	return sessionPayload(r.withPassword(ctx, func(netip.Addr) (*account.Session, error) {
		return r.Accounts.Register(ctx, account.Registration(input))
	}))
}

func (r mutationResolver) Login(ctx context.Context, input model.LoginInput) (*model.SessionPayload, error) {
	return sessionPayload(r.withPassword(ctx, func(address netip.Addr) (*account.Session, error) {
		return r.Accounts.Login(ctx, input.Phone, input.Password, account.Origin{Address: address, Token: executor.Token(ctx)})
	}))
}

func (r queryResolver) SignInMethods(context.Context) (*model.SignInMethods, error) {
	methods := r.Accounts.SignInMethods()
	return &model.SignInMethods{
		Register: methods.Register, PhoneCodes: methods.Codes != nil, CodeRequired: methods.NeedsCode(), IdentityProvider: methods.Provider != nil,
	}, nil
}

func (r mutationResolver) RequestPhoneCode(ctx context.Context, phone string) (*model.PhoneCodePayload, error) {
	payload := &model.PhoneCodePayload{}
	code, err := r.Accounts.RequestPhoneCode(ctx, phone, r.Guard.Address(ctx))
	if err == nil {
		if payload.ExpiresAt = &code.ExpiresAt; code.Digits != "" {
			payload.DemoCode = &code.Digits
		}
	}
	payload.UserErrors, err = refusals(err)
	return payload, err
}

func (r mutationResolver) RecoverAccount(ctx context.Context, phone, code, newPassword string) (*model.SessionPayload, error) {
	return sessionPayload(r.withPassword(ctx, func(netip.Addr) (*account.Session, error) {
		return r.Accounts.Recover(ctx, phone, code, newPassword)
	}))
}

func (r mutationResolver) RefreshSession(ctx context.Context, refreshToken string) (*model.SessionPayload, error) {
	return sessionPayload(r.Accounts.Refresh(ctx, refreshToken))
}

func (r mutationResolver) Logout(ctx context.Context, everywhere bool) (*model.LogoutPayload, error) {
	ended, err := r.Accounts.Logout(ctx, callerOf(ctx), everywhere)
	userErrors, err := refusals(err)
	return &model.LogoutPayload{EndedSessions: int32(ended), UserErrors: userErrors}, err
}

func (r mutationResolver) UpdateProfile(ctx context.Context, input model.ProfileChanges) (*model.UserPayload, error) {
	return userPayload(r.Accounts.UpdateProfile(ctx, callerOf(ctx), account.ProfileChanges{
		Nickname: blankIfNull(input.Nickname), AvatarURL: blankIfNull(input.AvatarURL),
	}))
}

// blankIfNull returns nil only for a field that was left out.
func blankIfNull(sent graphql.Omittable[*string]) *string {
	if sent.IsSet() && sent.Value() == nil {
		return new("")
	}
	return sent.Value()
}

func (r mutationResolver) ChangePassword(ctx context.Context, currentPassword, newPassword string) (*model.UserPayload, error) {
	return userPayload(r.Accounts.ChangePassword(ctx, callerOf(ctx), currentPassword, newPassword))
}

func userPayload(user *ent.User, err error) (*model.UserPayload, error) {
	userErrors, err := refusals(err)
	return &model.UserPayload{User: toUser(user), UserErrors: userErrors}, err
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
		Row: user, ID: user.ID.String(), Phone: user.Phone, ExternalID: user.ExternalID, Nickname: user.Nickname, AvatarURL: user.AvatarURL,
		Role: model.Role(user.Role), RegisteredAt: user.RegisteredAt,
		LastLoginAt: user.LastLoginAt, LoginCount: int32(user.LoginCount), Suspended: user.Suspended,
	}
}

// withPassword counts a call that hashes a password against its address, whatever token it carries.
func (r *resolver) withPassword(ctx context.Context, call func(netip.Addr) (*account.Session, error)) (*account.Session, error) {
	address := r.Guard.Address(ctx)
	undo, err := r.Guard.Limits.Password(ctx, address)
	if err != nil {
		return nil, err
	}
	session, err := call(address)
	// Neither hashed anything. A crowd that is told to try again must not use up its address's logins.
	if fault.Is(err, fault.Busy) || fault.Is(err, fault.RateLimited) {
		undo()
	}
	return session, err
}
