package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/mdp/qrterminal/v3"

	"edged/configs"
	"edged/console/access"
	"edged/device"
)

type tokenCmd struct {
	Link    bool `xor:"form" help:"Print a sign-in link, and a QR code of it for a phone."`
	Metrics bool `xor:"form" help:"Print the token that opens only /metrics."`
	Push    bool `xor:"form" help:"Print the token that can only post pictures to push cameras."`
	Renew   bool `help:"Replace all tokens first, which signs everyone out."`
}

// printedToken is the result under --json.
type printedToken struct {
	Token string `json:"token"`
	Link  string `json:"link,omitempty"`
}

func (c *tokenCmd) Run(ctx context.Context, app *app) error {
	settings, err := app.settings()
	if err != nil {
		return err
	}
	if err := app.becomeDataOwner(); err != nil {
		return err
	}
	keys := access.Keys{DataDir: settings.Data, Board: device.Name()}
	read := keys.Tokens
	if c.Renew {
		read = keys.RenewTokens
	}
	tokens, err := read()
	if err != nil {
		return err
	}
	token := tokens.Console
	if c.Metrics {
		token = tokens.Metrics
	}
	if c.Push {
		token = tokens.Push()
	}
	if !c.Link {
		return app.printf(printedToken{Token: token}, "%s", token)
	}

	address, err := consoleURL(ctx, app, settings.Console)
	if err != nil {
		return err
	}
	link := access.SignInLink(address, token)
	if err := app.printf(printedToken{token, link}, "%s", link); err != nil || app.JSON {
		return err
	}
	qrterminal.GenerateHalfBlock(link, qrterminal.L, app.stderr)
	return explainLink(app, address, settings.Console, keys)
}

// consoleURL asks the daemon first, since it may have been started with --listen.
func consoleURL(ctx context.Context, app *app, settings configs.Console) (string, error) {
	off := errors.New("the web console is off; run edged setup, or set console.listen")
	daemon, err := app.daemonClient(ctx)
	if err != nil {
		return "", err
	}
	if daemon != nil {
		defer daemon.Close()
		status, err := daemon.Status(ctx)
		if err == nil && status.URL == "" {
			err = off
		}
		return status.URL, err
	}
	if settings.Listen == "" {
		return "", off
	}
	address, err := net.ResolveTCPAddr("tcp", settings.Listen)
	if err != nil {
		return "", fmt.Errorf("console.listen: %w", err)
	}
	app.warnf("no daemon is running; the link works once `edged run` does")
	return access.URL(address, settings.CertFile != ""), nil
}

// explainLink tells what stands between the link and a phone.
func explainLink(app *app, address string, settings configs.Console, keys access.Keys) error {
	if !reachesNetwork(address) {
		fmt.Fprintln(app.stderr, "Only this machine can open the link. For a phone, join a network and run edged setup.")
		return nil
	}
	if settings.CertFile != "" {
		return nil
	}
	certificate, err := keys.Certificate(time.Now())
	if err != nil {
		return err
	}
	fmt.Fprintf(app.stderr, "The browser will warn of a self-signed certificate. Its SHA-256 fingerprint is\n%s\n", access.Fingerprint(certificate))
	return nil
}

func reachesNetwork(link string) bool {
	page, err := url.Parse(link)
	return err == nil && page.Host != "" && !isLoopback(page.Hostname())
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
