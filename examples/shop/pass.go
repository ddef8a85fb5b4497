package main

import (
	"net/http"
	"net/url"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// passes lets the shop's members into a sale that has a passUntil.
type passes struct {
	// secret is from rotatePassSecret.
	secret, storefront string
	customers          *issuer
}

// ServeHTTP gives an app a pass.
func (p passes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	customer, err := p.customers.customer(r)
	if err != nil {
		http.Error(w, "log in first", http.StatusUnauthorized)
		return
	}
	if pass, link := p.sign(w, customer, r.FormValue("sale")); pass != "" {
		writeJSON(w, object{"pass": pass, "link": link})
	}
}

// invitation returns a page that links to a sale in the storefront, with the customer's pass.
func (p passes) invitation(sale string) http.HandlerFunc {
	return p.customers.forCustomer(func(w http.ResponseWriter, _ *http.Request, customer string) {
		if pass, link := p.sign(w, customer, sale); pass != "" {
			page{Title: "Welcome, member", Link: link, LinkText: "Go to the members' sale"}.show(w)
		}
	})
}

// sign takes every customer for a member. A real shop looks that up here. Without a pass, it has answered the request.
func (p passes) sign(w http.ResponseWriter, customer, sale string) (pass, link string) {
	pass, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"sub": customer, "sale": sale, "exp": time.Now().Add(time.Hour).Unix(),
		// A real shop puts what one person's accounts have in common here, such as the fingerprint of their card.
		"person": customer,
	}).SignedString([]byte(p.secret))
	if err != nil {
		http.Error(w, "the pass could not be signed", http.StatusInternalServerError)
		return "", ""
	}
	return pass, p.storefront + "#/sales/" + url.PathEscape(sale) + "?pass=" + pass
}
