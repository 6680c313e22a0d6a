package console

import (
	"crypto/sha256"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A caller may try freeGuesses wrong tokens at once, and then one every guessInterval.
	freeGuesses   = 10
	guessInterval = 6 * time.Second
	maxGuessers   = 1024
)

// caller is whose guesses count together. Browsers that have signed in count apart from the rest
// of their address, so that a script behind the same proxy cannot lock the owner out.
type caller struct {
	address  netip.Addr
	signedIn bool
}

func callerOf(remote string, signedIn bool) caller {
	peer, _ := netip.ParseAddrPort(remote) // net/http made it; at worst, callers share a count.
	return caller{peer.Addr().Unmap(), signedIn}
}

// attempts limits the guessing of tokens.
type attempts struct {
	mu       sync.Mutex
	guessers map[caller]*guesser
}

type guesser struct {
	allowance *rate.Limiter
	lastGuess [sha256.Size]byte
}

func newAttempts() *attempts { return &attempts{guessers: map[caller]*guesser{}} }

func (a *attempts) exhausted(who caller, now time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	known := a.guessers[who]
	return known != nil && known.allowance.TokensAt(now) < 1
}

// failed counts a wrong token. The same one again is no new guess but a script with an old token.
func (a *attempts) failed(who caller, token string, now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	known := a.guessers[who]
	if known == nil {
		if len(a.guessers) >= maxGuessers {
			a.forgetMildest(now)
		}
		known = &guesser{allowance: rate.NewLimiter(rate.Every(guessInterval), freeGuesses)}
		a.guessers[who] = known
	}
	if guess := sha256.Sum256([]byte(token)); guess != known.lastGuess {
		known.lastGuess = guess
		known.allowance.AllowN(now, 1)
	}
}

func (a *attempts) forgetMildest(now time.Time) {
	var mildest caller
	most := -1.0
	for who, known := range a.guessers {
		if left := known.allowance.TokensAt(now); left > most {
			mildest, most = who, left
		}
	}
	delete(a.guessers, mildest)
}
