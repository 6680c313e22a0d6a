package kernel

// Band is the number of planar rows that are computed together. A tile is Band rows of one to three vectors, and holds
// each channel's values in one piece.
const Band = 4

// longestRun is the most vectors in a tile.
const longestRun = 12

// fillArgs asks for tiles to be filled from planar rows.
type fillArgs struct {
	dst, weights             []float32
	rows                     [2*Band + 1][]float32
	startBytes               int // where in each row the first tile's first tap lies
	skipBytes                int // from the end of the tiles in one channel to their start in the next
	lineBytes, planeBytes    int // in dst, from one row and from one channel to the next
	tileBytes, allTilesBytes int
	channels, tiles, vectors int
}

// The kernels that fill tiles.
type (
	copyTilesArgs   fillArgs // the values as they are
	filterTilesArgs fillArgs // a 3×3 filter for each channel
	halveTilesArgs  fillArgs // the same at stride 2
	patchTilesArgs  fillArgs // the nine taps at stride 2, each as a channel; its rows and channels leave no gaps
)

// filterLen is the length of a channel's filter: three columns, each padded to four. Its centre is 1.
const filterLen = 12

// eachLine calls line for every row of every channel of every tile, with the places at which it writes and reads.
func (a *fillArgs) eachLine(stride, planes int, line func(dst []float32, c, y, at int)) {
	width := a.vectors * goLanes
	pitch := a.tiles*stride*width + a.skipBytes/4
	for c := range a.channels {
		for t := range a.tiles {
			for y := range Band {
				line(a.dst[(t*a.tileBytes+c*planes*a.planeBytes+y*a.lineBytes)/4:], c, y, a.startBytes/4+c*pitch+t*stride*width)
			}
		}
	}
}

func copyTilesGo(a *copyTilesArgs) {
	(*fillArgs)(a).eachLine(1, 1, func(dst []float32, _, y, at int) { copy(dst[:a.vectors*goLanes], a.rows[y][at:]) })
}

func filterTilesGo(a *filterTilesArgs) { (*fillArgs)(a).filter(1) }

func halveTilesGo(a *halveTilesArgs) { (*fillArgs)(a).filter(2) }

func (a *fillArgs) filter(stride int) {
	a.eachLine(stride, 1, func(dst []float32, c, y, at int) {
		w, rows := (*[filterLen]float32)(a.weights[c*filterLen:]), a.rows[stride*y:]
		for x := range a.vectors * goLanes {
			i := at + stride*x
			top, middle, bottom := (*[3]float32)(rows[0][i:]), (*[3]float32)(rows[1][i:]), (*[3]float32)(rows[2][i:])
			dst[x] = w[0]*top[0] + w[4]*top[1] + w[8]*top[2] +
				(w[1]*middle[0] + middle[1] + w[9]*middle[2]) +
				(w[2]*bottom[0] + w[6]*bottom[1] + w[10]*bottom[2])
		}
	})
}

func patchTilesGo(a *patchTilesArgs) {
	width := a.vectors * goLanes
	(*fillArgs)(a).eachLine(2, 9, func(dst []float32, _, y, at int) {
		for tap := range 9 {
			for x := range width {
				dst[tap*Band*width+x] = a.rows[2*y+tap/3][at+2*x+tap%3]
			}
		}
	})
}
