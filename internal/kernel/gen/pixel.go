package main

import "edged/internal/kernel/gen/simd"

func pixelKernels() []simd.Kernel { return nil }
