// Package page is the console's web page: plain ES modules, embedded as they are written.
//
// static/ is served to browsers that have signed in. signin/ is put into one document, the body of
// the 401 that everyone else gets.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io"
	"net/http"
	"path"
	"strings"
)

// SignInPath shows the form also to a browser that still has the page but has lost the token.
const SignInPath = "/signin"

var (
	//go:embed static
	static embed.FS
	//go:embed signin/index.html
	signInDocument string
	//go:embed signin/signin.js
	signInScript string
	//go:embed static/css/base.css
	baseStyle string
)

// Files serves the page.
func Files() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Join("static", path.Clean("/"+r.URL.Path))
		if r.URL.Path != "/" && path.Ext(name) == "" { // No folder listings.
			http.NotFound(w, r)
			return
		}
		http.ServeFileFS(w, r, static, name)
	})
}

// AskForToken answers 401 with the sign-in form.
func AskForToken(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = io.WriteString(w, strings.NewReplacer( // A peer that has left needs no answer.
		"<!-- style -->", "<style>"+baseStyle+"</style>",
		"<!-- script -->", `<script type="module">`+signInScript+"</script>",
	).Replace(signInDocument))
}

// SecurityPolicy is a Content-Security-Policy under which only the page's own code runs, no text
// can become markup, and no other site can frame it.
func SecurityPolicy() string {
	return strings.Join([]string{
		"default-src 'none'",
		"script-src 'self' " + hashSource(signInScript),
		"style-src 'self' " + hashSource(baseStyle),
		"img-src 'self' blob: data:",
		"connect-src 'self'",
		"base-uri 'none'",
		"form-action 'none'",
		"frame-ancestors 'none'",
		"require-trusted-types-for 'script'",
		"trusted-types 'none'",
	}, "; ")
}

func hashSource(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
