// Package demo fills an empty installation with a sample shop, through the same services as the API.
package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/ent/user"
	"seckill/internal/account"
	"seckill/internal/catalog"
	"seckill/internal/platform/access"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// Password is that of every user of `seckill demo`.
const Password = "seckill-demo"

// Shop is what Stock has made.
type Shop struct {
	Logins []Login `json:"logins"`
	Sales  []Sale  `json:"sales"`
}

// Login is a sample user.
type Login struct {
	ID   uuid.UUID `json:"id"`
	Role user.Role `json:"role"`
	// Staff marks a buyer who works for the merchant.
	Staff    bool   `json:"staff,omitzero"`
	Phone    string `json:"phone"`
	Password string `json:"password"`
}

// Sale is a sample sale.
type Sale struct {
	ID      uuid.UUID `json:"id"`
	GoodsID uuid.UUID `json:"goodsId"`
	Name    string    `json:"name"`
	Summary string    `json:"summary"`
}

// hire makes one of the merchant's staff, who sees to orders.
func hire(ctx context.Context, accounts *account.Service, merchant access.Caller, password string) (Login, error) {
	const phone = "+8613800138003"
	added, err := accounts.Add(ctx, account.Registration{Phone: phone, Password: password, Nickname: new("Demo staff")}, user.RoleBuyer)
	if err != nil {
		return Login{}, err
	}
	_, secret, err := accounts.Invite(ctx, merchant, access.Orders, false)
	if err == nil {
		_, err = accounts.Accept(ctx, access.Caller{User: added.ID}, secret)
	}
	return Login{ID: added.ID, Role: added.Role, Staff: true, Phone: phone, Password: password}, err
}

// Stock makes a user of each role, one of the staff and a sale of each offer. Buyers reach Pictures under publicURL.
func Stock(ctx context.Context, accounts *account.Service, shop *catalog.Service, publicURL, password string) (made Shop, _ error) {
	callers := map[user.Role]access.Caller{}
	for i, role := range []user.Role{user.RoleBuyer, user.RoleMerchant, user.RoleOperator} {
		name, phone := strings.ToLower(string(role)), fmt.Sprintf("+861380013800%d", i)
		added, err := accounts.Add(ctx, account.Registration{Phone: phone, Password: password, Nickname: new("Demo " + name)}, role)
		if err != nil {
			return made, err
		}
		callers[role] = access.Caller{User: added.ID, Role: role}
		made.Logins = append(made.Logins, Login{ID: added.ID, Role: role, Phone: phone, Password: password})
	}
	staff, err := hire(ctx, accounts, callers[user.RoleMerchant], password)
	if err != nil {
		return made, err
	}
	made.Logins = append(made.Logins, staff)

	for _, o := range offers() {
		described := catalog.NewGoods{
			Name: o.name, Title: &o.title, Detail: &o.detail, Price: yuan(o.regular), Stock: new(10 * o.stock),
			ImageURL: new(publicURL + "/demo/pictures/" + o.picture + ".svg"),
		}
		var offered column.SaleVariants
		for i, size := range o.sizes {
			id, units := uuid.New(), o.stock/len(o.sizes)
			described.Variants = append(described.Variants, column.Variant{ID: id, Name: size, SKU: new(o.sku + size), Stock: new(10 * units)})
			offered = append(offered, column.SaleVariant{ID: id, Units: column.Units{Stock: units}})
			if more := int64(i) * o.step; more > 0 {
				described.Variants[i].Price, offered[i].Price = new(o.regular+more), new(o.price+more)
			}
		}
		goods, err := shop.CreateGoods(ctx, callers[user.RoleMerchant], described, nil)
		if err != nil {
			return made, err
		}
		start := store.Now().Add(o.opensIn)
		sale, err := shop.SubmitSale(ctx, callers[user.RoleMerchant], goods.ID, rules.Terms{
			Price: yuan(o.price), Stock: o.stock, Variants: offered, StartsAt: start, EndsAt: start.Add(24 * time.Hour),
			PerBuyerLimit: &o.limit, PayWithinSeconds: 300, CaptchaKinds: uint8(o.captchas), Admission: o.admission,
		}, nil)
		if err == nil {
			_, err = shop.ApproveSale(ctx, callers[user.RoleOperator], sale.ID, nil)
		}
		if err != nil {
			return made, err
		}
		made.Sales = append(made.Sales, Sale{sale.ID, goods.ID, o.name, o.summary})
	}
	return made, nil
}

func yuan(fen int64) money.Money { return money.Money{Minor: fen, Currency: "CNY"} }
