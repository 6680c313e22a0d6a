package console_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"edged/console"
)

// everyRequest is each route and some of the page's files, without /healthz.
func everyRequest() []string {
	lines := []string{"GET /", "GET /signin", "GET /js/main.js", "GET /icon.svg", "GET /nowhere", "GET /api/nowhere", "GET /healthz/x"}
	for _, pattern := range console.Patterns() {
		if pattern != "GET /healthz" {
			lines = append(lines, regexp.MustCompile(`{\w+}`).ReplaceAllString(pattern, "x"))
		}
	}
	return lines
}

func TestOnlyHealthIsOpen(t *testing.T) {
	r := start(t)
	metrics := "Bearer " + must(r.keys.Tokens()).Metrics
	for _, line := range everyRequest() {
		for _, credentials := range []string{"", "Bearer", "Bearer wrong", "Basic " + r.token} {
			r.expect(401, line, "", "Authorization", credentials)
		}
		r.expect(401, line+"?token="+r.token, "", "Authorization", "")
		if line != "GET /metrics" {
			r.expect(401, line, "", "Authorization", metrics)
		}
	}
	if got := r.expect(200, "GET /healthz", "", "Authorization", "").body; got != `{"status":"degraded"}`+"\n" {
		t.Errorf("with an offline camera, /healthz says %s", got)
	}
	r.expect(200, "GET /metrics", "", "Authorization", metrics)
	r.expect(200, "GET /metrics", "")
	r.expect(200, "GET /", "")
	r.expect(200, "GET /api/people", "", "Authorization", "bearer  "+strings.ToLower(r.token))
}

func (r *rig) signIn() string {
	cookie := must(http.ParseSetCookie(r.expect(204, "POST /api/session", "").header.Get("Set-Cookie")))
	if !cookie.HttpOnly || strings.Contains(strings.ToUpper(cookie.String()), r.token) {
		r.t.Errorf("unsafe cookie: %v", cookie)
	}
	return cookie.Name + "=" + cookie.Value
}

func TestTheCookieOpensThePageAndNoRoute(t *testing.T) {
	r := start(t)
	browser := []string{"Authorization", "", "Cookie", r.signIn()}
	for _, line := range everyRequest() {
		if strings.Contains(line, " /api/") || line == "GET /metrics" {
			r.expect(401, line, "", browser...)
		}
	}
	r.expect(200, "GET /", "", browser...)
	r.expect(404, "GET /js/", "", browser...)
	if got := r.expect(200, "GET /js/main.js", "", browser...).header.Get("Content-Type"); !strings.Contains(got, "javascript") {
		t.Errorf("a module is served as %s", got)
	}
}

func TestOtherSitesGetNothing(t *testing.T) {
	r := start(t)
	r.expect(403, "PUT /api/armed", `{"armed":false}`, "Sec-Fetch-Site", "same-site")
	r.expect(403, "PUT /api/armed", `{"armed":false}`, "Origin", "https://example.com")
	if len(r.device.asked) > 0 {
		t.Error("a refused request reached the device")
	}
	preflight := r.expect(401, "OPTIONS /api/people", "", "Authorization", "", "Origin", "https://example.com")
	for _, header := range []http.Header{preflight.header, r.expect(200, "GET /api/people", "").header} {
		if header.Get("Access-Control-Allow-Origin") != "" || header.Get("Cross-Origin-Resource-Policy") != "same-origin" ||
			header.Get("Cache-Control") != "no-store" || !strings.Contains(header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
			t.Errorf("headers: %v", header)
		}
	}
}

func TestGuessingLocksOutTheGuesserButNotASignedInBrowser(t *testing.T) {
	r := start(t)
	cookie := r.signIn()
	guess := func(i int) int {
		return r.send(r.request("GET /api/people", nil, "Authorization", "Bearer "+strconv.Itoa(i))).status
	}
	guesses := 0
	for guesses < 100 && guess(guesses) == http.StatusUnauthorized {
		guesses++
	}
	if guesses < 10 || guesses > 20 {
		t.Fatalf("%d guesses were answered", guesses)
	}
	r.expect(429, "GET /api/people", "")
	r.expect(200, "GET /api/people", "", "Cookie", cookie)
}

func TestRenewalSignsEveryoneOutAtOnce(t *testing.T) {
	r := start(t)
	cookie := r.signIn()
	stream := r.listen()
	renewed := must(r.keys.RenewTokens())
	r.expect(401, "GET /api/people", "")
	r.expect(401, "GET /", "", "Authorization", "", "Cookie", cookie)
	r.expect(200, "GET /api/people", "", "Authorization", "Bearer "+renewed.Console)
	r.announce("late")
	if e, ok := nextEvent(stream); ok {
		t.Errorf("a stream of the old token got %+v", e)
	}
}

func TestBeyondLoopbackThereIsOnlyTLS(t *testing.T) {
	r := start(t, func(o *console.Options) { o.Settings.Listen = ":0" })
	page := must(url.Parse(r.server.URL()))
	if page.Scheme != "https" {
		t.Fatalf("served at %s", page)
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(must(os.ReadFile(r.keys.CertificatePath())))
	r.web.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}

	request := r.request("POST /api/session", nil)
	request.URL.Host = "127.0.0.1:" + page.Port()
	if got := r.send(request); got.status != http.StatusNoContent || !strings.Contains(got.header.Get("Set-Cookie"), "Secure") {
		t.Errorf("over TLS: %+v", got)
	}
	request.URL.Scheme = "http"
	if got := r.send(request); got.status != http.StatusBadRequest {
		t.Errorf("without TLS: %+v", got)
	}
}
