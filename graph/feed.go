package graph

import (
	"context"
	"math"
	"time"

	"seckill/graph/model"
	"seckill/graph/scalar"
	"seckill/internal/feed"
)

func (r queryResolver) OrderEvents(ctx context.Context, after *string, first int32, merchantID *string) (*model.FeedEventConnection, error) {
	merchant, err := parseOptionalID("merchantId", merchantID)
	if err != nil {
		return nil, err
	}
	p, err := r.Feed.Read(ctx, callerOf(ctx), merchant, after, int(first))
	return &model.FeedEventConnection{
		Nodes:    convertAll(p.Events, toFeedEvent),
		PageInfo: &model.PageInfo{HasNextPage: p.HasNext, EndCursor: new(p.End.String())},
	}, err
}

func (r queryResolver) Webhooks(ctx context.Context, merchantID *string) ([]*model.Webhook, error) {
	merchant, err := parseOptionalID("merchantId", merchantID)
	if err != nil {
		return nil, err
	}
	hooks, err := r.Feed.Webhooks(ctx, callerOf(ctx), merchant)
	return convertAll(hooks, toWebhook), err
}

func (r mutationResolver) CreateWebhook(ctx context.Context, input model.WebhookInput) (*model.CreateWebhookPayload, error) {
	merchant, err := parseID("merchantId", input.MerchantID)
	var hook *feed.Webhook
	if err == nil {
		hook, err = r.Feed.CreateWebhook(ctx, callerOf(ctx), merchant, input.URL, input.After, input.SaleEvents)
	}
	return secretPayload(hook, err)
}

func (r mutationResolver) RotateWebhookSecret(ctx context.Context, id string) (*model.CreateWebhookPayload, error) {
	return secretPayload(byID(ctx, id, anyCaller(r.Feed.RotateSecret)))
}

func secretPayload(hook *feed.Webhook, err error) (*model.CreateWebhookPayload, error) {
	if err != nil {
		userErrors, err := refusals(err)
		return &model.CreateWebhookPayload{UserErrors: userErrors}, err
	}
	return &model.CreateWebhookPayload{Webhook: toWebhook(hook), Secret: &hook.Secret, UserErrors: []*model.UserError{}}, nil
}

func (r mutationResolver) DeleteWebhook(ctx context.Context, id string) (*model.DeleteWebhookPayload, error) {
	deleted, err := byID(ctx, id, anyCaller(r.Feed.DeleteWebhook))
	userErrors, err := refusals(err)
	payload := &model.DeleteWebhookPayload{UserErrors: userErrors}
	if deleted != nil {
		payload.DeletedID = new(deleted.String())
	}
	return payload, err
}

func (r mutationResolver) ReplayWebhook(ctx context.Context, id string, after *string) (*model.WebhookPayload, error) {
	hook, err := byIDWith(ctx, id, after, r.Feed.Replay)
	userErrors, err := refusals(err)
	return &model.WebhookPayload{Webhook: toWebhook(hook), UserErrors: userErrors}, err
}

func (r orderResolver) Sku(ctx context.Context, o *model.Order) (*string, error) {
	return r.Catalog.SKUOf(ctx, o.Row)
}

func toFeedEvent(event feed.Event) *model.FeedEvent {
	return &model.FeedEvent{
		ID: event.ID.String(), Cursor: feed.CursorOf(event.OrderEvent).String(), Kind: model.OrderEventKind(event.Kind),
		Status: model.OrderStatus(event.Status), At: event.At, Note: event.Note, Order: toOrder(event.Order),
	}
}

func toWebhook(hook *feed.Webhook) *model.Webhook {
	if hook == nil {
		return nil
	}
	shown := &model.Webhook{
		CreatorID: hook.CreatedBy, ID: hook.ID.String(), MerchantID: hook.MerchantID.String(), URL: hook.URL, SaleEvents: hook.SaleEvents, CreatedAt: hook.CreatedAt,
		Cursor: hook.Cursor.String(), LagEvents: int32(min(hook.LagEvents, math.MaxInt32)), LagSeconds: scalar.RoundUp(hook.Lag, time.Second),
		LastDeliveredAt: hook.DeliveredAt, Failures: int32(hook.Failures), LastError: hook.LastError, LastErrorAt: hook.LastErrorAt,
	}
	if shown.Disabled = hook.Disabled(); hook.Failures > 0 && hook.Lease == nil && !shown.Disabled {
		shown.RetryAt = &hook.DueAt
	}
	return shown
}
