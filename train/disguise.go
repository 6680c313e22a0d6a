package train

import (
	"image"
	"math"
	"math/rand/v2"

	"golang.org/x/image/vector"

	"edged/internal/picture"
)

// The training photos show next to no masks, so they are painted on, as are dark glasses.

// Cover is what hides a part of a face.
type Cover uint8

// The covers.
const (
	Bare Cover = iota
	Mask
	Shades
	MaskAndShades = Mask | Shades
)

// jaw lists the mesh's outline from one ear to the other.
var jaw = [...]int{234, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152, 377, 400, 378, 379, 365, 397, 288, 361, 323, 454}

func (s *sheet) wear(c Cover, random *rand.Rand) *sheet {
	if c&Mask != 0 {
		s.paintMask(random)
	}
	if c&Shades != 0 {
		s.paintShades(random)
	}
	return s
}

func towards(from, to picture.Point, share float32) picture.Point {
	return picture.Point{X: from.X + share*(to.X-from.X), Y: from.Y + share*(to.Y-from.Y)}
}

func (s *sheet) paintMask(random *rand.Rand) {
	mesh := &s.face.Mesh
	bridge, low, slack := towards(mesh[6], mesh[4], 0.7*random.Float32()), random.IntN(3), 1+0.15*random.Float32()
	outline := []picture.Point{towards(bridge, mesh[346], 0.3), bridge, towards(bridge, mesh[117], 0.3)}
	for _, i := range jaw[low : len(jaw)-low] {
		outline = append(outline, towards(mesh[2], mesh[i], slack))
	}
	level := func() float32 { return 20 + 220*random.Float32() }
	cloths := [...][3]float32{{225, 225, 228}, {150, 195, 225}, {25, 25, 30}, {level(), level(), level()}}
	cloth, light := cloths[random.IntN(len(cloths))], 0.65+0.45*random.Float32()
	pleats, pitch, side := 0.12*random.Float64(), 0.3+0.6*random.Float64(), 0.006*random.NormFloat64()
	var pattern, patternPitch float64
	if random.IntN(4) == 0 {
		pattern, patternPitch = 0.6*random.Float64(), 0.15+0.7*random.Float64()
	}
	s.paint(outline, 1, cloth, func(x, y float64) float32 {
		x -= float64(bridge.X)
		return light * float32(1+pleats*math.Sin(pitch*(y-x*x/200))+side*x-x*x/9000+pattern*math.Sin(patternPitch*x)*math.Sin(patternPitch*y))
	})
}

func (s *sheet) paintShades(random *rand.Rand) {
	mesh := &s.face.Mesh
	reachX, reachY, opacity := 14+4*random.Float64(), 9+6*random.Float64(), 0.85+0.15*random.Float32()
	glass, glare := [3]float32{10 + 35*random.Float32(), 10 + 25*random.Float32(), 10 + 30*random.Float32()}, 0.05*random.Float64()
	left, right := towards(mesh[33], mesh[133], 0.45), towards(mesh[263], mesh[362], 0.45)
	shade := func(_, y float64) float32 { return float32(1 + glare*(y-float64(left.Y))) }
	for _, eye := range [...]picture.Point{left, right} {
		var lens []picture.Point
		for i := range 16 {
			sin, cos := math.Sincos(float64(i) * math.Pi / 8)
			lens = append(lens, picture.Point{X: eye.X + float32(reachX*math.Copysign(math.Pow(math.Abs(cos), 0.7), cos)), Y: eye.Y + 2 + float32(reachY*sin)})
		}
		s.paint(lens, opacity, glass, shade)
	}
	s.paint([]picture.Point{{X: mesh[127].X, Y: left.Y - 6}, {X: mesh[356].X, Y: right.Y - 6}, {X: mesh[356].X, Y: right.Y - 3}, {X: mesh[127].X, Y: left.Y - 3}}, 1, glass, shade)
}

// paint fills an outline with a colour, times a shade at each place.
func (s *sheet) paint(outline []picture.Point, opacity float32, colour [3]float32, shade func(x, y float64) float32) {
	pen, inside := vector.NewRasterizer(sheetSide, sheetSide), image.NewAlpha(image.Rect(0, 0, sheetSide, sheetSide))
	pen.MoveTo(outline[0].X, outline[0].Y)
	for _, p := range outline[1:] {
		pen.LineTo(p.X, p.Y)
	}
	pen.ClosePath()
	pen.Draw(inside, inside.Rect, image.Opaque, image.Point{})
	for i, alpha := range inside.Pix {
		if alpha > 0 {
			share, light := opacity*float32(alpha)/255, shade(float64(i%sheetSide), float64(i/sheetSide))
			for c, level := range colour {
				s.Plane(c)[i] += share * (light*level - s.Plane(c)[i])
			}
		}
	}
}
