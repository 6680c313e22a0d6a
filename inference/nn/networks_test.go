package nn_test

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"edged/inference/nn"
	"edged/inference/pack"
	"edged/internal/kernel"
)

// published is one of the three networks, with the first values that ONNX Runtime computes from [waves].
type published struct {
	name          string
	source        nn.Source
	outputs       []string
	side          int
	scale, offset float32
	answers       [][]float32
}

func networks(t testing.TB) []published {
	t.Helper()
	n, err := pack.FindNetworks(t.Context(), pack.FetchOptions{Allow: true, Progress: os.Stderr})
	if err != nil {
		t.Fatal(err)
	}
	return []published{
		{"detector", n.Detector, []string{"d2sp_classifier_face_4", "d2sp_regressor_face_4"}, 192, 1, 0,
			[][]float32{{-7.5168, -9.6895, -9.1853, -7.4418}, {-4.4540, -0.9149, 8.2251, 8.2027}}},
		{"mesh", n.Mesh, []string{"Identity_2", "Identity_1"}, 192, 0.5, 0.5, [][]float32{{96.9531, 126.4102, -7.4010, 100.7049}}},
		{"embedder", n.Embedder, []string{"Logits/SpatialSqueeze"}, 112, 1, 0, [][]float32{{0.1154, 0.4213, 0.1789, 0.0224}}},
	}
}

func (p published) runner(t testing.TB, set kernel.Set) *nn.Runner {
	t.Helper()
	n, err := nn.LoadFor(set, p.source, p.outputs...)
	if err != nil {
		t.Fatal(err)
	}
	return n.NewRunner()
}

func (p published) waves(w, h int) []float32 {
	input := make([]float32, 3*w*h)
	for i := range input {
		x, y, c := i%w, i/w%h, i/w/h
		input[i] = p.scale*float32(math.Sin(0.1*float64(x)+0.07*float64(y)+float64(c))) + p.offset
	}
	return input
}

func TestKnownAnswers(t *testing.T) {
	for _, p := range networks(t) {
		for _, set := range kernel.Available() {
			t.Run(fmt.Sprint(set, "/", p.name), func(t *testing.T) {
				outputs := p.runner(t, set).Run(p.waves(p.side, p.side), p.side, p.side)
				for i, answers := range p.answers {
					for j, want := range answers {
						if got := outputs[i][j]; !(math.Abs(float64(got-want)) < 3e-4) {
							t.Errorf("%s[%d] is %.4f, want %.4f", p.outputs[i], j, got, want)
						}
					}
				}
			})
		}
	}
}

// A Runner that has seen other sizes, and values that are no numbers, must answer exactly as a new one does.
func TestDetectorForgetsEarlierInputs(t *testing.T) {
	p := networks(t)[0]
	used := p.runner(t, kernel.Active())
	sizes := [][2]int{{96, 32}, {32, 32}, {32, 224}, {64, 64}, {64, 64}, {32, 32}}
	for _, size := range sizes {
		w, h := size[0], size[1]
		want := p.runner(t, kernel.Active()).Run(p.waves(w, h), w, h)
		if got := used.Run(p.waves(w, h), w, h); !reflect.DeepEqual(got, want) || len(got[1]) != w*h {
			t.Errorf("the outputs at %d×%d depend on what ran before", w, h)
		}
		used.Run(slices.Repeat([]float32{float32(math.NaN())}, 3*w*h), w, h)
	}
	for _, size := range [][2]int{{0, 0}, {-32, 32}, {48, 64}, {32, nn.MaxSide + 32}} {
		if used.Run(nil, size[0], size[1]) != nil {
			t.Errorf("the detector ran at %v", size)
		}
	}
	input := p.waves(32, 224)
	if allocations := testing.AllocsPerRun(1, func() {
		used.RunWhere(input, 64, 64, 0)
		used.Run(input, 32, 224)
	}); allocations > 0 {
		t.Errorf("changing between known sizes allocates %v times", allocations)
	}
}

