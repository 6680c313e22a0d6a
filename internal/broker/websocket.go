package broker

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"edged/internal/dial"
)

// openWebSocket stands in for paho's, which takes neither a dialer nor a context.
func (t *target) openWebSocket(ctx context.Context) (net.Conn, error) {
	dialer := websocket.Dialer{
		NetDialContext: dial.Context, Proxy: http.ProxyFromEnvironment, TLSClientConfig: t.tls, Subprotocols: []string{"mqtt"},
	}
	conn, _, err := dialer.DialContext(ctx, t.url.String(), nil) //nolint:bodyclose // gorilla documents that it need not be closed
	if err != nil {
		return nil, err
	}
	return &webSocket{Conn: conn, messages: websocket.JoinMessages(conn, "")}, nil
}

// webSocket is the stream of bytes that a WebSocket's messages carry.
type webSocket struct {
	*websocket.Conn
	messages io.Reader
	writing  sync.Mutex
}

func (w *webSocket) Read(p []byte) (int, error) { return w.messages.Read(p) }

func (w *webSocket) Write(p []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	if err := w.WriteMessage(websocket.BinaryMessage, p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// SetWriteDeadline counts as writing, for gorilla.
func (w *webSocket) SetWriteDeadline(t time.Time) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.Conn.SetWriteDeadline(t)
}

func (w *webSocket) SetDeadline(t time.Time) error {
	return errors.Join(w.SetReadDeadline(t), w.SetWriteDeadline(t))
}
