package boltfile

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"iter"
	"os"

	"edged/internal/disk"
)

// A record is a value that can be checked, and found again without bbolt:
//
//	"EDGR"  length of the payload (4 bytes)  CRC-32C of the payload (4 bytes)  payload
const (
	recordMagic  = "EDGR"
	recordHeader = len(recordMagic) + 8
	// MaxRecord is the largest payload that Salvage will find.
	MaxRecord = 4 << 20
)

// Checksum is the CRC-32C that Seal stores.
func Checksum(payload []byte) uint32 {
	return crc32.Checksum(payload, crc32.MakeTable(crc32.Castagnoli))
}

// Seal wraps a payload as a record. bbolt itself does not notice a changed value.
func Seal(payload []byte) []byte {
	record := append(make([]byte, 0, recordHeader+len(payload)), recordMagic...)
	record = binary.LittleEndian.AppendUint32(record, uint32(len(payload)))
	record = binary.LittleEndian.AppendUint32(record, Checksum(payload))
	return append(record, payload...)
}

// Unseal returns a record's payload, in the same memory, or ErrDamaged.
func Unseal(record []byte) ([]byte, error) {
	if len(record) <= recordHeader || !bytes.HasPrefix(record, []byte(recordMagic)) {
		return nil, damaged("a record is missing")
	}
	payload := record[recordHeader:]
	if uint32(len(payload)) != binary.LittleEndian.Uint32(record[4:]) || Checksum(payload) != binary.LittleEndian.Uint32(record[8:]) {
		return nil, damaged("a record fails its checksum")
	}
	return payload, nil
}

// Salvage yields the payload of every intact record in a file, whatever state
// its pages are in, and steps over sectors that cannot be read. Values that
// were replaced or deleted since the last Erase are among them.
func Salvage(file io.ReaderAt, size int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, payload := range locate(file, size) {
			if !yield(payload) {
				return
			}
		}
	}
}

// Sift overwrites with zeros all of a file but the intact records that keep accepts, which Salvage
// still finds. It needs no spare disk, and an interruption harms none of those records.
func Sift(file *os.File, keep func(payload []byte) bool) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var from int64
	for at, payload := range locate(file, info.Size()) {
		if keep(payload) {
			if err := zero(file, from, at); err != nil {
				return err
			}
			from = at + int64(recordHeader+len(payload))
		}
	}
	if err := zero(file, from, info.Size()); err != nil {
		return err
	}
	return disk.Explain(file.Sync())
}

// locate yields the offset and payload of each intact record.
func locate(file io.ReaderAt, size int64) iter.Seq2[int64, []byte] {
	return func(yield func(int64, []byte) bool) {
		buffer := make([]byte, pageSize+recordHeader)
		for at := int64(0); at < size; {
			n, _ := file.ReadAt(buffer, at)
			i := bytes.Index(buffer[:n], []byte(recordMagic))
			if i < 0 || i+recordHeader > n {
				at += pageSize
				continue
			}
			at += int64(i)
			payload := recordAt(file, at, int64(binary.LittleEndian.Uint32(buffer[i+4:])))
			if payload == nil {
				at++
				continue
			}
			if !yield(at, payload) {
				return
			}
			at += int64(recordHeader + len(payload))
		}
	}
}

func recordAt(file io.ReaderAt, at, length int64) []byte {
	if length > MaxRecord {
		return nil
	}
	record := make([]byte, int64(recordHeader)+length)
	n, _ := file.ReadAt(record, at)
	payload, _ := Unseal(record[:n])
	return payload
}
