package access_test

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"edged/console/access"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTokensLastUntilTheCardMovesOrTheyAreRenewed(t *testing.T) {
	keys := access.Keys{DataDir: t.TempDir(), Board: "first"}
	first := must(keys.Tokens())
	if first.Console == first.Metrics || len(first.Console) < 26 {
		t.Fatalf("weak tokens: %+v", first)
	}
	if again := must(keys.Tokens()); again != first {
		t.Errorf("the tokens changed by themselves")
	}
	keys.Board = "second"
	moved := must(keys.Tokens())
	if moved.Console == first.Console || moved.Metrics == first.Metrics {
		t.Errorf("a token survived the move to another board")
	}
	if running := (access.Keys{DataDir: keys.DataDir, Board: "first"}); must(running.Latest()) != moved {
		t.Errorf("a running daemon does not take the token that was just printed")
	}
	renewed := must(keys.RenewTokens())
	if renewed.Console == moved.Console || renewed.Metrics == moved.Metrics || must(keys.Tokens()) != renewed {
		t.Errorf("renewal did not take")
	}
}

func TestFirstUsersAgreeOnOneToken(t *testing.T) {
	keys := access.Keys{DataDir: t.TempDir()}
	got := make([]access.Tokens, 8)
	var users sync.WaitGroup
	for i := range got {
		users.Go(func() { got[i] = must(keys.Tokens()) })
	}
	users.Wait()
	for _, tokens := range got {
		if tokens != must(keys.Tokens()) {
			t.Fatal("two first users were given different tokens")
		}
	}
}

func FuzzNoTokenFileGivesAWeakToken(f *testing.F) {
	keys := access.Keys{DataDir: f.TempDir()}
	good := must(keys.Tokens())
	path := filepath.Join(keys.DataDir, "console", "tokens.json")
	stored := string(must(os.ReadFile(path)))
	for _, seed := range []string{"", "{}", "null", stored[:40], strings.Replace(stored, good.Console, "", 1)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if tokens := must(keys.Tokens()); len(tokens.Console) < 26 || len(tokens.Metrics) < 26 {
			t.Errorf("got %+v", tokens)
		}
	})
}

func TestEverythingIsPrivate(t *testing.T) {
	keys := access.Keys{DataDir: t.TempDir()}
	folder := filepath.Join(keys.DataDir, "console")
	if err := os.Mkdir(folder, 0o755); err != nil { // As a careless copy leaves it.
		t.Fatal(err)
	}
	must(keys.Tokens())
	must(keys.Certificate(time.Now()))
	socket := must(access.ListenSocket(keys.DataDir))
	defer socket.Close()
	paths := append(must(filepath.Glob(folder+"/*")), folder)
	if len(paths) != 5 {
		t.Fatalf("unexpected files: %v", paths)
	}
	for _, path := range paths {
		if mode := must(os.Stat(path)).Mode(); mode.Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestCertificateIsKeptUntilItExpiresOrTheCardMoves(t *testing.T) {
	keys := access.Keys{DataDir: t.TempDir(), Board: "first"}
	now := time.Now()
	at := func(when time.Time) string { return access.Fingerprint(must(keys.Certificate(when))) }
	first := at(now)
	if at(now.AddDate(1, 0, 0)) != first || at(time.Unix(0, 0)) != first {
		t.Error("a certificate was replaced before it expired")
	}
	later := now.AddDate(3, 0, 0)
	renewed := at(later)
	if renewed == first {
		t.Error("an expired certificate was kept")
	}
	keys.Board = "second"
	if at(later) == renewed {
		t.Error("two boards share a key")
	}
}

func TestOwnCertificateIsReloadedAndSurvivesAHalfDoneRenewal(t *testing.T) {
	keys := access.Keys{DataDir: t.TempDir()}
	first := must(keys.Certificate(time.Now()))
	file := filepath.Join(keys.DataDir, "console", "identity.pem")
	config := must(access.OwnTLS(file, file))
	served := func() string { return access.Fingerprint(must(config.GetCertificate(&tls.ClientHelloInfo{}))) }
	if err := os.Truncate(file, 10); err != nil {
		t.Fatal(err)
	}
	if served() != access.Fingerprint(first) {
		t.Error("the last good certificate was dropped")
	}
	if _, err := access.OwnTLS(file, file); err == nil || !strings.Contains(err.Error(), "console.cert_file") {
		t.Errorf("a broken file at start gave %v", err)
	}
	if renewed := must(keys.Certificate(time.Now())); served() != access.Fingerprint(renewed) {
		t.Error("the renewed certificate is not served")
	}
}

func TestSocketWorksInADeepFolderAndAfterACrash(t *testing.T) {
	for _, data := range []string{t.TempDir(), filepath.Join(t.TempDir(), strings.Repeat("deep/", 40))} {
		abandoned := must(access.ListenSocket(data))
		socket := must(access.ListenSocket(data))
		if err := must(access.DialSocket(t.Context(), data)).Close(); err != nil {
			t.Error(err)
		}
		if err := socket.Close(); err != nil {
			t.Error(err)
		}
		if _, err := access.DialSocket(t.Context(), data); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("after Close, dialling gives %v", err)
		}
		_ = abandoned.Close()
	}
}

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:1": "http://127.0.0.1:1/", "[::1]:1": "http://[::1]:1/",
		"192.0.2.7:1": "https://192.0.2.7:1/", ":1": "https://", "0.0.0.0:1": "https://", "[::]:1": "https://",
	} {
		got := access.URL(must(net.ResolveTCPAddr("tcp", address)), false)
		if !strings.HasPrefix(got, want) || strings.Contains(got, "0.0.0.0") || strings.Contains(got, "[::]") {
			t.Errorf("%s is served at %s, want %s", address, got, want)
		}
	}
}
