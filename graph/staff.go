package graph

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/internal/account"
	"seckill/internal/platform/access"
	"seckill/internal/platform/page"
)

func (r queryResolver) Staff(ctx context.Context, merchantID *string) ([]*model.Staff, error) {
	merchant, err := parseOptionalID("merchantId", merchantID)
	if err != nil {
		return nil, err
	}
	users, err := r.Accounts.Staff(ctx, callerOf(ctx), merchant)
	staff := make([]*model.Staff, len(users))
	for i := 0; i < len(users) && err == nil; i++ {
		staff[i], err = r.toStaff(ctx, users[i])
	}
	return staff, err
}

func (r queryResolver) Invitations(ctx context.Context) ([]*model.Invitation, error) {
	open, err := r.Accounts.Invitations(ctx, callerOf(ctx))
	return convertAll(open, toInvitation), err
}

func (r queryResolver) Users(ctx context.Context, first int32, after *string, filter model.UserFilter) (*model.UserConnection, error) {
	request, err := page.Parse(int(first), after)
	if err != nil {
		return nil, err
	}
	users, err := r.Accounts.ListUsers(ctx, request, filter == model.UserFilterSuspended)
	return &model.UserConnection{Nodes: convertAll(users.Rows, toUser), PageInfo: toPageInfo(users)}, err
}

func (r mutationResolver) InviteStaff(ctx context.Context, input model.InviteStaffInput) (*model.InviteStaffPayload, error) {
	made, secret, err := r.Accounts.Invite(ctx, callerOf(ctx), fromScopes(input.Scopes, access.AllScopes), input.ReadOnly)
	userErrors, err := refusals(err)
	return &model.InviteStaffPayload{Invitation: toInvitation(made), Secret: nullIfEmpty(secret), UserErrors: userErrors}, err
}

func (r mutationResolver) RevokeInvitation(ctx context.Context, id string) (*model.RevokeInvitationPayload, error) {
	revoked, err := byID(ctx, id, r.Accounts.RevokeInvitation)
	userErrors, err := refusals(err)
	return &model.RevokeInvitationPayload{RevokedID: optionalID(revoked), UserErrors: userErrors}, err
}

func (r mutationResolver) AcceptInvitation(ctx context.Context, secret string) (*model.StaffPayload, error) {
	payload := &model.StaffPayload{}
	joined, err := r.Accounts.Accept(ctx, callerOf(ctx), secret)
	if err == nil {
		payload.Staff, err = r.toStaff(ctx, joined)
	}
	payload.UserErrors, err = refusals(err)
	return payload, err
}

func (r mutationResolver) RemoveStaff(ctx context.Context, userID string) (*model.RemoveStaffPayload, error) {
	var removed *uuid.UUID
	id, err := parseID("userId", userID)
	if err == nil {
		removed, err = r.Accounts.RemoveStaff(ctx, callerOf(ctx), id)
	}
	userErrors, err := refusals(err)
	return &model.RemoveStaffPayload{RemovedID: optionalID(removed), UserErrors: userErrors}, err
}

type (
	userResolver    struct{ *resolver }
	apiKeyResolver  struct{ *resolver }
	webhookResolver struct{ *resolver }
)

func (r *resolver) User() generated.UserResolver       { return userResolver{r} }
func (r *resolver) ApiKey() generated.ApiKeyResolver   { return apiKeyResolver{r} } //nolint:revive // gqlgen names it.
func (r *resolver) Webhook() generated.WebhookResolver { return webhookResolver{r} }

func (r userResolver) Staff(ctx context.Context, u *model.User) (*model.Staff, error) {
	return r.toStaff(ctx, u.Row)
}

func (r apiKeyResolver) Owner(ctx context.Context, key *model.APIKey) (*model.Buyer, error) {
	return r.named(ctx, &key.OwnerID)
}

func (r webhookResolver) CreatedBy(ctx context.Context, hook *model.Webhook) (*model.Buyer, error) {
	return r.named(ctx, hook.CreatorID)
}

// named shows a user by id and nickname alone.
func (r *resolver) named(ctx context.Context, id *uuid.UUID) (*model.Buyer, error) {
	if id == nil {
		return nil, nil
	}
	found, err := r.Accounts.User(ctx, *id)
	if found == nil {
		return nil, err
	}
	return &model.Buyer{ID: found.ID.String(), Nickname: found.Nickname}, nil
}

// toStaff is for the user themselves, their merchant and operators.
func (r *resolver) toStaff(ctx context.Context, u *ent.User) (*model.Staff, error) {
	if u.EmployerID == nil {
		return nil, nil
	}
	merchant, err := r.Accounts.User(ctx, *u.EmployerID)
	if merchant == nil {
		return nil, err
	}
	return &model.Staff{
		User: &model.Buyer{ID: u.ID.String(), Nickname: u.Nickname, ExternalID: u.ExternalID}, Phone: u.Phone,
		Merchant: &model.Buyer{ID: merchant.ID.String(), Nickname: merchant.Nickname},
		Scopes:   toScopes(account.StaffScopes(u)), ReadOnly: u.StaffReadOnly, Active: account.RunsShop(merchant),
	}, nil
}

func toInvitation(row *ent.Invitation) *model.Invitation {
	if row == nil {
		return nil
	}
	return &model.Invitation{ID: row.ID.String(), Scopes: convertEnums[model.KeyScope](strings.Fields(row.Scopes)), ReadOnly: row.ReadOnly, ExpiresAt: row.ExpiresAt}
}

func toScopes(scopes access.Scopes) []model.KeyScope {
	return convertEnums[model.KeyScope](scopes.Names())
}

// fromScopes takes a list that was left out for a default.
func fromScopes(sent []model.KeyScope, without access.Scopes) access.Scopes {
	if sent == nil {
		return without
	}
	return access.ScopesNamed(convertEnums[string](sent))
}

func optionalID(id *uuid.UUID) *string {
	if id == nil {
		return nil
	}
	return new(id.String())
}
