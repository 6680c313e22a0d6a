package lknr

// Grid cuts a picture of Channels planes, each Side × Side, into patches.
type Grid struct{ Side, Channels, Patch, Step int }

// Valid reports whether the patches fit the picture and leave no pixel out.
func (g Grid) Valid() bool {
	return g.Channels > 0 && g.Step > 0 && g.Step <= g.Patch && g.Patch <= g.Side && (g.Side-g.Patch)%g.Step == 0
}

// Count returns the number of patches.
func (g Grid) Count() int { return g.across() * g.across() }

// Values returns the length of a picture.
func (g Grid) Values() int { return g.Channels * g.Side * g.Side }

// PatchValues returns the length of a patch.
func (g Grid) PatchValues() int { return g.Channels * g.Patch * g.Patch }

func (g Grid) across() int { return (g.Side-g.Patch)/g.Step + 1 }

// rows calls visit with where each row of a patch begins, in the patch and in the picture.
func (g Grid) rows(patch int, visit func(inPatch, inPicture int)) {
	corner := patch/g.across()*g.Step*g.Side + patch%g.across()*g.Step
	for c := range g.Channels {
		for y := range g.Patch {
			visit((c*g.Patch+y)*g.Patch, corner+(c*g.Side+y)*g.Side)
		}
	}
}

func (g Grid) cut(dst, picture []float32, patch int) {
	g.rows(patch, func(inPatch, inPicture int) { copy(dst[inPatch:][:g.Patch], picture[inPicture:]) })
}

// blend adds a patch to a picture, with the weights that make overlapping patches average.
func (g Grid) blend(picture, values []float32, patch int) {
	g.rows(patch, func(inPatch, inPicture int) {
		rowShare := g.share(patch/g.across(), inPatch/g.Patch%g.Patch)
		for x := range g.Patch {
			picture[inPicture+x] += rowShare * g.share(patch%g.across(), x) * values[inPatch+x]
		}
	})
}

// share is a patch's part in one of its rows or columns. Weights fall towards a patch's edge, which leaves no seams.
func (g Grid) share(index, offset int) float32 {
	weight := func(offset int) int { return max(0, min(offset+1, g.Patch-offset)) }
	total := 0
	for other := range g.across() {
		total += weight(offset + (index-other)*g.Step)
	}
	return float32(weight(offset)) / float32(total)
}
