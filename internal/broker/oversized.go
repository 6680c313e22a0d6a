package broker

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

// trimmed is a socket that drops the payload of a message above MaxIncoming as it arrives. paho could only
// hang up, and would meet a retained one again on every connection.
type trimmed struct {
	net.Conn

	in     *bufio.Reader
	packet io.Reader // what is left of the present one
}

func trim(socket net.Conn) *trimmed {
	return &trimmed{Conn: socket, in: bufio.NewReader(socket), packet: bytes.NewReader(nil)}
}

func (t *trimmed) Read(p []byte) (int, error) {
	for {
		n, err := t.packet.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		} else if n > 0 {
			return n, nil
		}
		if t.packet, err = t.next(); err != nil {
			t.packet = bytes.NewReader(nil)
			return 0, err
		}
	}
}

// next reads a packet's fixed header, whose length MQTT encodes as Go does a uvarint.
func (t *trimmed) next() (io.Reader, error) {
	const longestPacket, qosBits = 1<<28 - 1, 0b110
	first, err := t.in.ReadByte()
	if err != nil {
		return nil, err
	}
	length, err := binary.ReadUvarint(t.in)
	if err != nil {
		return nil, err
	}
	header := func(length uint64) []byte { return binary.AppendUvarint([]byte{first}, length) }
	if first>>4 != packets.Publish || length <= MaxIncoming-uint64(len(header(length))) || length > longestPacket {
		return io.MultiReader(bytes.NewReader(header(length)), io.LimitReader(t.in, int64(min(length, longestPacket)))), nil
	}
	size, err := t.in.Peek(2)
	if err != nil {
		return nil, err
	}
	kept := make([]byte, 2+int(binary.BigEndian.Uint16(size))+2*int(min(first&qosBits, 1))) // the topic, and any packet ID
	if _, err := io.ReadFull(t.in, kept); err != nil {
		return nil, err
	}
	_, err = t.in.Discard(int(length) - len(kept))
	return bytes.NewReader(slices.Concat(header(uint64(len(kept))), kept)), err
}
