// Package onvif finds network cameras, and asks one for the addresses of its streams.
//
// A camera's answers never lead to another host: each address in them is taken to be the camera's own.
package onvif

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/ipv4"

	"edged/capture"
)

const (
	// maxFound bounds the cameras of a search, and the streams of a camera.
	maxFound   = 64
	searchTime = 2 * time.Second
)

// probe is WS-Discovery's question, in the version of 2005 that ONVIF prescribes.
const probe = `<?xml version="1.0" encoding="UTF-8"?>
<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing"
 xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery" xmlns:dn="http://www.onvif.org/ver10/network/wsdl">
<s:Header><a:MessageID>%s</a:MessageID><a:To>urn:schemas-xmlsoap-org:ws:2005:04:discovery</a:To>
<a:Action>http://schemas.xmlsoap.org/ws/2005/04/discovery/Probe</a:Action></s:Header>
<s:Body><d:Probe><d:Types>dn:NetworkVideoTransmitter</d:Types></d:Probe></s:Body></s:Envelope>`

// Search asks each IPv4 network for its cameras. Their sources are the addresses to give to [Streams].
func Search(ctx context.Context) (found []capture.Found, err error) {
	conn, err := net.ListenUDP("udp4", nil)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	id := make([]byte, 16)
	_, _ = rand.Read(id) // never fails
	if err := multicast(conn, fmt.Appendf(nil, probe, fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))); err != nil {
		return nil, err
	}
	for packet := make([]byte, 64<<10); len(found) < maxFound; {
		n, from, err := conn.ReadFromUDP(packet)
		if err != nil {
			break // The time is up.
		}
		if camera, ok := readMatch(packet[:n], from.IP); ok && !slices.Contains(found, camera) {
			found = append(found, camera)
		}
	}
	return found, nil
}

func multicast(conn *net.UDPConn, question []byte) error {
	networks, err := net.Interfaces()
	if err != nil {
		return err
	}
	sender, group, sent := ipv4.NewPacketConn(conn), &net.UDPAddr{IP: net.IPv4(239, 255, 255, 250), Port: 3702}, false
	// Twice, since Wi-Fi loses multicast.
	for _, network := range slices.Concat(networks, networks) {
		if usable := net.FlagUp | net.FlagMulticast; network.Flags&usable == usable && sender.SetMulticastInterface(&network) == nil {
			_, err := sender.WriteTo(question, nil, group)
			sent = sent || err == nil
		}
	}
	if !sent {
		return errors.New("this device is on no network that can be searched; type the camera's address")
	}
	return nil
}

func readMatch(packet []byte, from net.IP) (capture.Found, bool) {
	var match struct {
		Scopes    string `xml:"Body>ProbeMatches>ProbeMatch>Scopes"`
		Addresses string `xml:"Body>ProbeMatches>ProbeMatch>XAddrs"`
	}
	if xml.Unmarshal(packet, &match) != nil {
		return capture.Found{}, false
	}
	scope := func(kind string) string {
		_, rest, _ := strings.Cut(match.Scopes, "onvif://www.onvif.org/"+kind+"/")
		name, _ := url.PathUnescape(rest[:strings.IndexAny(rest+" ", " \t\r\n")])
		return name
	}
	for address := range strings.FieldsSeq(match.Addresses) {
		if service, ok := onHost(address, from.String(), "http", "https"); ok {
			return capture.Found{Name: cmp.Or(scope("name"), scope("hardware"), "Network camera"), Source: service}, true
		}
	}
	return capture.Found{}, false
}

// onHost moves an address of one of the schemes to host, without its login. Cameras often give one that they no longer have.
func onHost(address, host string, schemes ...string) (string, bool) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !slices.Contains(schemes, u.Scheme) {
		return "", false
	}
	u.User, u.Host = nil, strings.TrimSuffix(net.JoinHostPort(host, u.Port()), ":")
	return u.String(), true
}
