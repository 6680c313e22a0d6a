// Package kernel holds the arithmetic inner loops.
package kernel

// Matrix is a float32 matrix laid out once for fast products.
type Matrix struct {
	rows, cols int
	values     []float32
}

// NewMatrix copies a row-major matrix.
func NewMatrix(rows, cols int, rowMajor []float32) *Matrix {
	return &Matrix{rows, cols, append([]float32(nil), rowMajor[:rows*cols]...)}
}

// Apply sets dst = M x.
func (m *Matrix) Apply(dst, x []float32) { MatVec(dst[:m.rows], m.values, x[:m.cols]) }

// MatVec sets dst to the product of len(dst) rows of len(x) values with x.
func MatVec(dst, rowMajor, x []float32) {
	for i := range dst {
		dst[i] = Dot(x, rowMajor[i*len(x):])
	}
}

// Dot returns the inner product of a with the first len(a) values of b.
func Dot(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// MatMul adds a(m×k) b(k×n) to dst(m×n). All are row-major.
func MatMul(dst, a, b []float32, m, k, n int) {
	for i := range m {
		for l, v := range a[i*k : (i+1)*k] {
			for j, w := range b[l*n : (l+1)*n] {
				dst[i*n+j] += v * w
			}
		}
	}
}

// Name says which kernel set is in use.
func Name() string { return "go" }
