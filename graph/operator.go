package graph

import (
	"cmp"
	"context"

	entuser "seckill/ent/user"
	"seckill/graph/model"
	"seckill/internal/account"
	"seckill/internal/platform/page"
)

func (r queryResolver) ReviewQueue(ctx context.Context, first int32, after, merchantID *string) (*model.SaleConnection, error) {
	request, err := page.Parse(int(first), after)
	merchant, merchantErr := parseOptionalID("merchantId", merchantID)
	if err := cmp.Or(err, merchantErr); err != nil {
		return nil, err
	}
	return r.saleConnection(r.Catalog.ReviewQueue(ctx, callerOf(ctx), request, merchant))
}

func (r queryResolver) UserByPhone(ctx context.Context, phone string) (*model.User, error) {
	found, err := r.Accounts.FindByPhone(ctx, phone)
	return toUser(found), err
}

func (r mutationResolver) CreateUser(ctx context.Context, phone, password string, nickname *string) (*model.UserPayload, error) {
	return userPayload(r.Accounts.Add(ctx, account.Registration{Phone: phone, Password: password, Nickname: nickname}, entuser.RoleBuyer))
}

func (r mutationResolver) SetUserRole(ctx context.Context, id string, role model.Role, password *string) (*model.UserPayload, error) {
	change := account.RoleChange{Role: entuser.Role(role), Password: password}
	return userPayload(byIDWith(ctx, id, change, r.Accounts.SetRole))
}

func (r mutationResolver) ResetPassword(ctx context.Context, id, newPassword string) (*model.UserPayload, error) {
	return userPayload(byIDWith(ctx, id, newPassword, r.Accounts.ResetPassword))
}

func (r mutationResolver) SuspendUser(ctx context.Context, id string) (*model.UserPayload, error) {
	return r.setSuspended(ctx, id, true)
}

func (r mutationResolver) UnsuspendUser(ctx context.Context, id string) (*model.UserPayload, error) {
	return r.setSuspended(ctx, id, false)
}

func (r *resolver) setSuspended(ctx context.Context, id string, suspended bool) (*model.UserPayload, error) {
	user, err := byIDWith(ctx, id, suspended, r.Accounts.SetSuspended)
	if err == nil {
		err = r.Catalog.FollowSuspensions(ctx)
	}
	return userPayload(user, err)
}
