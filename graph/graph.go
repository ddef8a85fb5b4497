// Package graph is the GraphQL API. Its resolvers translate between the schema
// and the services, and hold no client of the database or Redis.
package graph

import (
	"github.com/99designs/gqlgen/graphql"

	"seckill/graph/executor"
	"seckill/graph/generated"
	"seckill/internal/account"
	"seckill/internal/catalog"
	"seckill/internal/checkout"
	"seckill/internal/entry"
	"seckill/internal/feed"
	"seckill/internal/funnel"
	"seckill/internal/line"
	"seckill/internal/order"
	"seckill/internal/purchase"
	"seckill/internal/viewer"
)

//go:generate go -C .. tool gqlgen generate

// Services are what the resolvers call.
type Services struct {
	Accounts  *account.Service
	Catalog   *catalog.Service
	Purchases *purchase.Service
	Orders    *order.Service
	Checkout  *checkout.Service
	Feed      *feed.Service
	Lines     *line.Service
	Entry     *entry.Service
	Funnel    *funnel.Service
	Viewers   *viewer.Service
	Guard     *executor.Guard
}

// NewSchema returns the schema with its resolvers.
func NewSchema(services Services) graphql.ExecutableSchema {
	return generated.NewExecutableSchema(generated.Config{Resolvers: &resolver{services}})
}

type resolver struct{ Services }

type (
	queryResolver        struct{ *resolver }
	mutationResolver     struct{ *resolver }
	subscriptionResolver struct{ *resolver }
	goodsResolver        struct{ *resolver }
	saleResolver         struct{ *resolver }
	orderResolver        struct{ *resolver }
)

func (r *resolver) Query() generated.QueryResolver               { return queryResolver{r} }
func (r *resolver) Mutation() generated.MutationResolver         { return mutationResolver{r} }
func (r *resolver) Subscription() generated.SubscriptionResolver { return subscriptionResolver{r} }
func (r *resolver) Goods() generated.GoodsResolver               { return goodsResolver{r} }
func (r *resolver) Sale() generated.SaleResolver                 { return saleResolver{r} }
func (r *resolver) Order() generated.OrderResolver               { return orderResolver{r} }
