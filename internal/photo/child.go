package photo

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gen2brain/heic"
	"golang.org/x/sync/semaphore"

	"edged/internal/picture"
	"edged/internal/refusal"
)

// Go cannot recover from running out of memory, nor stop a decoder that will not end, and the
// HEIC decoder's needs cannot be read off the file. So costly photos go to a copy of this
// program, which watches its own memory and time.
const (
	childName      = "edged-photo-decoder"
	childFlag      = "--decode-photo" // a program that does not serve refuses it, and so does not run twice
	childTime      = 3 * time.Minute
	maxChildMemory = 1 << 30
)

// ServeAsChild decodes one photo and exits, if [Decode] started this process. A program that decodes costly photos
// calls it first in main.
func ServeAsChild() {
	if len(os.Args) == 3 && os.Args[0] == childName && os.Args[1] == childFlag {
		memory, _ := strconv.ParseInt(os.Args[2], 10, 64)
		runChild(memory)
		os.Exit(0)
	}
}

// decodingMemory shares out half of the machine's memory. There is one for the whole process,
// as there is one machine.
var decodingMemory = sync.OnceValue(func() *semaphore.Weighted { return semaphore.NewWeighted(spareMemory()) })

func spareMemory() int64 { return max(machineMemory()/2, lightMemory) }
func childMemory() int64 { return min(spareMemory(), maxChildMemory) }

// childReply is the child's answer. Unless it is a refusal, the planes' rows follow it.
type childReply struct {
	Refusal string
	Reason  int // in refusalReasons

	W, H, Reduction int
	Encoding        picture.Encoding
	ShiftX, ShiftY  uint8
}

func refusalReasons() []error { return []error{ErrNotPhoto, ErrDamaged, ErrTooLarge} }

func decodeInChild(ctx context.Context, file io.Reader, memory int64) (*picture.Picture, error) {
	child := exec.CommandContext(ctx, ownExecutable())
	child.Args, child.Stdin = []string{childName, childFlag, strconv.FormatInt(memory, 10)}, file
	out, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the photo decoder: %s", err.Error())
	}
	p, err := readReply(bufio.NewReader(out))
	_ = out.Close() // a child that is still writing ends too
	waitErr := child.Wait()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if _, died := errors.AsType[*exec.ExitError](waitErr); died && p == nil {
		return nil, fmt.Errorf("%w for the memory that is free, or its decoder was stopped (%w); save a smaller JPEG",
			ErrTooLarge, waitErr)
	} else if !died && waitErr != nil {
		return nil, waitErr // from reading the file
	}
	return p, err
}

func readReply(r *bufio.Reader) (*picture.Picture, error) {
	var reply childReply
	if err := gob.NewDecoder(r).Decode(&reply); err != nil {
		return nil, errDamaged(err)
	}
	if reply.Refusal != "" {
		return nil, refusal.New(refusalReasons()[reply.Reason], "%s", reply.Refusal)
	}
	p := picture.New(reply.W, reply.H, reply.Encoding, reply.ShiftX, reply.ShiftY)
	p.Reduction = reply.Reduction
	for _, plane := range p.Planes {
		if _, err := io.ReadFull(r, plane.Pix); err != nil {
			return nil, errDamaged(err)
		}
	}
	return p, nil
}

// writeReply reports no error: its reader notices a reply that is incomplete.
func writeReply(to io.Writer, p *picture.Picture, err error) {
	w := bufio.NewWriterSize(to, 64<<10)
	defer func() { _ = w.Flush() }()
	if err != nil {
		reason := slices.IndexFunc(refusalReasons(), func(reason error) bool { return errors.Is(err, reason) })
		_ = gob.NewEncoder(w).Encode(childReply{Refusal: err.Error(), Reason: max(reason, 0)})
		return
	}
	_ = gob.NewEncoder(w).Encode(childReply{
		W: p.W, H: p.H, Reduction: p.Reduction, Encoding: p.Encoding, ShiftX: p.Planes[1].ShiftX, ShiftY: p.Planes[1].ShiftY,
	})
	for _, plane := range p.Planes {
		columns, rows := plane.Size(p.W, p.H)
		for y := range rows {
			_, _ = w.Write(plane.Pix[y*plane.Stride:][:columns])
		}
	}
}

// runChild answers with the photo on standard input, or with a refusal as soon as a limit is
// passed. The exit of the process ends the decoder.
func runChild(memory int64) {
	replies := os.Stdout
	os.Stdout = os.Stderr // the HEIC decoder prints
	volunteerForOOMKiller()
	debug.SetMemoryLimit(min(memory*2/3, 128<<20))   // beyond this, garbage is returned at once
	for _, brand := range []string{"heix", "mif1"} { // the library claims only "heic"
		image.RegisterFormat("heic", "????ftyp"+brand, heic.Decode, heic.DecodeConfig)
	}
	var (
		p    *picture.Picture
		done = make(chan error, 1)
	)
	go func() {
		file, err := io.ReadAll(io.LimitReader(os.Stdin, MaxBytes+1))
		if len(file) > MaxBytes {
			err = errTooManyBytes()
		}
		if err == nil {
			p, err = decodePhoto(file)
		}
		done <- err
	}()
	if err := awaitWithin(memory, done); err != nil {
		writeReply(replies, nil, err)
		return
	}
	writeReply(replies, p, nil)
}

// awaitWithin counts memory that is allocated but not yet touched, so a refusal comes early.
func awaitWithin(memory int64, done <-chan error) error {
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	check, deadline := time.Tick(2*time.Millisecond), time.After(childTime)
	for {
		select {
		case err := <-done:
			return err
		case <-deadline:
			return fmt.Errorf("%w to decode within %v; save a smaller JPEG", ErrTooLarge, childTime)
		case <-check:
			metrics.Read(held)
			if held[0].Value.Uint64()-held[1].Value.Uint64() > uint64(memory) {
				return fmt.Errorf("%w for this machine: decoding it takes over %d MB; save a smaller JPEG",
					ErrTooLarge, memory>>20)
			}
		}
	}
}
