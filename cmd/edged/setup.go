package main

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"edged/configs"
	"edged/daemon/service"
)

type setupCmd struct {
	Listen string `xor:"where" placeholder:"ADDR" help:"The address to listen on; by default the console's port on every network."`
	Close  bool   `xor:"where" help:"Close the console to the network again."`
}

func (c *setupCmd) Run(ctx context.Context, app *app) error {
	settings, err := app.settings()
	if err != nil {
		return err
	}
	if err := app.becomeDataOwner(); err != nil {
		return err
	}
	if err := c.listen(ctx, app, settings); err != nil {
		return err
	}
	if c.Close {
		fmt.Fprintln(app.stderr, "Only this machine can open the console now.")
		return nil
	}
	if !app.JSON {
		fmt.Fprintln(app.stderr, "Open this link, or scan the code with a phone on the same network. Whoever has it can see the cameras.")
	}
	return (&tokenCmd{Link: true}).Run(ctx, app)
}

// listen saves the address in the console's layer, through the daemon if one runs.
func (c *setupCmd) listen(ctx context.Context, app *app, settings configs.Settings) error {
	address := c.address(settings.Console.Listen)
	daemon, err := app.daemonClient(ctx)
	if err != nil {
		return err
	}
	if daemon != nil {
		defer daemon.Close()
		if status, err := daemon.Status(ctx); err == nil && c.Listen == "" && !c.Close && reachesNetwork(status.URL) {
			return nil // It is open already, perhaps by a flag that would refuse the change.
		}
		return daemon.Listen(ctx, address)
	}
	if err := service.Frozen(settings.Data); err != nil {
		return err
	}
	layers, err := app.layers.WithListen(address)
	if err != nil {
		return err
	}
	app.loaded = new(layers.Settings())
	return layers.Save()
}

// address keeps the port, and a network address that the owner has chosen.
func (c *setupCmd) address(current string) string {
	host, port, _ := net.SplitHostPort(cmp.Or(current, configs.Default().Console.Listen)) // it was checked
	switch {
	case c.Listen != "":
		return c.Listen
	case c.Close:
		host = "127.0.0.1"
	case isLoopback(host):
		host = ""
	}
	return net.JoinHostPort(host, port)
}
