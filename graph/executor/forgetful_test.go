package executor_test

import (
	"context"
	"sync"

	"seckill/graph/executor"
	"seckill/graph/generated"
	"seckill/graph/model"
)

// forgetful has resolvers that succeed without asking who is calling, and notes which of them ran.
type forgetful struct {
	generated.ResolverRoot
	mu  sync.Mutex
	ran []string
}

func run[Answer any](f *forgetful, field string, answer Answer) (Answer, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ran = append(f.ran, field)
	return answer, nil
}

// takeRan returns the fields whose resolvers ran since the last call.
func (f *forgetful) takeRan() (ran []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	ran, f.ran = f.ran, nil
	return ran
}

func once[Event any](event Event) <-chan Event {
	events := make(chan Event, 1)
	events <- event
	close(events)
	return events
}

type (
	queries struct {
		generated.QueryResolver
		f *forgetful
	}
	mutations struct {
		generated.MutationResolver
		f *forgetful
	}
	subscriptions struct {
		generated.SubscriptionResolver
		f *forgetful
	}
	sales struct {
		generated.SaleResolver
		f *forgetful
	}
)

func (f *forgetful) Query() generated.QueryResolver               { return queries{f: f} }
func (f *forgetful) Mutation() generated.MutationResolver         { return mutations{f: f} }
func (f *forgetful) Subscription() generated.SubscriptionResolver { return subscriptions{f: f} }
func (f *forgetful) Sale() generated.SaleResolver                 { return sales{f: f} }

func (queries) Sale(context.Context, string) (*model.Sale, error) { return &model.Sale{}, nil }

func (r queries) Me(context.Context) (*model.User, error) { return run(r.f, "me", &model.User{}) }

func (r queries) UserByPhone(context.Context, string) (*model.User, error) {
	return run(r.f, "userByPhone", &model.User{})
}

func (r queries) APIKeys(context.Context, *string) ([]*model.APIKey, error) {
	return run(r.f, "apiKeys", []*model.APIKey{})
}

func (r mutations) EndSale(context.Context, string) (*model.SalePayload, error) {
	return run(r.f, "endSale", &model.SalePayload{Sale: &model.Sale{}})
}

func (r mutations) RequestPath(context.Context, model.RequestPathInput) (*model.RequestPathPayload, error) {
	return run(r.f, "requestPath", &model.RequestPathPayload{})
}

func (r mutations) RequestCaptcha(context.Context, model.RequestCaptchaInput) (*model.RequestCaptchaPayload, error) {
	return run(r.f, "requestCaptcha", &model.RequestCaptchaPayload{})
}

func (r mutations) Purchase(context.Context, model.PurchaseInput) (*model.PurchasePayload, error) {
	return run(r.f, "purchase", &model.PurchasePayload{})
}

func (mutations) LoginWithToken(context.Context, string) (*model.SessionPayload, error) {
	return &model.SessionPayload{}, nil
}

func (subscriptions) SaleStatus(context.Context, string) (<-chan *model.Sale, error) {
	return once(&model.Sale{}), nil
}

func (r subscriptions) OrderStatus(context.Context, string) (<-chan *model.Order, error) {
	return run(r.f, "orderStatus", once(&model.Order{}))
}

func (r sales) Totals(context.Context, *model.Sale) (*model.SaleTotals, error) {
	return run(r.f, "totals", &model.SaleTotals{})
}

func (r sales) EntrantTotals(context.Context, *model.Sale) (*model.EntrantTotals, error) {
	return run(r.f, "entrantTotals", &model.EntrantTotals{})
}

func (r sales) Viewer(context.Context, *model.Sale) (*model.SaleViewer, error) {
	return run(r.f, "viewer", &model.SaleViewer{})
}

// Goods makes the opposite mistake: it counts on a caller, in a field that is for anyone.
func (r sales) Goods(ctx context.Context, _ *model.Sale) (*model.Goods, error) {
	return run(r.f, "goods", &model.Goods{ID: executor.Caller(ctx).User.String()})
}
