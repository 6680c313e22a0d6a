package capture

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// toPictures makes pixels square, since a stretched face matches badly, and
// picks a format that Y4M carries. Ordinary video passes through uncopied.
const toPictures = "scale=iw*sar:ih,format=yuv420p|yuvj420p|yuv422p|yuvj422p|yuv444p|yuvj444p|gray"

func ffmpeg(filters string, input ...string) program {
	return program{
		name:    "ffmpeg",
		install: "sudo apt install ffmpeg",
		args: slices.Concat(
			[]string{"-nostdin", "-loglevel", "error", "-filter_threads", "1", "-an", "-sn", "-dn"},
			input,
			// Without passthrough, ffmpeg drops and repeats frames to keep a constant rate.
			[]string{"-vf", filters, "-fps_mode", "passthrough", "-threads", "1", "-f", "yuv4mpegpipe", "pipe:1"},
		),
	}
}

func openVideoFile(ctx context.Context, path string) (driver, error) {
	// Neither a file's name nor a playlist inside it may lead to the network.
	// One thread decodes with the least CPU in all.
	return decodeWith(ctx, ffmpeg(toPictures, "-threads", "1", "-protocol_whitelist", "file", "-i", "file:"+path))
}

// openRTSP hands ffmpeg the URL as a playlist on standard input, because
// anyone on the machine can read a command line.
func openRTSP(ctx context.Context, a address, fps float64) (driver, error) {
	// Surplus frames are dropped before they cross the pipe.
	thin := fmt.Sprintf("select='not(eq(round(t*%g),round(prev_selected_t*%[1]g)))',", fps)
	// One core of a small Pi falls behind a 1080p stream, and each further thread holds back a frame.
	p := ffmpeg(thin+toPictures,
		"-threads", "2", "-analyzeduration", "500000", "-f", "concat", "-safe", "0", "-auto_convert", "0",
		"-protocol_whitelist", "pipe,rtsp,rtsps,rtp,tcp,tls", "-i", "pipe:0")
	p.stdin = fmt.Sprintf(`ffconcat version 1.0
file '%s'
option rtsp_transport tcp
option allowed_media_types video
option analyzeduration 500000
option timeout %d
`, strings.ReplaceAll(a.url.String(), "'", `'\''`), stallTimeout.Microseconds())
	p.explain = explainRTSP
	return decodeWith(ctx, p)
}

func decodeWith(ctx context.Context, p program) (driver, error) {
	c, err := p.start(ctx)
	if err != nil {
		return nil, err
	}
	return newY4M(c)
}

// explainRTSP takes the secrets out of a line that ffmpeg printed, and adds advice.
func explainRTSP(line string) string {
	// All that follows a scheme goes, since the line may end in the middle of a URL.
	line = regexp.MustCompile(`(?i)rtsps?://.*`).ReplaceAllString(strings.TrimPrefix(line, "pipe:0: "), "the camera")
	switch {
	case strings.Contains(line, "401"), strings.Contains(line, "403"):
		return line + "; check the user name and password"
	case strings.Contains(line, "404"):
		return line + "; check the stream's path in the camera's manual"
	}
	return line + "; check the address, and that the camera is on"
}
