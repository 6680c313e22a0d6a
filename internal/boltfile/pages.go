package boltfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"
	"slices"

	"go.etcd.io/bbolt"
)

// This file reads bbolt's page layout (its format version 2) without trusting
// it. bbolt's own Check cannot stand in: it runs only once Open has succeeded,
// and it dies of a cycle or of a page past the end of the file.

const (
	boltMagic   = 0xED0CDAED
	boltVersion = 2

	headerSize  = 16 // id 8, flags 2, count 2, overflow 4
	elementSize = 16
	maxDepth    = 32

	branchPage   = 0x01
	leafPage     = 0x02
	metaPage     = 0x04
	freelistPage = 0x10
	bucketValue  = 0x01
)

func u16(b []byte) uint64 { return uint64(binary.NativeEndian.Uint16(b)) }
func u32(b []byte) uint64 { return uint64(binary.NativeEndian.Uint32(b)) }
func u64(b []byte) uint64 { return binary.NativeEndian.Uint64(b) }

func damaged(format string, a ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, a...))
}

// meta is the root of one commit.
type meta struct{ root, freelist, pages, commit uint64 }

// readMetas returns those of the two meta pages that are intact, newest first,
// and the number of whole pages in the file.
func readMetas(file *os.File) (metas []meta, filePages uint64, err error) {
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	filePages = uint64(info.Size()) / pageSize
	var otherVersions []uint64
	for id := range int64(2) {
		var page [headerSize + 64]byte
		if _, err := file.ReadAt(page[:], id*pageSize); err != nil {
			continue
		}
		b, sum := page[headerSize:], fnv.New64a()
		_, _ = sum.Write(b[:56])
		intact := sum.Sum64() == u64(b[56:])
		if version := u32(b[4:]); u32(b) == boltMagic && version != boltVersion {
			// Another version may keep its checksum elsewhere, but damage would not change both pages alike.
			if intact || slices.Contains(otherVersions, version) {
				return nil, 0, fmt.Errorf("%s has bbolt's format %d and this edged reads format %d; install a newer edged", file.Name(), version, boltVersion)
			}
			otherVersions = append(otherVersions, version)
		}
		if intact && u32(b) == boltMagic && u32(b[8:]) == pageSize && u64(page[:]) == uint64(id) && u16(page[8:]) == metaPage {
			metas = append(metas, meta{root: u64(b[16:]), freelist: u64(b[32:]), pages: u64(b[40:]), commit: u64(b[48:])})
		}
	}
	if len(metas) == 2 && metas[1].commit > metas[0].commit {
		metas[0], metas[1] = metas[1], metas[0]
	}
	switch {
	case info.Size() == 0:
		return nil, 0, damaged("it is empty")
	case len(metas) == 0:
		return nil, 0, damaged("its first pages cannot be read")
	case metas[0].pages > filePages:
		return nil, 0, damaged("it is cut short")
	}
	return metas, filePages, nil
}

// checkPages verifies that the pages form ordered trees, and that none is both used and free.
func checkPages(file *os.File, noFallback bool) error {
	metas, _, err := readMetas(file)
	if err != nil {
		return err
	}
	if noFallback && len(metas) < 2 {
		return damaged("one of its first pages cannot be read")
	}
	w, freelist, err := walk(file, metas[0])
	if err != nil {
		return err
	}
	return w.claimFree(freelist)
}

// usedPages tells, for each page of the file, whether either meta page leads to it.
func usedPages(file *os.File) ([]bool, error) {
	metas, filePages, err := readMetas(file)
	if err != nil {
		return nil, err
	}
	used := make([]bool, filePages)
	for _, m := range metas {
		w, _, err := walk(file, m)
		if err != nil {
			return nil, err
		}
		for id, claimed := range w.claimed {
			used[id] = used[id] || claimed
		}
	}
	return used, nil
}

// walker visits the pages of one commit. It reads headers and keys, not values.
type walker struct {
	file    *os.File
	claimed []bool
}

func walk(file *os.File, m meta) (w *walker, freelist node, err error) {
	w = &walker{file: file, claimed: make([]bool, m.pages)}
	if err := w.claim(0, 2); err != nil {
		return nil, node{}, err
	}
	if freelist, err = w.load(m.freelist); err != nil {
		return nil, node{}, err
	}
	return w, freelist, w.tree(m.root, nil, nil, 0)
}

func (w *walker) claim(first, count uint64) error {
	if total := uint64(len(w.claimed)); first >= total || count > total-first {
		return damaged("page %d lies past its end", first)
	}
	for id := first; id < first+count; id++ {
		if w.claimed[id] {
			return damaged("page %d is used twice", id)
		}
		w.claimed[id] = true
	}
	return nil
}

// node is a page with its overflow pages, or a small bucket stored inside a value.
type node struct {
	id           uint64
	start        []byte // the first bytes, which are in memory
	size         uint64
	flags, count uint64
}

