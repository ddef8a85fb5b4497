package main

import (
	"html/template"
	"net/http"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

const sessionCookie = "example-shop"

// page is any of the shop's own pages. Its form is sent to the address of the page.
type page struct {
	Title, Button, Link, LinkText string
	AsksName                      bool
}

var pageTemplate = template.Must(template.New("page").Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Example Shop</title><link rel="icon" href="/logo.svg">
<body style="font: 1.1rem system-ui; max-width: 30rem; margin: 3rem auto; padding: 1rem"><h1>{{.Title}}</h1>
{{if .Button}}<form method="post">
{{if .AsksName}}<label>Any name <input name="customer" required maxlength="50"></label>{{end}} <button>{{.Button}}</button></form>{{end}}
{{if .Link}}<p><a href="{{.Link}}">{{.LinkText}}</a></p>{{end}}`))

func (p page) show(w http.ResponseWriter) { _ = pageTemplate.Execute(w, p) }

func logo(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "image/svg+xml")
	_, _ = w.Write([]byte(`<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32" viewBox="0 0 32 32"><circle cx="16" cy="16" r="12" fill="none" stroke="teal" stroke-width="8"/></svg>`))
}

// forCustomer asks who is there before it shows a page, and believes anyone.
func (i *issuer) forCustomer(next func(w http.ResponseWriter, r *http.Request, customer string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if name := strings.TrimSpace(r.PostFormValue("customer")); name != "" {
			token, err := i.sign(name, jwt.MapClaims{})
			if err != nil {
				http.Error(w, "the token could not be signed", http.StatusInternalServerError)
				return
			}
			http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			http.Redirect(w, r, r.URL.RequestURI(), http.StatusSeeOther)
		} else if customer, err := i.customer(r); err == nil {
			next(w, r, customer)
		} else {
			page{Title: "Log in to Example Shop", AsksName: true, Button: "Log in"}.show(w)
		}
	}
}
