// Package lknr predicts a frontal picture from a posed one, after Arianpour, Ghofrani and Amindavar, "Locally
// Kernel-based Nonlinear Regression for Face Recognition". It knows nothing of faces: a picture is a vector of square
// planes whose parts already correspond.
//
// For each patch, with training pairs of posed patches Xp and frontal patches X0, and a probe's patch Ip:
//
//	(7) to (9)  κ is linear, polynomial or Gaussian   [Kernel]
//	(12)        R = κ(Xp, Xp), the Gram matrix        [Fit]
//	(14)        S = κ(Xp, Ip)                         [Frontaliser.Code]
//	(15), (16)  I0 = X0 R⁻¹ S                         [Frontaliser.Draw]
//
// Overlapping patches are averaged. One patch over the whole picture is GKNR (13); the linear kernel gives LLR.
//
// We depart from the paper in these ways:
//   - R is near singular, so it gets a ridge λI. X0 (R + λI)⁻¹ is computed once; a Frontaliser only multiplies.
//   - Patches are reduced by PCA on both sides.
//   - [FitToCentres] learns from more pairs than it keeps.
//   - The paper finds corresponding patches with an average 3-D face. Here the caller warps the picture first.
package lknr
