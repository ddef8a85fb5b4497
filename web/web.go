// Package web serves the storefront and the console, which are static files
// that talk only to the public API.
//
// Every file but the pages lives under a path that holds a digest of them
// all. Modules import each other by relative path, so a page gets one version
// throughout, however long a cache keeps each file.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

//go:embed shared shop console callback
var embedded embed.FS

// policy lets pictures come from anywhere, as merchants host their own. Trusted
// Types make the browser refuse innerHTML and its kin.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src 'self' data: https: http:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types worker"

const (
	// A CDN may absorb a crowd's reloads, while a browser always asks.
	cachePage  = "public, max-age=0, s-maxage=5"
	cacheAsset = "public, max-age=31536000, immutable"
)

// mediaTypes stands in for package mime, whose answers depend on the machine.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Shop is what the pages are told about the shop. Any of it may be empty.
type Shop struct {
	Name, Logo string
	// CallingCode is the country code that a phone number gets if it is typed without one.
	CallingCode int
	// CallbackPath is where an identity provider sends the browser back, if the pages sign in at one.
	CallbackPath string
}

// Routes serves the storefront at / and the console at /console.
func Routes(mux *http.ServeMux, shop Shop) {
	if err := routes(mux, embedded, shop); err != nil {
		panic(err) // The files are embedded, so no setting or request can cause this.
	}
}

func routes(mux *http.ServeMux, tree fs.FS, shop Shop) error {
	assets := map[string][]byte{}
	var modules []string
	digest := sha256.New()
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || mediaTypes[path.Ext(name)] == "" {
			return err
		}
		assets[name], err = fs.ReadFile(tree, name)
		_, _ = fmt.Fprintf(digest, "%s %x\n", name, sha256.Sum256(assets[name]))
		if path.Ext(name) == ".js" {
			modules = append(modules, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	root := fmt.Sprintf("/assets/%x", digest.Sum(nil)[:8])

	pages := []struct{ path, folder, cache string }{{"/{$}", "shop/", cachePage}, {"/console", "console/", cachePage}, {shop.CallbackPath, "callback/", "no-store"}}
	for _, p := range pages {
		name := p.folder + "index.html"
		page, err := render(assets[name], root, p.folder, modules, shop)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if p.path != "" {
			mux.Handle("GET "+p.path, file(name, page, p.cache))
		}
		delete(assets, name)
	}
	for name, content := range assets {
		mux.Handle("GET "+root+"/"+name, file(name, content, cacheAsset))
	}
	mux.Handle("GET /console/{$}", http.RedirectHandler("/console", http.StatusFound))
	// During a rolling upgrade another instance has the file, so no cache may remember the miss.
	mux.HandleFunc("GET /assets/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, "no such file in this version; reload the page", http.StatusNotFound)
	})
	return nil
}

// render tells a page where the assets are, and which modules to fetch at once rather than import by import.
func render(source []byte, root, folder string, modules []string, shop Shop) ([]byte, error) {
	var preload []string
	for _, name := range modules {
		if strings.HasPrefix(name, folder) || strings.HasPrefix(name, "shared/") {
			preload = append(preload, root+"/"+name)
		}
	}
	parsed, err := template.New(folder).Parse(string(source))
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = parsed.Execute(&page, map[string]any{"Assets": root, "Modules": preload, "Shop": shop})
	return page.Bytes(), err
}

func file(name string, content []byte, cache string) http.Handler {
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		headers := w.Header()
		headers.Set("Content-Type", mediaTypes[path.Ext(name)])
		headers.Set("Cache-Control", cache)
		headers.Set("ETag", etag)
		headers.Set("Content-Security-Policy", policy)
		headers.Set("X-Content-Type-Options", "nosniff")
		headers.Set("Referrer-Policy", "no-referrer")
		headers.Set("Permissions-Policy", "camera=(), microphone=(), geolocation=()")
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	})
}
