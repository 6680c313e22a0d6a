// Rtspserver plays an H.264 file in a loop, as a network camera with a password would:
//
//	rtspserver ADDRESS USER PASSWORD_FILE VIDEO
//
// The video has 25 frames a second, each behind an access unit delimiter. The stream's path is
// /live. This is a module of its own, so that the product does not depend on gortsplib.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
)

const fps = 25

type camera struct {
	user, password string
	stream         *gortsplib.ServerStream
	ready          chan struct{}
}

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: rtspserver ADDRESS USER PASSWORD_FILE VIDEO")
	}
	log.Fatal(serve(os.Args[1], os.Args[2], os.Args[3], os.Args[4]))
}

func serve(address, user, passwordFile, videoFile string) error {
	password, passwordErr := os.ReadFile(passwordFile)
	video, videoErr := os.ReadFile(videoFile)
	c := &camera{user: user, password: string(password), ready: make(chan struct{})}
	server := &gortsplib.Server{Handler: c, RTSPAddress: address}
	if err := errors.Join(passwordErr, videoErr, server.Start()); err != nil {
		return err
	}
	codec := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{codec}}
	c.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	if err := c.stream.Initialize(); err != nil {
		return err
	}
	close(c.ready)
	fmt.Println("listening")
	return c.play(media, codec, video)
}

func (c *camera) play(media *description.Media, codec *format.H264, video []byte) error {
	encoder, err := codec.CreateEncoder()
	if err != nil {
		return err
	}
	delimiter := []byte{0, 0, 0, 1, byte(h264.NALUTypeAccessUnitDelimiter)}
	frames := bytes.Split(video, delimiter)[1:]
	for i, tick := 0, time.Tick(time.Second/fps); ; i++ {
		<-tick
		var units h264.AnnexB
		if err := units.Unmarshal(frames[i%len(frames)][1:]); err != nil {
			return err
		}
		packets, err := encoder.Encode(units)
		if err != nil {
			return err
		}
		for _, packet := range packets {
			packet.Timestamp = uint32(i * codec.ClockRate() / fps)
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
	case path != "/live":
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	}
	return &base.Response{StatusCode: base.StatusOK}, c.stream, nil
}

func (c *camera) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return c.admit(ctx.Conn, ctx.Request, ctx.Path)
}

func (c *camera) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return c.admit(ctx.Conn, ctx.Request, ctx.Path)
}

func (c *camera) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}