func newNode(id uint64, start []byte, size uint64) node {
	return node{id: id, start: start, size: size, flags: u16(start[8:]), count: u16(start[10:])}
}

func (w *walker) load(id uint64) (node, error) {
	if err := w.claim(id, 1); err != nil {
		return node{}, err
	}
	start := make([]byte, pageSize)
	if _, err := w.file.ReadAt(start, int64(id)*pageSize); err != nil || u64(start) != id {
		return node{}, damaged("page %d cannot be read", id)
	}
	overflow := u32(start[12:])
	if overflow > 0 {
		if err := w.claim(id+1, overflow); err != nil {
			return node{}, err
		}
	}
	return newNode(id, start, (overflow+1)*pageSize), nil
}

func (w *walker) read(n node, offset, length uint64) ([]byte, error) {
	if offset > n.size || length > n.size-offset {
		return nil, damaged("an entry of page %d lies outside it", n.id)
	}
	if offset+length <= uint64(len(n.start)) {
		return n.start[offset : offset+length], nil
	}
	b := make([]byte, length)
	if _, err := w.file.ReadAt(b, int64(n.id*pageSize+offset)); err != nil {
		return nil, damaged("page %d cannot be read", n.id)
	}
	return b, nil
}

// entry is a key with the page below it (in a branch) or its value (in a leaf).
type entry struct {
	key              []byte
	child            uint64
	flags            uint64
	valueAt, valueTo uint64
}

// entries returns a node's entries, once their keys are seen to rise within [low, high).
func (w *walker) entries(n node, low, high []byte) ([]entry, error) {
	if n.flags != leafPage && (n.flags != branchPage || n.count == 0) {
		return nil, damaged("page %d is of the wrong kind", n.id)
	}
	table, err := w.read(n, headerSize, n.count*elementSize)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, n.count)
	next := headerSize + n.count*elementSize // Keys and values follow the table without gaps.
	for i := range n.count {
		e, element := &entries[i], table[i*elementSize:]
		position, keySize, valueSize := u32(element), u32(element[4:]), uint64(0)
		if n.flags == leafPage {
			e.flags, position, keySize, valueSize = u32(element), u32(element[4:]), u32(element[8:]), u32(element[12:])
		} else {
			e.child = u64(element[8:])
		}
		e.valueAt, e.valueTo = next+keySize, next+keySize+valueSize
		if headerSize+i*elementSize+position != next || keySize == 0 || keySize > bbolt.MaxKeySize || e.valueTo > n.size || e.flags > bucketValue {
			return nil, damaged("an entry of page %d is out of place", n.id)
		}
		if e.key, err = w.read(n, next, keySize); err != nil {
			return nil, err
		}
		if bytes.Compare(e.key, low) < 0 || i > 0 && bytes.Equal(e.key, low) || high != nil && bytes.Compare(e.key, high) >= 0 {
			return nil, damaged("the keys of page %d are out of order", n.id)
		}
		low, next = e.key, e.valueTo
	}
	return entries, nil
}

func (w *walker) tree(id uint64, low, high []byte, depth int) error {
	if depth > maxDepth {
		return damaged("page %d is nested too deeply", id)
	}
	n, err := w.load(id)
	if err != nil {
		return err
	}
	entries, err := w.entries(n, low, high)
	for i := 0; i < len(entries) && err == nil; i++ {
		switch e := entries[i]; {
		case n.flags == branchPage && i+1 < len(entries):
			err = w.tree(e.child, e.key, entries[i+1].key, depth+1)
		case n.flags == branchPage:
			err = w.tree(e.child, e.key, high, depth+1)
		case e.flags == bucketValue:
			err = w.bucket(n, e, depth+1)
		}
	}
	return err
}

// bucket follows a value that holds the number of a root page or, after a zero, a small leaf.
func (w *walker) bucket(parent node, e entry, depth int) error {
	const prefix = 16 // root 8, sequence 8
	value, err := w.read(parent, e.valueAt, min(e.valueTo-e.valueAt, pageSize))
	if err != nil {
		return err
	}
	if len(value) == prefix {
		return w.tree(u64(value), nil, nil, depth)
	}
	if len(value) < prefix+headerSize || u64(value) != 0 || u16(value[prefix+8:]) != leafPage {
		return damaged("a bucket on page %d cannot be read", parent.id)
	}
	_, err = w.entries(newNode(parent.id, value[prefix:], uint64(len(value)-prefix)), nil, nil)
	return err
}

// claimFree checks the free list: a used page on it would be overwritten by the next commit.
func (w *walker) claimFree(list node) error {
	at, count := uint64(headerSize), list.count
	if count == 0xFFFF { // The real count is the first element.
		at, count = at+8, u64(list.start[headerSize:])
	}
	if list.flags != freelistPage || count > uint64(len(w.claimed)) {
		return damaged("its list of free pages cannot be read")
	}
	ids, err := w.read(list, at, count*8)
	for ; len(ids) > 0 && err == nil; ids = ids[8:] {
		err = w.claim(u64(ids), 1)
	}
	return err
}
