package outbox

import (
	"bytes"
	"flag"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"edged/internal/boltfile"
	"edged/internal/event"
)

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "outbox.db") }

func open(path string, limit int) *Outbox { return Open(path, limit, slog.New(slog.DiscardHandler)) }

func add(o *Outbox, ids ...string) {
	for _, id := range ids {
		o.Add(event.Event{ID: id})
		o.Save()
	}
}

func waiting(o *Outbox) (ids []string) {
	for _, e := range o.Oldest(1 << 20) {
		ids = append(ids, e.Event.ID)
	}
	return ids
}

// crashCopy returns what would be found if the process died now.
func crashCopy(t *testing.T, o *Outbox) (ids []string, status Status) {
	t.Helper()
	path := newPath(t)
	edit(t, o.path, path, func(file []byte) []byte { return file })
	again := open(path, o.limit)
	defer again.Close()
	return waiting(again), again.Status()
}

func edit(t *testing.T, from, to string, change func([]byte) []byte) {
	t.Helper()
	file, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, change(file), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestFileAndMemoryFollowAPlainQueue(t *testing.T) {
	const limit = 6
	random := rand.New(rand.NewPCG(1, 2))
	o := open(newPath(t), limit)
	defer o.Close()
	var want []string // an id is its person, a dash and a number
	var inFlight []*Entry
	var lost uint64
	for step := range 200 {
		person := strconv.Itoa(random.IntN(3))
		switch random.IntN(8) {
		case 0:
			inFlight = o.Oldest(random.IntN(limit))
		case 1: // perhaps they overflowed or were forgotten meanwhile
			o.Remove(inFlight)
			for _, e := range inFlight {
				want = slices.DeleteFunc(want, func(id string) bool { return id == e.Event.ID })
			}
		case 2:
			o.Forget(time.Now(), func(p string) bool { return p == person })
			want = slices.DeleteFunc(want, func(id string) bool { return strings.HasPrefix(id, person+"-") })
		default:
			id := person + "-" + strconv.Itoa(step)
			o.Add(event.Event{ID: id, Person: person})
			o.Save()
			if want = append(want, id); len(want) > limit {
				want, lost = want[1:], lost+1
			}
		}
		stored, status := crashCopy(t, o)
		if !slices.Equal(waiting(o), want) || !slices.Equal(stored, want) || status.Lost != lost {
			t.Fatalf("step %d: memory has %v and the file %v with %d lost; want %v with %d", step, waiting(o), stored, status.Lost, want, lost)
		}
	}
}

func TestDeliveryDuringAWriteLeavesNothingBehind(t *testing.T) {
	o := open(newPath(t), 1000)
	defer o.Close()
	var cameras sync.WaitGroup
	for range 4 {
		cameras.Go(func() { add(o, slices.Repeat([]string{"x"}, 50)...) })
	}
	for delivered := 0; delivered < 200; time.Sleep(time.Millisecond) {
		entries := o.Oldest(3)
		o.Remove(entries)
		delivered += len(entries)
	}
	cameras.Wait()
	if stored, _ := crashCopy(t, o); stored != nil {
		t.Fatalf("%d delivered events are still in the file", len(stored))
	}
}

func TestForgetSparesWhatCameAfterTheQuestion(t *testing.T) {
	o := open(newPath(t), 10)
	defer o.Close()
	asked := time.Now().Add(-time.Second)
	o.Add(event.Event{ID: "new", Person: "p"})
	if n := o.Forget(asked, func(string) bool { return true }); n != 0 || o.Status().Last.Person != "p" {
		t.Fatalf("forgot %d events; status %+v", n, o.Status())
	}
}

func TestLedgersSurviveARestartAndStayApart(t *testing.T) {
	path := newPath(t)
	o := open(path, 10)
	o.Enter("one", []string{"a", "b"})
	o.Enter("two", []string{"a"})
	o.StrikeAll(func(ledger, topic string) bool { return ledger == "one" && topic == "a" })
	o.Close()
	o = open(path, 10)
	defer o.Close()
	var lines []string
	for ledger, topic := range o.Lines() {
		lines = append(lines, ledger+" "+topic)
	}
	if slices.Sort(lines); !slices.Equal(lines, []string{"one b", "two a"}) {
		t.Fatalf("got %v", lines)
	}
}

func TestADamagedEventIsCountedAndTheRestKept(t *testing.T) {
	path := newPath(t)
	o := open(path, 10)
	add(o, "first", "second", "third")
	o.Close()
	edit(t, path, path, func(file []byte) []byte { return bytes.ReplaceAll(file, []byte("second"), []byte("secomd")) })
	for range 2 { // and counted only once
		o = open(path, 10)
		if got := waiting(o); !slices.Equal(got, []string{"first", "third"}) || o.Status().Lost != 1 {
			t.Errorf("got %v, %+v", got, o.Status())
		}
		o.Close()
	}
}

func TestADamagedFileIsSetAside(t *testing.T) {
	path := newPath(t)
	o := open(path, 10)
	add(o, "old")
	o.Close()
	edit(t, path, path, func(file []byte) []byte { return file[:5000] })
	o = open(path, 10)
	defer o.Close()
	add(o, "new")
	stored, _ := crashCopy(t, o)
	if _, err := os.Stat(path + ".damaged"); err != nil || !slices.Equal(stored, []string{"new"}) {
		t.Fatalf("stored %v, set aside: %v", stored, err)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	path := newPath(t)
	file, err := boltfile.Open(path, boltfile.Options{Init: func(tx *bbolt.Tx) error {
		meta, err := tx.CreateBucket([]byte(metaBucket))
		if err != nil {
			return err
		}
		return put(meta, []byte(versionKey), formatVersion+1)
	}})
	if err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	o := open(path, 10)
	defer o.Close()
	add(o, "a")
	if _, status := crashCopy(t, o); !strings.Contains(status.Problem, "newer edged") || o.Status().Waiting != 1 {
		t.Fatalf("the file gives %+v, and memory %+v", status, o.Status())
	}
}

func TestAFileThatOpensLateKeepsTheOrder(t *testing.T) {
	path := newPath(t)
	holder := open(path, 10)
	add(holder, "old")
	o := open(path, 10)
	defer o.Close()
	add(o, "new")
	if !strings.Contains(o.Status().Problem, "in use") {
		t.Errorf("status is %+v", o.Status())
	}
	holder.Close()
	o.retryAt = time.Time{}
	o.Save()
	if stored, _ := crashCopy(t, o); !slices.Equal(stored, []string{"old", "new"}) || o.Status().Problem != "" {
		t.Fatalf("stored %v, status %+v", stored, o.Status())
	}
}

// A file size limit makes the kernel refuse writes, as a full disk does, without root.
func TestAFullDiskIsNamedAndCaughtUpWith(t *testing.T) {
	// The limit would also hit the log that go test keeps for its cache, so run again without one.
	if flag.Lookup("test.testlogfile").Value.String() != "" {
		if output, err := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	o := open(newPath(t), 10)
	defer o.Close()
	add(o, "a", "b")

	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 0, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	o.Remove(o.Oldest(1))
	add(o, "c")
	o.Enter("ledger", []string{"topic"})
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if got := waiting(o); !slices.Equal(got, []string{"b", "c"}) || !strings.Contains(o.Status().Problem, "memory only") {
		t.Errorf("waiting %v, status %+v", got, o.Status())
	}

	o.retryAt = time.Time{}
	o.Save()
	if stored, _ := crashCopy(t, o); !slices.Equal(stored, []string{"b", "c"}) || o.Status().Problem != "" {
		t.Fatalf("stored %v, status %+v", stored, o.Status())
	}
}
