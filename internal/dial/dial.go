// Package dial reaches hosts by name, also by the .local names that a home network gives out over
// multicast DNS. The C library would ask Avahi for those, but a static Go program has no C library.
package dial

import (
	"context"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/pion/logging"
	"github.com/pion/mdns/v2"
	"golang.org/x/net/ipv4"
)

// patience allows for three questions, a second apart: Wi-Fi loses multicast packets.
const patience = 3 * time.Second

// Context is net.Dialer's DialContext, with .local names.
func Context(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if host, err = Lookup(ctx, host); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(host, port))
}

// Lookup returns the IPv4 address of a host like name.local, and any other host as it is, for the
// system to resolve. Nothing is cached, so a host that has moved is found at the next attempt.
// The error is ctx's or a *net.DNSError.
func Lookup(ctx context.Context, host string) (string, error) {
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	// Longer names, such as broker.office.local, belong to a DNS server; no neighbour may answer for them.
	if _, domain, _ := strings.Cut(name, "."); domain != "local" {
		return host, nil
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	// /etc/hosts and some routers know .local names too. The first answer counts.
	ways := []func(context.Context, string) (string, error){askSystem, askNeighbours}
	answers := make(chan string, len(ways))
	for _, ask := range ways {
		asking.Go(func() {
			address, _ := ask(limited, name) // without a network, too, the fact is that nobody answers
			answers <- address
		})
	}
	for range ways {
		if address := <-answers; address != "" {
			return address, nil
		}
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return "", &net.DNSError{Name: host, Err: "no device on the local network answers to this name", IsNotFound: true}
}

func askSystem(ctx context.Context, name string) (string, error) {
	addresses, err := net.DefaultResolver.LookupIP(ctx, "ip4", name)
	if err != nil {
		return "", err
	}
	return addresses[0].String(), nil
}

func askNeighbours(ctx context.Context, name string) (string, error) {
	// Go shares a multicast port, so Avahi can run beside us.
	socket, err := net.ListenPacket("udp4", mdns.DefaultAddressIPv4)
	if err != nil {
		return "", err
	}
	defer socket.Close()
	silent := &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}
	// It has no names of its own, so it answers nobody.
	asker, err := mdns.NewServer(ipv4.NewPacketConn(socket), nil, mdns.WithIncludeLoopback(true), mdns.WithLoggerFactory(silent))
	if err != nil {
		return "", err
	}
	defer asker.Close()
	_, address, err := asker.QueryAddr(ctx, name)
	if err != nil {
		return "", err
	}
	return address.String(), nil
}
