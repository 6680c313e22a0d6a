// Package ccarbf super-resolves features, after Mamatha, "Multiview Face Recognition based on Canonical Correlated
// PCA", and Huang and He (2011). It knows nothing of faces.
//
// The paper's equations have no numbers, so its sections stand for them. XH and XL are the centred features of high-
// and low-resolution pictures.
//
//	3.1  C11 = E[XH XHᵀ]   C22 = E[XL XLᵀ]   C12 = C21ᵀ = E[XH XLᵀ]        [CCA]
//	     VH and VL are the leading eigenvectors of R1 = C11⁻¹ C12 C22⁻¹ C21 and R2 = C22⁻¹ C21 C11⁻¹ C12
//	     CH = VHᵀ XH   CL = VLᵀ XL, the coherent features
//	3.2  W = CH (Φ + τI)⁻¹, with Φ = φ(CL, CL) and φ(a, b) = sqrt(‖a − b‖² + 1)   [Interpolate]
//	4    a probe's super-resolved feature is W φ(CL, c)                    [Network.Apply]
//
// We depart from the text in these ways:
//   - It prints transposes for the inverses in R1 and R2, and puts the + 1 outside the root.
//   - C11 and C22 get a ridge, since there are few samples for so many dimensions.
//   - The square Φ has one positive eigenvalue and the rest negative, so it is a negative τ that smooths.
//   - With thousands of samples, [Approximate] takes fewer centres and solves by least squares.
package ccarbf