func TestRunnersThatShareMemoryAnswerAsAlone(t *testing.T) {
	all := networks(t)
	spoiler := all[0].runner(t, kernel.Active())
	for _, p := range all {
		r, input := p.runner(t, kernel.Active()), p.waves(p.side, p.side)
		want := slices.Clone(r.Run(input, p.side, p.side)[0])
		r.Share(spoiler)
		for range 2 {
			got := r.Run(input, p.side, p.side)[0]
			spoiler.Run(slices.Repeat([]float32{float32(math.NaN())}, 3*96*96), 96, 96)
			if !slices.Equal(got, want) {
				t.Errorf("the %s depends on what ran before or after it", p.name)
			}
		}
	}
}

func TestRunWhereLeavesOutOnlyBoxesWithoutAScore(t *testing.T) {
	const w, h = 32, 256
	p := networks(t)[0]
	input := p.waves(w, h)
	want := p.runner(t, kernel.Active()).Run(input, w, h)
	ranked := slices.Sorted(slices.Values(want[0]))
	used := p.runner(t, kernel.Active()) // what is left out changes the order in which it takes memory
	for _, rank := range []int{1, 30, 3, len(ranked), 10, 2} {
		least := ranked[len(ranked)-rank]
		got := used.RunWhere(input, w, h, least)
		for i, score := range want[0] {
			if got[0][i] != score || score >= least && !slices.Equal(got[1][16*i:][:16], want[1][16*i:][:16]) {
				t.Fatalf("with the best %d anchors wanted, anchor %d differs", rank, i)
			}
		}
		if rank == 1 && slices.Equal(got[1], want[1]) {
			t.Error("no box was left out")
		}
	}
}

func TestDetectorMemoryDoesNotGrowWithHeight(t *testing.T) {
	p := networks(t)[0]
	scratch := func(h int) (bytes int64) {
		r, input := p.runner(t, kernel.Active()), p.waves(32, h)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		outputs := r.Run(input, 32, h)
		runtime.ReadMemStats(&after)
		return int64(after.TotalAlloc-before.TotalAlloc) - 4*int64(len(outputs[0])+len(outputs[1]))
	}
	// Only the lists of rows grow.
	if short, long := scratch(1024), scratch(2048); 4*long > 5*short {
		t.Errorf("twice the height takes %d bytes of scratch memory instead of %d", long, short)
	}
}

func TestInnerOutputsLeaveTheLastUnchanged(t *testing.T) {
	p := networks(t)[2]
	n, err := nn.Load(p.source, "Conv2d_6_InvResBlock_1/Add", "Logits/SeparableConv2d/depthwise", p.outputs[0])
	if err != nil {
		t.Fatal(err)
	}
	shapes, err := n.Shapes(p.side, p.side)
	if want := []nn.Shape{{W: 7, H: 7, Channels: 128}, {W: 1, H: 1, Channels: 512}, {W: 1, H: 1, Channels: 192}}; err != nil || !slices.Equal(shapes, want) {
		t.Errorf("the shapes are %v, %v; want %v", shapes, err, want)
	}
	input := p.waves(p.side, p.side)
	if !slices.Equal(n.NewRunner().Run(input, p.side, p.side)[2], p.runner(t, kernel.Active()).Run(input, p.side, p.side)[0]) {
		t.Error("asking for inner outputs changed the embedding")
	}
}

func BenchmarkRun(b *testing.B) {
	for _, p := range networks(b) {
		sizes := [][2]int{{p.side, p.side}}
		if p.name == "detector" {
			sizes = [][2]int{{64, 64}, {96, 96}, {128, 128}, {160, 160}, {320, 256}, {640, 480}, {1920, 1088}}
		}
		for _, size := range sizes {
			w, h := size[0], size[1]
			b.Run(fmt.Sprintf("%s-%dx%d", p.name, w, h), func(b *testing.B) {
				r, input := p.runner(b, kernel.Active()), p.waves(w, h)
				r.Run(input, w, h)
				for b.Loop() {
					r.Run(input, w, h)
				}
			})
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, p := range networks(b) {
		b.Run(p.name, func(b *testing.B) {
			for b.Loop() {
				p.runner(b, kernel.Active())
			}
		})
	}
}
