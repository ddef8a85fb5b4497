package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"seckill/internal/app"
	"seckill/internal/demo"
)

type demoCommand struct{}

// Run ignores the configured stores: the demo's passwords are public, and must never reach a real shop.
func (demoCommand) Run(ctx context.Context, host Host, settings app.Settings, log *slog.Logger) error {
	folder, err := os.MkdirTemp("", "seckill-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	settings.DatabaseURL, settings.RedisURL, settings.Secret = filepath.Join(folder, "demo.db"), "", ""
	settings.Drain = 0
	settings.ShowPhoneCodes = settings.OIDCClientID == ""
	settings.PaymentSettings = app.PaymentSettings{
		PublicURL: settings.PublicURL, ReturnURLs: settings.ReturnURLs, CheckoutURL: settings.CheckoutURL, SandboxPayments: settings.CheckoutURL == "",
	}

	return withApp(ctx, settings, app.Serving, log, func(a *app.App) error {
		// The pictures' URLs hold the port, which may not be known before it is open.
		return serve(ctx, host, a, func(address string) (string, error) {
			shop, err := demo.Stock(ctx, a.Accounts, a.Catalog, a.PublicURL(), demo.Password)
			return guideTo(shop) + "\nTo send a crowd at it, run this in another terminal:\n" +
				"  go run . rehearse --database-url " + settings.DatabaseURL + " --listen " + address + "\n", err
		})
	})
}

func guideTo(shop demo.Shop) string {
	var guide strings.Builder
	fmt.Fprintf(&guide, "\nThis sample shop is thrown away when you stop it. Every password is %s\n", demo.Password)
	for _, login := range shop.Logins {
		name := strings.ToLower(string(login.Role))
		if login.Staff {
			name = "staff"
		}
		fmt.Fprintf(&guide, "  %-10s  %s\n", name, login.Phone)
	}
	guide.WriteString("\nSales:\n")
	for _, sale := range shop.Sales {
		fmt.Fprintf(&guide, "  %s  %s, %s\n", sale.ID, sale.Name, sale.Summary)
	}
	return guide.String()
}
