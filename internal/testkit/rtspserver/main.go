// Rtspserver plays an H.264 or H.265 file in a loop, as a network camera with a password would:
//
//	rtspserver [FLAGS] ADDRESS USER PASSWORD_FILE VIDEO
//
// The video has 25 frames a second, each behind an access unit delimiter. The flags give it
// the habits of some cameras. This is a module of its own, so that the product does not depend on gortsplib.
package main

import (
	"bytes"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/pion/rtp"
)

const fps = 25

type habits struct {
	path, certificate string
	udpPort           int
	stillClock        bool
}

type camera struct {
	habits
	user, password string
	stream         *gortsplib.ServerStream
	ready          chan struct{}
}

func main() {
	var h habits
	flag.StringVar(&h.path, "path", "/live", "the stream's path")
	flag.StringVar(&h.certificate, "certificate", "", "serve rtsps, with the certificate and key in this file")
	flag.IntVar(&h.udpPort, "udp-only", 0, "refuse TCP, and send from this even port")
	flag.BoolVar(&h.stillClock, "still-clock", false, "give every frame the same time stamp")
	if flag.Parse(); flag.NArg() != 4 {
		log.Fatal("usage: rtspserver [FLAGS] ADDRESS USER PASSWORD_FILE VIDEO")
	}
	log.Fatal(serve(h, flag.Arg(0), flag.Arg(1), flag.Arg(2), flag.Arg(3)))
}

func serve(h habits, address, user, passwordFile, videoFile string) error {
	password, passwordErr := os.ReadFile(passwordFile)
	video, videoErr := os.ReadFile(videoFile)
	c := &camera{habits: h, user: user, password: string(password), ready: make(chan struct{})}
	server := &gortsplib.Server{Handler: c, RTSPAddress: address}
	if h.udpPort != 0 {
		server.UDPRTPAddress, server.UDPRTCPAddress = fmt.Sprint("127.0.0.1:", h.udpPort), fmt.Sprint("127.0.0.1:", h.udpPort+1)
	}
	if h.certificate != "" {
		pair, err := tls.LoadX509KeyPair(h.certificate, h.certificate)
		if err != nil {
			return err
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	if err := errors.Join(passwordErr, videoErr, server.Start()); err != nil {
		return err
	}
	codec, err := codecOf(videoFile, video)
	if err != nil {
		return err
	}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{codec.Format}}
	c.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	if err := c.stream.Initialize(); err != nil {
		return err
	}
	close(c.ready)
	fmt.Println("listening")
	return c.play(media, codec, video)
}

type codec struct {
	format.Format
	delimiter []byte
	encode    func(units [][]byte) ([]*rtp.Packet, error)
}

func codecOf(name string, video []byte) (codec, error) {
	if filepath.Ext(name) != ".h265" {
		f := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
		encoder, err := f.CreateEncoder()
		return codec{f, []byte{0, 0, 0, 1, byte(h264.NALUTypeAccessUnitDelimiter)}, encoder.Encode}, err
	}
	// With its parameters announced, a decoder can start before a key frame.
	parameters := func(kind byte) []byte {
		_, after, _ := bytes.Cut(video, []byte{0, 0, 1, kind << 1, 1})
		unit, _, _ := bytes.Cut(after, []byte{0, 0, 1})
		return append([]byte{kind << 1, 1}, bytes.TrimRight(unit, "\x00")...)
	}
	f := &format.H265{PayloadTyp: 96, VPS: parameters(32), SPS: parameters(33), PPS: parameters(34)}
	encoder, err := f.CreateEncoder()
	return codec{f, []byte{0, 0, 0, 1, 35 << 1, 1}, encoder.Encode}, err
}

func (c *camera) play(media *description.Media, codec codec, video []byte) error {
	frames := bytes.Split(video, codec.delimiter)[1:]
	for i, tick := 0, time.Tick(time.Second/fps); ; i++ {
		<-tick
		var units h264.AnnexB
		if err := units.Unmarshal(frames[i%len(frames)][1:]); err != nil {
			return err
		}
		packets, err := codec.encode(units)
		if err != nil {
			return err
		}
		for _, packet := range packets {
			if packet.Timestamp = 1; !c.stillClock {
				packet.Timestamp = uint32(i * codec.ClockRate() / fps)
			}
			if err := c.stream.WritePacketRTP(media, packet); err != nil {
				return err
			}
		}
	}
}

func (c *camera) admit(conn *gortsplib.ServerConn, request *base.Request, path string) (*base.Response, *gortsplib.ServerStream, error) {
	<-c.ready
	switch {
	case !conn.VerifyCredentials(request, c.user, c.password):
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	case path != c.path:
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	}
	return &base.Response{StatusCode: base.StatusOK}, c.stream, nil
}

func (c *camera) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return c.admit(ctx.Conn, ctx.Request, ctx.Path)
}

func (c *camera) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if c.udpPort != 0 && ctx.Transport.Protocol == gortsplib.ProtocolTCP {
		return &base.Response{StatusCode: base.StatusUnsupportedTransport}, nil, nil
	}
	return c.admit(ctx.Conn, ctx.Request, ctx.Path)
}

func (c *camera) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}
