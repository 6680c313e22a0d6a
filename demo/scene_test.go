package demo

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"edged/capture"
	"edged/configs"
	"edged/internal/people"
	"edged/internal/picture"
)

func TestAVisitorWalksThroughAnEmptyStreet(t *testing.T) {
	scene, empty := NewScene(people.Dan, people.Esha), street()
	for i := range 2 * FramesPerVisit {
		frame, err := scene.Read()
		if err != nil || frame.Index != i {
			t.Fatalf("frame %d came as %d: %v", i, frame.Index, err)
		}
		step, inView := i%FramesPerVisit, !bytes.Equal(frame.Picture.Planes[0].Pix, empty.Planes[0].Pix)
		if inView && step >= walkFrames || !inView && step < walkFrames-3 {
			t.Errorf("frame %d: somebody in view is %v", i, inView)
		}
	}
	if _, err := scene.Read(); !errors.Is(err, io.EOF) {
		t.Errorf("the scene ended with %v", err)
	}
}

func TestTheVideoShowsTheScene(t *testing.T) {
	const first = walkFrames - 15
	scene, again := NewScene(people.Ada), NewScene(people.Ada)
	scene.next, again.next = first, first
	var video bytes.Buffer
	path := filepath.Join(t.TempDir(), "scene.y4m")
	if err := errors.Join(scene.WriteY4M(&video), os.WriteFile(path, video.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	replay, err := capture.Open(t.Context(), configs.Camera{Source: configs.URL(path)})
	if err != nil {
		t.Fatal(err)
	}
	defer replay.Close()
	for want, end := again.Read(); end == nil; want, end = again.Read() {
		got, err := replay.Read()
		if err != nil {
			t.Fatal(err)
		}
		a, b := got.Picture.Fit(80).RGBA().Pix, want.Picture.Fit(80).RGBA().Pix
		if miss := picture.Difference(a, a, b); miss > 60 {
			t.Fatalf("frame %d is off by %d", want.Index, miss)
		}
	}
}

func TestLiveGoesRoundUntilItIsStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	scene := NewScene(people.Ada)
	scene.next = FramesPerVisit
	camera := scene.Live(ctx)
	defer camera.Close()
	if frame, err := camera.Read(); err != nil || frame.Index != FramesPerVisit {
		t.Fatalf("frame %d: %v", frame.Index, err)
	}
	stop()
	var err error
	for err == nil {
		_, err = camera.Read()
	}
	if !errors.Is(err, io.EOF) {
		t.Errorf("it ended with %v", err)
	}
}
