package access

import (
	"net"
	"net/url"
	"slices"
)

// NeedsTLS reports whether an address can be reached from beyond this machine.
func NeedsTLS(address *net.TCPAddr) bool { return !address.IP.IsLoopback() }

// URL is where a browser finds a console that listens on address. For "every interface" it names
// the one that a phone is most likely to reach.
func URL(address *net.TCPAddr, ownCertificate bool) string {
	shown := *address
	if shown.IP == nil || shown.IP.IsUnspecified() {
		shown.IP = append(networkAddresses(), net.IPv4(127, 0, 0, 1))[0]
	}
	link := url.URL{Scheme: "http", Host: shown.String(), Path: "/"}
	if ownCertificate || NeedsTLS(address) {
		link.Scheme = "https"
	}
	return link.String()
}

// SignInLink puts the token in the fragment, which browsers send to no server and no proxy.
func SignInLink(consoleURL, token string) string { return consoleURL + "#token=" + token }

// networkAddresses lists this machine's addresses beyond loopback, IPv4 first.
func networkAddresses() []net.IP {
	all, _ := net.InterfaceAddrs() // Without them, loopback still works.
	var v4, v6 []net.IP
	for _, address := range all {
		network, ok := address.(*net.IPNet)
		switch {
		case !ok || !network.IP.IsGlobalUnicast():
		case network.IP.To4() != nil:
			v4 = append(v4, network.IP)
		default:
			v6 = append(v6, network.IP)
		}
	}
	return slices.Concat(v4, v6)
}
