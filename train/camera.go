package train

import (
	"bytes"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"slices"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/picture"
)

// Light is the kind of picture that a simulated camera gives.
type Light uint8

// The kinds. All have some blur, noise and compression.
const (
	Day Light = iota
	Grey
	Dark // and grey half of the time, and as noisy as ever
	Blurred
	lights
)

func (l Light) String() string { return [lights]string{"day", "grey", "dark", "blurred"}[l] }

// camera is one draw of lens, light, sensor and compression.
type camera struct {
	size        float32
	softness    []float32
	light       Light
	grey        bool
	gain, noise float32
	quality     int
	block       int // the side of the squares that a pixelated picture is made of
}

// drawCamera draws a camera that sees the face at a size between two bounds; poor is the chance of bad conditions.
func drawCamera(random *rand.Rand, smallest, largest float32, poor float64) camera {
	between := func(low, high float32) float32 { return low + (high-low)*random.Float32() }
	c := camera{
		size:     smallest * float32(math.Pow(float64(largest/smallest), random.Float64())),
		softness: []float32{between(0, 0.22)}, gain: 1, noise: between(0, 5), quality: 60 + random.IntN(36),
	}
	if random.Float64() < poor {
		c.light = Grey + Light(random.IntN(int(lights-Grey)))
	}
	switch c.light {
	case Grey:
		c.grey = true
	case Dark:
		c.gain, c.grey = between(0.15, 0.5), random.IntN(2) == 0
	case Blurred:
		// Enough to take any face down to the detail of a small one.
		c.softness = append(c.softness, slices.Repeat([]float32{0.25}, 1+random.IntN(1+int(c.size*c.size/400)))...)
	case Day, lights:
	}
	return c
}

// drawRuinous draws a camera that sees a large face, and leaves little of it: in blocks, or in the dark.
func drawRuinous(random *rand.Rand) camera {
	c := drawCamera(random, 38, 80, 0)
	switch random.IntN(4) {
	case 0:
		c.block = 2 + random.IntN(5)
	case 1:
		c.light, c.gain = Dark, 0.04+0.12*random.Float32()
	default:
		c.quality = 1 + random.IntN(20)
	}
	return c
}

// detail is the size at which an ordinary lens would show as much of the face.
func (c camera) detail() float32 {
	const sensor, ordinary = 0.1, 0.45 // variances of the blur, in square pixels
	variance := float64(sensor)
	for _, s := range c.softness {
		variance += 2 * float64(s)
	}
	lens, noise := math.Sqrt(ordinary/max(variance, ordinary)), math.Sqrt(12*float64(c.gain)/max(float64(c.noise), 1))
	return c.size * float32(min(lens, noise, 0.12+0.03*float64(c.quality), 1/float64(max(c.block, 1))))
}

// film returns the face as the camera sees it, the map to that picture, and a box as rough as a search proposes.
func (c camera) film(p *picture.Picture, f *face.Face, random *rand.Rand) (*picture.Picture, picture.Affine, face.Detection, error) {
	normal := func(deviation float32) float32 { return deviation * float32(random.NormFloat64()) }
	around := f.Box
	around.X, around.Y = around.X+normal(f.Size()/c.size), around.Y+normal(f.Size()/c.size)
	small, toSmall := inference.Distant(p, around, c.size, 2.9, c.softness...)
	for i := 0; i < len(small.Pix) && c.block > 1; i++ {
		small.Pix[i] = small.Pix[i-i%small.W%c.block-i/small.W%small.H%c.block*small.W]
	}
	r, g, b := small.Plane(0), small.Plane(1), small.Plane(2)
	for i := range r {
		if c.grey {
			r[i] = c.gain*(0.299*r[i]+0.587*g[i]+0.114*b[i]) + normal(0.7*c.noise)
			g[i], b[i] = r[i], r[i]
		} else {
			r[i], g[i], b[i] = c.gain*r[i]+normal(c.noise), c.gain*g[i]+normal(c.noise), c.gain*b[i]+normal(c.noise)
		}
	}
	saved, err := small.Picture(picture.Range{Scale: 1}).JPEG(c.quality)
	if err != nil {
		return nil, toSmall, face.Detection{}, err
	}
	decoded, err := jpeg.Decode(bytes.NewReader(saved))
	if err != nil {
		return nil, toSmall, face.Detection{}, err
	}
	guess := f.Moved(toSmall)
	centre := guess.Box.Centre()
	centre.X, centre.Y = centre.X+normal(0.05*c.size), centre.Y+normal(0.05*c.size)
	guess.Box = face.Square(centre, c.size*(1+normal(0.08)))
	return picture.FromImage(decoded), toSmall, guess, nil
}

// watch films a face and finds it again as a device would, so with real errors of alignment. It may find none.
func (c camera) watch(networks inference.Extractor, p *picture.Picture, f *face.Face, random *rand.Rand) (*picture.Picture, *face.Face, error) {
	small, _, guess, err := c.film(p, f, random)
	if err != nil {
		return nil, nil, err
	}
	focused, ok := networks.Focus(small, guess)
	if !ok {
		return small, nil, nil
	}
	// On a device the search has usually seen the face too, and the surer of the two counts.
	focused.Score = max(focused.Score, 0.5)
	var found face.Face
	if networks.Inspect(&found, small, focused); !found.Present() {
		return small, nil, nil
	}
	return small, &found, nil
}
