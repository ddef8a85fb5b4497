package graph

import (
	"context"

	"seckill/ent"
	"seckill/graph/executor"
	"seckill/graph/model"
	"seckill/internal/account"
	"seckill/internal/platform/fault"
)

// LoginWithToken counts only a bad token against its address: a shop's
// server, or a campus, may log a whole crowd in from one.
func (r mutationResolver) LoginWithToken(ctx context.Context, token string) (*model.SessionPayload, error) {
	session, err := r.Accounts.LoginWithToken(ctx, token)
	if !fault.Is(err, fault.InvalidCredentials) {
		executor.Waive(ctx)
	}
	return sessionPayload(session, err)
}

func (r queryResolver) UserByExternalID(ctx context.Context, externalID string) (*model.User, error) {
	user, err := r.Accounts.FindByExternalID(ctx, externalID)
	return toUser(user), err
}

func (r mutationResolver) DeleteAccount(ctx context.Context, value string) (*model.DeleteAccountPayload, error) {
	payload := &model.DeleteAccountPayload{}
	id, err := parseID("id", value)
	if err == nil {
		err = r.Accounts.Erase(ctx, callerOf(ctx), id, r.Orders.Erase)
	}
	if err == nil {
		payload.DeletedID = new(id.String())
	}
	payload.UserErrors, err = refusals(err)
	return payload, err
}

func (r queryResolver) APIKeys(ctx context.Context, ownerID *string) ([]*model.APIKey, error) {
	owner, err := parseOptionalID("ownerId", ownerID)
	if err != nil {
		return nil, err
	}
	keys, err := r.Accounts.Keys(ctx, callerOf(ctx), owner)
	return convertAll(keys, toAPIKey), err
}

func (r mutationResolver) CreateAPIKey(ctx context.Context, input model.APIKeyInput) (*model.CreateAPIKeyPayload, error) {
	payload := &model.CreateAPIKeyPayload{}
	scopes := fromScopes(input.Scopes, callerOf(ctx).Scopes())
	key, secret, err := r.Accounts.CreateKey(ctx, callerOf(ctx), input.Name, input.ReadOnly, scopes)
	if err == nil {
		payload.APIKey, payload.Secret = toAPIKey(key), &secret
	}
	payload.UserErrors, err = refusals(err)
	return payload, err
}

func (r mutationResolver) RevokeAPIKey(ctx context.Context, id string) (*model.APIKeyPayload, error) {
	key, err := byID(ctx, id, r.Accounts.RevokeKey)
	userErrors, err := refusals(err)
	return &model.APIKeyPayload{APIKey: toAPIKey(key), UserErrors: userErrors}, err
}

func toAPIKey(key *ent.Session) *model.APIKey {
	if key == nil {
		return nil
	}
	return &model.APIKey{
		ID: key.ID.String(), Name: *key.KeyName, Hint: account.KeyHint(key), ReadOnly: key.ReadOnly, CreatedAt: account.KeyCreatedAt(key),
		Scopes: toScopes(account.KeyScopes(key)), OwnerID: key.UserID,
	}
}

func (r orderEventResolver) APIKey(ctx context.Context, event *model.OrderEvent) (*model.APIKey, error) {
	if event.Row.KeyID == nil {
		return nil, nil
	}
	if caller, err := r.Guard.Authorize(ctx); !caller.Manages(event.Row.MerchantID) {
		return nil, err
	}
	key, err := r.Accounts.Key(ctx, *event.Row.KeyID)
	return toAPIKey(key), err
}

func (r saleEventResolver) APIKey(ctx context.Context, event *model.SaleEvent) (*model.APIKey, error) {
	if event.Row.KeyID == nil {
		return nil, nil
	}
	key, err := r.Accounts.Key(ctx, *event.Row.KeyID)
	return toAPIKey(key), err
}
