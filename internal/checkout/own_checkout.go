package checkout

import (
	"errors"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// maxCheckoutURL keeps the QR code coarse enough for a phone to read off a screen.
const maxCheckoutURL = 300

// CheckCheckoutURL refuses what cannot lead each order to the shop's own checkout.
func CheckCheckoutURL(address string) error {
	filled := strings.ReplaceAll(address, orderPlaceholder, uuid.Nil.String())
	switch {
	case filled == address:
		return errors.New("must have " + orderPlaceholder + " in it, as in https://shop.example/pay/" + orderPlaceholder)
	case strings.ContainsAny(filled, "{}"):
		return errors.New("has braces, but the only placeholder is " + orderPlaceholder)
	default:
		_, err := text.URL("it", filled, maxCheckoutURL)
		return err
	}
}

// atOwnCheckout describes the way to the shop's checkout as an open payment, so that an app treats it as it does any pay page.
// It is not stored: nobody can be asked about it or close it, and the payment on record is the one that markOrderPaid makes.
func (s *Service) atOwnCheckout(o *ent.Order) (*ent.Payment, error) {
	if err := rules.RequirePayable(o, s.db.Now()); err != nil {
		return nil, err
	}
	total := rules.Total(o)
	return &ent.Payment{
		ID: o.ID, OrderID: o.ID, Provider: rules.Manual, Status: entpayment.StatusOpen, Refund: entpayment.DefaultRefund,
		Amount: total.Minor, Currency: total.Currency, CreatedAt: o.CreatedAt, URL: strings.ReplaceAll(s.CheckoutURL, orderPlaceholder, o.ID.String()),
	}, nil
}
