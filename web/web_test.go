package web

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

var assetLink = regexp.MustCompile(`/assets/[^"]+`)

func get(t *testing.T, mux *http.ServeMux, url, etag string) *httptest.ResponseRecorder {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	request.Header.Set("If-None-Match", etag)
	response := httptest.NewRecorder()
	mux.ServeHTTP(response, request)
	return response
}

func TestPagesLinkToAssetsThatCachesMayKeep(t *testing.T) {
	mux := http.NewServeMux()
	Routes(mux, Shop{})
	for _, url := range []string{"/", "/console"} {
		page := get(t, mux, url, "")
		links := assetLink.FindAllString(page.Body.String(), -1)
		if len(links) == 0 || page.Header().Get("Cache-Control") != cachePage {
			t.Fatalf("%s has %d links and the headers %v", url, len(links), page.Header())
		}
		if !strings.Contains(page.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has no strict policy: %v", url, page.Header())
		}
		if again := get(t, mux, url, page.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s with its own ETag: %d", url, again.Code)
		}
		for _, link := range links {
			if asset := get(t, mux, link, ""); asset.Code != http.StatusOK || asset.Header().Get("Cache-Control") != cacheAsset {
				t.Errorf("%s: %d %v", link, asset.Code, asset.Header())
			}
		}
	}
}

func TestAPageNeverGetsAModuleOfAnotherVersion(t *testing.T) {
	version := func(shared string) *http.ServeMux {
		mux := http.NewServeMux()
		err := routes(mux, fstest.MapFS{
			"shop/index.html":    {Data: []byte(`<script src="{{.Assets}}/shop/main.js"></script>`)},
			"console/index.html": {Data: []byte("console")},
			"shop/main.js":       {Data: []byte("the same in both")},
			"shared/api.js":      {Data: []byte(shared)},
		}, Shop{})
		if err != nil {
			t.Fatal(err)
		}
		return mux
	}
	before, after := version("one"), version("two")

	link := assetLink.FindString(get(t, before, "/", "").Body.String())
	if own := get(t, before, link, ""); own.Code != http.StatusOK {
		t.Fatalf("%s from its own version: %d", link, own.Code)
	}
	if other := get(t, after, link, ""); other.Code != http.StatusNotFound || other.Header().Get("Cache-Control") != "no-store" {
		t.Errorf("%s from another version: %d %v", link, other.Code, other.Header())
	}
}
