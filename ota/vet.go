package ota

import (
	"context"

	"edged/inference"
	"edged/inference/pack"
)

// Vet loads a pack and makes every check that needs no gallery: its shapes and
// numbers, its own self-test, and the exam. Publisher and device both run it.
func Vet(ctx context.Context, p *pack.Pack, examples []Example) (*inference.Model, error) {
	m, err := loadModel(p, inference.Options{})
	if err != nil {
		return nil, err
	}
	if err := runSelfTest(m); err != nil {
		return nil, err
	}
	marks, err := sitExam(ctx, m, examples)
	if err != nil {
		return nil, err
	}
	return m, marks.verdict()
}

func loadModel(p *pack.Pack, o inference.Options) (m *inference.Model, err error) {
	defer refuseOnPanic(&err)
	if m, err = inference.Load(p, o); err != nil {
		return nil, refuse("the pack does not load: %w", err)
	}
	return m, nil
}

func runSelfTest(m *inference.Model) (err error) {
	defer refuseOnPanic(&err)
	if err := m.SelfTest(); err != nil {
		return refuse("%w", err)
	}
	return nil
}

// refuseOnPanic keeps a pack that upsets the engine from taking recognition down with it.
func refuseOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = refuse("the pack crashes the engine: %v", cause)
	}
}
