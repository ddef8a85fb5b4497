package store

import (
	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/order"
	"seckill/ent/predicate"
	"seckill/ent/sale"
	"seckill/ent/user"
)

// A rehearsal's rows are found by id like any others, but no list, report or operator meets them. Those start from these queries.

// RealUsers leaves out the users of rehearsals.
func RealUsers(users *ent.UserClient) *ent.UserQuery {
	return users.Query().Where(user.RehearsalIsNil())
}

// RealGoods leaves out the goods of rehearsals.
func RealGoods(all *ent.GoodsClient) *ent.GoodsQuery {
	return all.Query().Where(goods.RehearsalIsNil())
}

// RealSales leaves out the sales of rehearsals.
func RealSales(all *ent.SaleClient) *ent.SaleQuery { return all.Query().Where(sale.RehearsalIsNil()) }

// RealOrders returns the orders of the real sales that meet some conditions.
func (db *DB) RealOrders(of ...predicate.Sale) *ent.OrderQuery {
	return db.Order.Query().Where(order.HasSaleWith(append(of, sale.RehearsalIsNil())...))
}
