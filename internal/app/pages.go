package app

import (
	"net/http"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
	"seckill/internal/signin"
	"seckill/web"
)

const maxShopName = 40

// PageSettings make the storefront and the console the shop's own.
type PageSettings struct {
	ShopName string `help:"Your name, which the pages show in place of seckill's; at most 40 characters." placeholder:"TEXT"`
	ShopLogo string `help:"The address of your logo, for the pages' header and the browser's tab." placeholder:"URL"`
}

func (s *PageSettings) check() (err error) {
	if s.ShopName != "" {
		if s.ShopName, err = text.Line("it", s.ShopName, maxShopName); err != nil {
			return fault.Setting("shop-name", err)
		}
	}
	if s.ShopLogo != "" {
		if s.ShopLogo, err = text.URL("it", s.ShopLogo, text.MaxURL); err != nil {
			return fault.Setting("shop-logo", err)
		}
	}
	return nil
}

// openPageSignIn returns nil if the pages do not sign in at an identity provider.
func (a *App) openPageSignIn(secret string) *signin.Handler {
	if a.signIn.Client == nil {
		return nil
	}
	return signin.New(signin.Config{
		Client: a.signIn.Client, Accounts: a.Accounts, Limits: a.guard.Limits, Capacity: a.guard.Capacity, Proxies: a.guard.Proxies,
		PublicURL: a.PublicURL, Now: a.DB.Now, Log: a.Log,
	}, secret)
}

func (a *App) pageRoutes(mux *http.ServeMux) {
	shop := web.Shop{Name: a.Settings.ShopName, Logo: a.Settings.ShopLogo, CallingCode: text.CallingCode(a.Settings.PhoneRegion)}
	if a.pageSignIn != nil {
		shop.CallbackPath = signin.CallbackPath
		a.pageSignIn.Routes(mux)
	}
	web.Routes(mux, shop)
}
