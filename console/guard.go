package console

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"edged/console/access"
	"edged/console/api"
	"edged/console/page"
)

// cookieLife is the longest that browsers allow.
const cookieLife = 400 * 24 * time.Hour

// guard decides who gets in on the web side.
//
// The API takes only a Bearer token. A browser never adds one by itself, so other sites cannot
// borrow the owner's. The page's own files are loaded by the browser, which can only send a
// cookie; since cookies also go to other ports of the same host, that cookie opens nothing else.
type guard struct {
	keys     access.Keys
	log      *slog.Logger
	attempts *attempts
	origins  *http.CrossOriginProtection
}

func newGuard(keys access.Keys, log *slog.Logger) *guard {
	return &guard{keys: keys, log: log, attempts: newAttempts(), origins: http.NewCrossOriginProtection()}
}

func (g *guard) routes() []route {
	return []route{
		{"POST /api/session", light, g.signIn},
		{"DELETE /api/session", light, g.signOut},
	}
}

func (g *guard) protect(routes, files http.Handler) http.Handler {
	policy := page.SecurityPolicy()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store") // Faces stay out of the browser's disk cache.
		if r.URL.Path == "/healthz" {
			routes.ServeHTTP(w, r)
			return
		}
		isAPI := r.URL.Path == "/metrics" || strings.HasPrefix(r.URL.Path, "/api/")
		refusal := g.check(r, isAPI)
		switch {
		case refusal == nil && isAPI:
			routes.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), guardKey{}, g)))
		case refusal == nil:
			files.ServeHTTP(w, r)
		case refusal.Code != api.CodeUnauthorized:
			refuse(w, refusal)
		default:
			header.Set("WWW-Authenticate", `Bearer realm="edged"`)
			if r.URL.Path == "/" || r.URL.Path == page.SignInPath {
				page.AskForToken(w)
			} else {
				refuse(w, refusal)
			}
		}
	})
}

// check returns why a request may not pass, or nil.
func (g *guard) check(r *http.Request, isAPI bool) *api.Error {
	tokens, err := g.keys.Latest()
	if err != nil {
		g.log.Error("the web console lets nobody in", "error", err)
		return &api.Error{Code: api.CodeInternal, Message: "the console cannot read its token; see the daemon's log"}
	}
	signedIn := hasCookie(r, tokens)
	if signedIn && !isAPI && r.URL.Path != page.SignInPath {
		return nil
	}
	offered := bearer(r)
	if offered == "" {
		return &api.Error{Code: api.CodeUnauthorized, Message: "send the token that `edged token` prints, as a Bearer token"}
	}
	caller := callerOf(r.RemoteAddr, signedIn)
	if g.attempts.exhausted(caller, time.Now()) {
		return &api.Error{Code: api.CodeBusy, Message: "too many wrong tokens came from this address; wait a minute"}
	}
	switch {
	case same(offered, tokens.Console), same(offered, tokens.Metrics) && r.URL.Path == "/metrics":
	case same(offered, tokens.Push()) && isPush(r):
	case same(offered, tokens.Push()):
		return &api.Error{Code: api.CodeUnauthorized, Message: "that token can only POST to /api/cameras/NAME/picture"}
	case same(offered, tokens.Metrics):
		return &api.Error{Code: api.CodeUnauthorized, Message: "that token opens only /metrics; `edged token` prints the console's"}
	default:
		g.attempts.failed(caller, offered, time.Now())
		return &api.Error{Code: api.CodeUnauthorized, Message: "that is not the token; `edged token` prints it"}
	}
	if g.origins.Check(r) != nil {
		return &api.Error{Code: api.CodeForbidden, Message: "the console takes no requests from other web sites"}
	}
	return nil
}

type guardKey struct{}

// stillAdmitted lets a long answer end once its token has been renewed.
func stillAdmitted(r *http.Request) bool {
	g, guarded := r.Context().Value(guardKey{}).(*guard)
	if !guarded {
		return true
	}
	tokens, err := g.keys.Latest()
	return err == nil && same(bearer(r), tokens.Console)
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	// Tokens are upper case; one typed on a phone may not be.
	return strings.ToUpper(strings.TrimSpace(token))
}

func same(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// pageCookie is derived from the token and does not reveal it. Its name differs between devices,
// which SSH tunnels put on one host.
func pageCookie(tokens access.Tokens) *http.Cookie {
	mac := hmac.New(sha256.New, []byte(tokens.Console))
	mac.Write([]byte("page"))
	sum := hex.EncodeToString(mac.Sum(nil))
	return &http.Cookie{
		Name: "edged-" + sum[:8], Value: sum[8:], Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

func hasCookie(r *http.Request, tokens access.Tokens) bool {
	want := pageCookie(tokens)
	got, err := r.Cookie(want.Name)
	return err == nil && same(got.Value, want.Value)
}

func (g *guard) signIn(w http.ResponseWriter, r *http.Request) error {
	return sendNothing(w, g.setCookie(w, r, int(cookieLife.Seconds())))
}

func (g *guard) signOut(w http.ResponseWriter, r *http.Request) error {
	return sendNothing(w, g.setCookie(w, r, -1))
}

func (g *guard) setCookie(w http.ResponseWriter, r *http.Request, maxAge int) error {
	tokens, err := g.keys.Latest()
	if err != nil {
		return err
	}
	cookie := pageCookie(tokens)
	cookie.MaxAge, cookie.Secure = maxAge, r.TLS != nil
	http.SetCookie(w, cookie)
	return nil
}
