package console

import (
	"net/http"
	"sync"
)

// side is where a request came in.
type side int

const (
	onSocket side = iota
	onWeb
)

// routing hands each request to the handlers of the moment, or holds it until there are new ones.
type routing struct {
	mu      sync.Mutex
	current *routed
	held    bool
}

type routed struct {
	ready    chan struct{}
	handlers [2]http.Handler // by side
}

func (r *routing) hold() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.held {
		r.current, r.held = &routed{ready: make(chan struct{})}, true
	}
}

func (r *routing) use(socket, web http.Handler) {
	r.hold()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current.handlers, r.held = [2]http.Handler{onSocket: socket, onWeb: web}, false
	close(r.current.ready)
}

func (r *routing) handler(from side) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		current := r.current
		r.mu.Unlock()
		select {
		case <-current.ready:
			current.handlers[from].ServeHTTP(w, request)
		case <-request.Context().Done():
			refuse(w, refusalOf(request.Context().Err()))
		}
	})
}
