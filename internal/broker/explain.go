package broker

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/gorilla/websocket"

	"edged/internal/event"
)

// ErrTooLarge ends a connection on which a message above MaxIncoming arrived.
var ErrTooLarge = fmt.Errorf("the broker sent a message above %d kB; clear it if it is retained", MaxIncoming>>10)

var errNoAck = errors.New("the broker stopped acknowledging messages")

// explain turns a failure to connect into its cause and the next step. One
// cause gives one text, so a caller that retries can tell news from repetition.
func (t *target) explain(err error) error {
	return fmt.Errorf("broker %s: %s", t.url.Host, t.cause(err))
}

func (t *target) cause(err error) string {
	if refusal, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificateCause(refusal.Err)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host name cannot be resolved; check mqtt.url and the network"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "this port does not speak TLS; check the port, or use mqtt:// or ws://"
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return fmt.Sprintf("it refused this device's TLS handshake (%v); check the client certificate, mqtt.cert_file and mqtt.key_file", alert.Err)
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return "no answer; check the address, the port and any firewall"
	}
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
	shutOut := errors.Is(err, packets.ErrorRefusedNotAuthorised) || errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword)
	switch {
	case shutOut && t.username == "":
		return "it wants a user name and password; set mqtt.username and mqtt.password_file"
	case shutOut:
		return fmt.Sprintf("it refused the user name %q or its password; check mqtt.username and the password", t.username)
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused; check that the broker runs and listens on this address and port"
	case errors.Is(err, websocket.ErrBadHandshake):
		return "no MQTT WebSocket is served at this path; check mqtt.url, which often ends in /mqtt"
	case hungUp && t.tls != nil:
		return "it hung up; check that this is its TLS port, and whether it wants another client certificate (mqtt.cert_file)"
	case hungUp:
		return "it hung up; check the port, and whether it wants TLS (mqtts://) or WebSockets (ws://)"
	}
	return withoutAddresses(err).Error()
}

func certificateCause(err error) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "its certificate is signed by an unknown authority; put that authority's certificate in mqtt.ca_file"
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Sprintf("its certificate is not for this host (%v); use a name that it lists in mqtt.url", err)
	}
	invalid, ok := errors.AsType[x509.CertificateInvalidError](err)
	if !ok || invalid.Reason != x509.Expired {
		return fmt.Sprintf("its certificate is refused: %v", err)
	}
	day := func(t time.Time) string { return t.UTC().Format(time.DateOnly) }
	now := time.Now()
	switch {
	case now.Before(invalid.Cert.NotBefore):
		return fmt.Sprintf("its certificate is valid from %s but this device's clock says %s; it will be accepted once the clock is set",
			day(invalid.Cert.NotBefore), day(now))
	case event.ClockSynced():
		return fmt.Sprintf("its certificate expired on %s; renew it", day(invalid.Cert.NotAfter))
	default:
		return fmt.Sprintf("its certificate expired on %s, going by this device's unsynchronised clock (%s); set the clock or renew the certificate",
			day(invalid.Cert.NotAfter), day(now))
	}
}

func explainLoss(err error) error {
	if errors.Is(err, packets.ErrPacketTooLarge) {
		return ErrTooLarge
	}
	return fmt.Errorf("the connection to the broker broke: %w", withoutAddresses(err))
}

// withoutAddresses drops the local port, which differs on every attempt.
func withoutAddresses(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err
	}
	return err
}
