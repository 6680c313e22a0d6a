// Package broker is one connection to an MQTT broker, on paho.
//
// It never reconnects and never queues: with paho's own retrying, a message can
// count as delivered that the broker never saw. What Send reports as sent, the
// broker has acknowledged. Errors name their cause in the owner's terms.
package broker

import (
	"context"
	"crypto/rand"
	"net"
	"net/url"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const (
	// MaxIncoming is the size in bytes past which a message from the broker ends the connection.
	MaxIncoming = 256 << 10

	connectTimeout = 8 * time.Second
	ackTimeout     = 5 * time.Second
	// paho also waits this long when the connection breaks under a publisher.
	writeTimeout = 2 * time.Second
	// The broker sends the will after one and a half times this much silence.
	keepAlive = 20 * time.Second

	atLeastOnce  = 1
	protocolV311 = 4
)

// Message is an MQTT message in either direction. On a received one, Retained
// means that it was stored before the subscription began and may be of any age.
type Message struct {
	Topic    string
	Payload  string
	Retained bool
}

// Client says who connects.
type Client struct {
	// ID is from NewClientID. A connection replaces an earlier one with the same ID.
	ID string
	// Will, if it has a topic, is published by the broker when the connection breaks.
	Will Message
	// Receive gets the messages of all subscriptions, in order. It must not block.
	Receive func(Message)
	// EmptyOversized passes on a message above MaxIncoming without its payload, and keeps the connection.
	EmptyOversized bool
}

// NewClientID returns an ID that begins with name and that no one else has, so
// that two devices of one name do not throw each other off the broker.
func NewClientID(name string) string { return name + "-" + rand.Text()[:10] }

// Conn is an open connection with a clean session.
type Conn struct {
	client mqtt.Client
	socket net.Conn
	broken context.Context
	breaks context.CancelCauseFunc
}

// Dial connects. It reads the password and certificate files anew each time, so
// they can be replaced without a restart.
func Dial(ctx context.Context, settings Settings, who Client) (*Conn, error) {
	to, err := newTarget(settings)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	c := &Conn{}
	if c.socket, err = to.open(ctx); err != nil {
		return nil, to.explain(err)
	}
	c.broken, c.breaks = context.WithCancelCause(context.Background())

	socket := c.socket
	if who.EmptyOversized {
		socket = trim(socket)
	}
	options := mqtt.NewClientOptions().
		AddBroker(to.url.String()).
		SetCustomOpenConnectionFn(func(*url.URL, mqtt.ClientOptions) (net.Conn, error) { return socket, nil }).
		SetProtocolVersion(protocolV311).
		SetClientID(who.ID).SetUsername(to.username).SetPassword(to.password).
		SetCleanSession(true).SetAutoReconnect(false).SetConnectRetry(false).
		SetConnectTimeout(connectTimeout).SetWriteTimeout(writeTimeout).SetKeepAlive(keepAlive).
		SetMaxIncomingPacketSize(MaxIncoming).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { c.breaks(explainLoss(err)) }).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			who.Receive(Message{m.Topic(), string(m.Payload()), m.Retained()})
		})
	if who.Will.Topic != "" {
		options.SetWill(who.Will.Topic, who.Will.Payload, atLeastOnce, who.Will.Retained)
	}
	c.client = mqtt.NewClient(options)

	// Only closing the socket ends paho's handshake early.
	keep := context.AfterFunc(ctx, func() { _ = c.socket.Close() })
	token := c.client.Connect()
	token.Wait()
	if !keep() {
		c.Abort()
		return nil, to.explain(ctx.Err())
	}
	if err := token.Error(); err != nil {
		c.Abort()
		return nil, to.explain(err)
	}
	return c, nil
}

// Send publishes at QoS 1 without pausing between messages, and returns how
// many of the first ones the broker has acknowledged. After an error the
// connection is of no further use.
func (c *Conn) Send(ctx context.Context, messages ...Message) (int, error) {
	tokens := make([]mqtt.Token, len(messages))
	for i, m := range messages {
		tokens[i] = c.client.Publish(m.Topic, atLeastOnce, m.Retained, m.Payload)
		if tokens[i].Error() != nil {
			break // await stops here at the latest
		}
	}
	for i, token := range tokens {
		if err := c.await(ctx, token); err != nil {
			return i, err
		}
	}
	return len(messages), nil
}

// Subscribe asks for topics. A broker may refuse some, with or without saying
// so; the only proof of a subscription is a message.
func (c *Conn) Subscribe(ctx context.Context, filters ...string) error {
	wanted := map[string]byte{}
	for _, filter := range filters {
		wanted[filter] = 0 // QoS 1 adds nothing in a clean session
	}
	return c.await(ctx, c.client.SubscribeMultiple(wanted, nil))
}

// Unsubscribe ends subscriptions.
func (c *Conn) Unsubscribe(ctx context.Context, filters ...string) error {
	return c.await(ctx, c.client.Unsubscribe(filters...))
}

func (c *Conn) await(ctx context.Context, token mqtt.Token) error {
	timeout := time.NewTimer(ackTimeout)
	defer timeout.Stop()
	select {
	case <-token.Done():
		if token.Error() == nil {
			return nil
		}
	case <-ctx.Done():
		return ctx.Err()
	case <-timeout.C:
		return errNoAck
	case <-c.Broken():
		return c.Err()
	}
	// paho fails the token first and tells the reason a moment later.
	select {
	case <-c.Broken():
		return c.Err()
	case <-time.After(time.Second):
		return explainLoss(token.Error())
	}
}

// Broken is closed when the connection has been lost.
func (c *Conn) Broken() <-chan struct{} { return c.broken.Done() }

// Err says why Broken was closed.
func (c *Conn) Err() error { return context.Cause(c.broken) }

// Close says goodbye, so the broker drops the will.
func (c *Conn) Close() {
	c.client.Disconnect(uint(writeTimeout.Milliseconds()))
	_ = c.socket.Close()
	c.breaks(net.ErrClosed)
}

// Abort hangs up, so the broker publishes the will. What has not left the
// device yet is discarded: the kernel would otherwise deliver it when the
// network returns, and an old event would arrive as a live one.
func (c *Conn) Abort() {
	socket := c.socket
	for {
		wrapper, ok := socket.(interface{ NetConn() net.Conn }) // TLS and WebSocket
		if !ok {
			break
		}
		socket = wrapper.NetConn()
	}
	if tcp, ok := socket.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = socket.Close()
	c.Close()
}
