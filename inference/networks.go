package inference

import (
	"fmt"
	"image"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"edged/inference/face"
	"edged/inference/nn"
	"edged/inference/pack"
	"edged/internal/picture"
)

// Each worker holds about 10 MB of scratch memory, and a Pi has four cores.
const mostWorkers = 8

// Networks runs the detector, the mesh and the embedder. It is safe for concurrent use.
type Networks struct {
	faces     *face.Networks
	embedder  *nn.Network
	flattener *face.Flattener

	// One worker for each core at most, up to mostWorkers, made when first needed; the last one used is used next, as its memory is warm.
	slots chan struct{}
	mutex sync.Mutex
	idle  []*worker
}

// worker is the scratch memory of one goroutine.
type worker struct {
	finder   *face.Finder
	embedder *nn.Runner
	sampler  picture.Sampler
	aligned  picture.Floats
}

// LoadNetworks prepares the three networks, with the refiner and the mean shape that align faces for the embedder.
func LoadNetworks(sources pack.Networks, refiner *face.Refiner, mean face.Shape) (*Networks, error) {
	faces, err := face.Load(sources.Detector, sources.Mesh, refiner)
	if err != nil {
		return nil, err
	}
	embedder, err := nn.Load(sources.Embedder, "Logits/SpatialSqueeze", "Conv2d_6_InvResBlock_1/Add")
	if err != nil {
		return nil, fmt.Errorf("the embedder: %w", err)
	}
	return &Networks{
		faces: faces, embedder: embedder, flattener: face.NewFlattener(mean, FlatSide),
		slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), mostWorkers)),
	}, nil
}

func (n *Networks) acquire() *worker {
	n.slots <- struct{}{}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if len(n.idle) == 0 {
		return &worker{finder: n.faces.NewFinder(), embedder: n.embedder.NewRunner()}
	}
	w := n.idle[len(n.idle)-1]
	n.idle = n.idle[:len(n.idle)-1]
	return w
}

func (n *Networks) release(w *worker) {
	n.mutex.Lock()
	n.idle = append(n.idle, w)
	n.mutex.Unlock()
	<-n.slots
}

// Find returns the faces in a still, the surest first.
func (n *Networks) Find(p *picture.Picture) []face.Face {
	proposals := n.Search(nil, p, p.Bounds(), 1)
	w := n.acquire()
	defer n.release(w)
	return w.finder.ConfirmAll(p, proposals)
}

// Search is face.Finder.Search, on all cores if the region is large.
func (n *Networks) Search(dst []face.Detection, p *picture.Picture, region image.Rectangle, shrink float32) []face.Detection {
	if !face.FitsOneTile(region, shrink) {
		return face.Merge(dst, n.scan(p, slices.Collect(face.Tiles(region, shrink))))
	}
	w := n.acquire()
	defer n.release(w)
	return w.finder.Search(dst, p, region, shrink)
}

func (n *Networks) scan(p *picture.Picture, tiles []face.Tile) []face.Detection {
	cells := make([][]face.Detection, len(tiles))
	var next atomic.Int32
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(tiles); i = int(next.Add(1)) - 1 {
			w := n.acquire()
			cells[i] = w.finder.Scan(nil, p, tiles[i])
			n.release(w)
		}
	}
	var group sync.WaitGroup
	for range min(cap(n.slots), len(tiles)) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	return slices.Concat(cells...)
}

// Focus is face.Finder.Focus.
func (n *Networks) Focus(p *picture.Picture, guess face.Detection) (face.Detection, bool) {
	w := n.acquire()
	defer n.release(w)
	return w.finder.Focus(p, guess)
}

// Inspect is face.Finder.Inspect.
func (n *Networks) Inspect(found *face.Face, p *picture.Picture, d face.Detection) {
	w := n.acquire()
	defer n.release(w)
	w.finder.Inspect(found, p, d)
}
