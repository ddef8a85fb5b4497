// Package demo fills an empty installation with a sample shop, through the same services as the API.
package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"seckill/ent/user"
	"seckill/internal/access"
	"seckill/internal/account"
	"seckill/internal/catalog"
	"seckill/internal/money"
	"seckill/internal/store"
)

// Password is that of every demo user.
const Password = "seckill-demo"

type offer struct {
	name, title, detail string
	// regular and price are in fen.
	regular, price int64
	stock, limit   int
	opensIn        time.Duration
}

func offers() []offer {
	return []offer{
		{
			name: "Noise-cancelling headphones", title: "降噪耳机 · 40 hours on one charge",
			detail:  "Over-ear and foldable, with a travel case and a USB-C cable.",
			regular: 129900, price: 19900, stock: 100, limit: 1,
		},
		{
			name: "Pour-over kettle", title: "手冲壶 · 0.9 litres, to the degree",
			detail:  "A gooseneck spout for a steady pour. Holds its temperature for an hour.",
			regular: 39900, price: 4990, stock: 10, limit: 2, opensIn: time.Minute,
		},
	}
}

// Stock makes a user of each role, a sale that is open and one that opens in a minute. It returns a guide to them.
func Stock(ctx context.Context, accounts *account.Service, shop *catalog.Service) (string, error) {
	var guide strings.Builder
	fmt.Fprintf(&guide, "\nThis sample shop is thrown away when you stop it. Every password is %s\n", Password)

	callers := map[user.Role]access.Caller{}
	for i, role := range []user.Role{user.RoleBuyer, user.RoleMerchant, user.RoleOperator} {
		name, phone := strings.ToLower(string(role)), fmt.Sprintf("+861380013800%d", i)
		added, err := accounts.Add(ctx, account.Registration{Phone: phone, Password: Password, Nickname: new("Demo " + name)}, role)
		if err != nil {
			return "", err
		}
		callers[role] = access.Caller{User: added.ID, Role: role}
		fmt.Fprintf(&guide, "  %-10s  %s\n", name, phone)
	}

	guide.WriteString("\nSales:\n")
	for _, o := range offers() {
		goods, err := shop.CreateGoods(ctx, callers[user.RoleMerchant], catalog.NewGoods{
			Name: o.name, Title: &o.title, Detail: &o.detail, Price: yuan(o.regular), Stock: new(10 * o.stock),
		})
		if err != nil {
			return "", err
		}
		start := store.Now().Add(o.opensIn)
		sale, err := shop.SubmitSale(ctx, callers[user.RoleMerchant], goods.ID, catalog.Terms{
			Price: yuan(o.price), Stock: o.stock, StartsAt: start, EndsAt: start.Add(24 * time.Hour),
			PerBuyerLimit: &o.limit, PayWithinSeconds: 300,
		})
		if err == nil {
			_, err = shop.ApproveSale(ctx, callers[user.RoleOperator], sale.ID, nil)
		}
		if err != nil {
			return "", err
		}
		when := "open now"
		if o.opensIn > 0 {
			when = "opens in a minute"
		}
		fmt.Fprintf(&guide, "  %s  %s, %s\n", sale.ID, o.name, when)
	}
	return guide.String(), nil
}

func yuan(fen int64) money.Money { return money.Money{Minor: fen, Currency: "CNY"} }
