package capture

import (
	"bufio"
	"bytes"
	"net"
	"regexp"
	"sync/atomic"
)

const maxHeaderBytes = 64 << 10

// headerLine is a name and a colon, or the rest of a folded line.
var headerLine = regexp.MustCompile("^([-!#$%&'*+.^_`|~0-9A-Za-z]+ *:|[ \t]+\\S)")

// tidyHeaders is a connection that leaves out of each answer's header the lines that have no name. Some cameras
// send a bare date there, for which Go's client refuses the whole answer.
type tidyHeaders struct {
	net.Conn
	r      *bufio.Reader
	asked  atomic.Bool // the next bytes begin an answer
	header bytes.Buffer
}

func withTidyHeaders(conn net.Conn, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	return &tidyHeaders{Conn: conn, r: bufio.NewReaderSize(conn, 16<<10)}, nil
}

func (c *tidyHeaders) Write(b []byte) (int, error) {
	c.asked.Store(true)
	return c.Conn.Write(b)
}

func (c *tidyHeaders) Read(b []byte) (int, error) {
	if c.header.Len() == 0 {
		// The client is already reading when it asks.
		if _, err := c.r.Peek(1); err != nil {
			return 0, err
		}
		if !c.asked.Swap(false) {
			return c.r.Read(b)
		}
		if err := c.readHeader(); err != nil {
			return 0, err
		}
	}
	return c.header.Read(b)
}

func (c *tidyHeaders) readHeader() error {
	for read := 0; read <= maxHeaderBytes; {
		line, err := c.r.ReadSlice('\n')
		if err != nil {
			return err
		}
		last := len(bytes.TrimRight(line, "\r\n")) == 0
		if read == 0 || last || headerLine.Match(line) {
			c.header.Write(line)
		}
		if read += len(line); last {
			break
		}
	}
	return nil
}
