package broker

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"edged/configs"
	"edged/internal/testkit/mosquitto"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type identity struct {
	cert              *x509.Certificate
	key               *ecdsa.PrivateKey
	certFile, keyFile string
}

// issue makes a certificate for 127.0.0.1 and hall.local that lasts two days, or an authority if signer is nil.
func issue(t *testing.T, signer *identity, from time.Time) *identity {
	id := &identity{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	id.cert = &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, NotBefore: from, NotAfter: from.AddDate(0, 0, 2),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"hall.local"}, IsCA: signer == nil, BasicConstraintsValid: true,
	}
	if signer == nil {
		signer = id
	}
	der := must(x509.CreateCertificate(rand.Reader, id.cert, signer.cert, &id.key.PublicKey, signer.key))
	id.certFile = writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	id.keyFile = writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(id.key))}))
	return id
}

// roundTrip connects and hears its own message.
func roundTrip(ctx context.Context, settings configs.MQTT) error {
	heard := make(chan Message, 1)
	c, err := Dial(ctx, settings, Client{ID: NewClientID("test"), Receive: func(m Message) { heard <- m }})
	if err != nil {
		return err
	}
	defer c.Abort()
	if err := c.Subscribe(ctx, "a"); err != nil {
		return err
	}
	if _, err := c.Send(ctx, Message{Topic: "a", Payload: "b"}); err != nil {
		return err
	}
	if m := <-heard; m.Payload != "b" {
		return fmt.Errorf("heard %+v", m)
	}
	return nil
}

func TestEachWayInAndEachCauseOfFailure(t *testing.T) {
	t.Parallel()
	yesterday := time.Now().AddDate(0, 0, -1)
	ca, otherCA := issue(t, nil, yesterday), issue(t, nil, yesterday)
	device, impostor := issue(t, ca, yesterday), issue(t, otherCA, yesterday)

	passwords := writeFile(t, nil)
	if out, err := exec.Command("mosquitto_passwd", "-b", passwords, "porch", "s3cret word").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	conf := []string{"password_file " + passwords}
	listen := func(server *identity, lines ...string) string {
		port := mosquitto.FreePort(t)
		conf = append(conf, fmt.Sprintf("listener %d 127.0.0.1", port), "socket_domain ipv4")
		if server != nil {
			conf = append(conf, "cafile "+ca.certFile, "certfile "+server.certFile, "keyfile "+server.keyFile)
		}
		conf = append(conf, lines...)
		return fmt.Sprint("127.0.0.1:", port)
	}
	secure := listen(issue(t, ca, yesterday))
	mutual := listen(issue(t, ca, yesterday), "require_certificate true")
	future := listen(issue(t, ca, yesterday.AddDate(1, 0, 0)))
	expired := listen(issue(t, ca, yesterday.AddDate(-1, 0, 0)))
	ws := listen(nil, "protocol websockets")
	wss := listen(issue(t, ca, yesterday), "protocol websockets")
	plain := mosquitto.Start(t, conf...).Addr
	closed := mosquitto.Start(t, "allow_anonymous false").Addr
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()

	type settings = configs.MQTT
	trusting := settings{CAFile: ca.certFile}
	for _, c := range []struct {
		name, url string
		settings  settings
		want      string // in the error; empty for none
	}{
		{"plain", "mqtt://" + plain, settings{}, ""},
		{"password in a Windows file", "tcp://" + plain, settings{Username: "porch", PasswordFile: writeFile(t, []byte("\ufeffs3cret word\r\n"))}, ""},
		{"password in the address", "mqtt://porch:s3cret%20word@" + plain, settings{}, ""},
		{"private authority", "mqtts://" + secure, trusting, ""},
		{"client certificate", "ssl://" + mutual, settings{CAFile: ca.certFile, CertFile: device.certFile, KeyFile: device.keyFile}, ""},
		{"WebSocket", "ws://porch:s3cret%20word@" + ws + "/mqtt", settings{}, ""},
		{"secure WebSocket", "wss://" + wss, trusting, ""},

		{"wrong password", "mqtt://porch:s3cret@" + plain, settings{}, `refused the user name "porch" or its password`},
		{"no password", "mqtt://" + closed, settings{}, "wants a user name and password"},
		{"missing password file", "mqtt://" + plain, settings{PasswordFile: passwords + "x"}, "cannot read the password_file"},
		{"unknown authority", "mqtts://" + secure, settings{CAFile: otherCA.certFile}, "unknown authority"},
		{"unknown authority behind a WebSocket", "wss://" + wss, settings{}, "unknown authority"},
		{"a key as the authority", "mqtts://" + secure, settings{CAFile: ca.keyFile}, "holds no PEM certificate"},
		{"another host's certificate", "mqtts://" + strings.Replace(secure, "127.0.0.1", "localhost", 1), trusting, "not for this host"},
		{"clock behind", "mqtts://" + future, trusting, "once the clock is set"},
		{"expired", "mqtts://" + expired, trusting, "expired on"},
		{"no client certificate", "mqtts://" + mutual, trusting, "client certificate"},
		{"wrong client certificate", "mqtts://" + mutual, settings{CAFile: ca.certFile, CertFile: impostor.certFile, KeyFile: impostor.keyFile}, "client certificate"},
		{"another certificate's key", "mqtts://" + mutual, settings{CertFile: device.certFile, KeyFile: impostor.keyFile}, "does not match"},
		{"plain to TLS", "mqtt://" + secure, settings{}, "wants TLS"},
		{"TLS to plain", "mqtts://" + plain, settings{}, "TLS port"},
		{"TLS to a web server", "mqtts://" + web.Listener.Addr().String(), settings{}, "does not speak TLS"},
		{"WebSocket to a web server", "ws://" + web.Listener.Addr().String(), settings{}, "no MQTT WebSocket"},
		{"nobody there", fmt.Sprint("mqtt://127.0.0.1:", mosquitto.FreePort(t)), settings{}, "connection refused"},
	} {
		c.settings.URL = configs.URL(c.url)
		err := roundTrip(t.Context(), c.settings)
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret")) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestOnlyAbortLeavesTheWill(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	wills := b.Subscribe("will")
	dial := func(will string) *Conn {
		return must(Dial(t.Context(), configs.MQTT{URL: configs.URL(b.URL)}, Client{ID: will, Will: Message{Topic: "will", Payload: will}}))
	}
	dial("closed").Close()
	dial("aborted").Abort()
	if got := wills.Next().Payload; got != "aborted" {
		t.Fatalf("the first will is %q", got)
	}
}

// mute accepts one connection, says greeting, and never speaks again.
func mute(t *testing.T, greeting []byte) configs.MQTT {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		defer listener.Close()
		conn := must(listener.Accept())
		defer conn.Close()
		_, _ = conn.Write(greeting)
		<-t.Context().Done()
	}()
	return configs.MQTT{URL: configs.URL("mqtt://" + listener.Addr().String())}
}

func TestNothingCountsAsSentWithoutAnAcknowledgement(t *testing.T) {
	t.Parallel()
	accepted := []byte{0x20, 2, 0, 0}
	c := must(Dial(t.Context(), mute(t, accepted), Client{ID: "test"}))
	defer c.Abort()
	if sent, err := c.Send(t.Context(), Message{Topic: "a"}, Message{Topic: "b"}); sent != 0 || !errors.Is(err, errNoAck) {
		t.Fatalf("sent %d, %v", sent, err)
	}
}

func TestASilentPortIsNamed(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := Dial(ctx, mute(t, nil), Client{ID: "test"}); err == nil || !strings.Contains(err.Error(), "no answer") {
		t.Fatalf("got %v", err)
	}
}
