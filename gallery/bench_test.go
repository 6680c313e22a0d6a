package gallery

import (
	"fmt"
	"io"
	"testing"
)

func BenchmarkGallery(b *testing.B) {
	for _, size := range []int{150, 10000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			g := withPeople(b)
			g.crowd(size)
			named := prepared(b, g.options.Model)
			measure := func(name string, step func() error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						must(b, step())
					}
				})
			}
			measure("list", func() error { g.People(); return nil })
			measure("export", func() error { return g.Export(b.Context(), io.Discard) })
			added := 0
			measure("store", func() error {
				added++
				return g.add([]*addition{named(fmt.Sprint("Added ", added))})
			})
			measure("remove", func() error {
				_, err := g.Remove(g.People()[0].ID)
				return err
			})
			must(b, g.Close())
			measure("open", func() error {
				opened, err := Open(g.options)
				if err != nil {
					return err
				}
				return opened.Close()
			})
		})
	}
}
