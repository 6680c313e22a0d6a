package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // each format adds itself to image.Decode
	_ "image/jpeg"
	"io"
	"math"
	"net/http"
	"regexp"
	"strings"

	"github.com/bep/imagemeta"
	"github.com/kovidgoyal/imaging/jpeg"
	_ "github.com/kovidgoyal/imaging/netpbm" // as these do
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"edged/internal/jpegscan"
	"edged/internal/picture"
)

// keptPixels is the most that a decoded photo keeps. A usual 12-megapixel photo stays whole.
const keptPixels = 13_000_000

// decodePhoto does the work of Decode, in whichever process calls it.
func decodePhoto(file []byte) (p *picture.Picture, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p, err = nil, errDamaged(cause)
		}
	}()
	config, format, err := image.DecodeConfig(bytes.NewReader(file))
	switch format {
	case "heic":
		config, err = heicConfig(file)
	case "jpeg":
		config, err = jpeg.DecodeConfig(bytes.NewReader(file))
	}
	if errors.Is(err, image.ErrFormat) {
		return nil, fmt.Errorf("%w: %s; use a JPEG, PNG, HEIC, WebP or TIFF", ErrNotPhoto, describeContent(file))
	}
	if err != nil {
		return nil, errDamaged(err)
	}
	pixels := float64(config.Width) * float64(config.Height)
	if pixels > MaxPixels {
		return nil, fmt.Errorf("%w: it has %d×%d pixels and the limit is %d megapixels; save a smaller copy",
			ErrTooLarge, config.Width, config.Height, MaxPixels/1_000_000)
	}
	quarters, mirror := orientation(file, format)
	img, err := decodeImage(file, format)
	if err != nil {
		return nil, errDamaged(err)
	}
	if img.Bounds().Empty() {
		return nil, errDamaged("it has no pixels")
	}
	p = picture.FromImage(img)
	reduction := int(math.Ceil(math.Sqrt(float64(p.W) * float64(p.H) / keptPixels)))
	if reduction > 1 {
		w, h := max(p.W/reduction, 1), max(p.H/reduction, 1)
		p = p.Scaled(image.Rect(0, 0, w*reduction, h*reduction), w, h)
	}
	if quarters != 0 || mirror {
		upright := new(picture.Picture)
		p.Turn(upright, quarters, mirror)
		p = upright
	}
	p.Reduction = reduction
	return p, nil
}

func decodeImage(file []byte, format string) (image.Image, error) {
	if format == "jpeg" {
		return decodeJPEG(file)
	}
	if format == "pgm" || format == "ppm" {
		file = withVisibleFirstSample(file)
	}
	img, _, err := image.Decode(bytes.NewReader(file))
	if format == "heic" && err != nil {
		return nil, explainHEIC(file)
	}
	if format == "webp" && err == nil {
		widenLevels(img)
	}
	if planes, ok := img.(*image.YCbCr); ok && format == "heic" {
		copy(planes.Y[:32], planes.Y[planes.YStride:]) // the decoder's allocator scribbles on the first pixels
	}
	return img, err
}

// decodeJPEG supplies what many webcams leave out: the standard Huffman tables, which the file's
// own replace, and the end marker. This decoder knows more chroma layouts than Go's, but is as strict.
func decodeJPEG(file []byte) (image.Image, error) {
	img, err := jpeg.Decode(io.MultiReader(
		bytes.NewReader(file[:2]), bytes.NewReader(jpegscan.StandardTables()),
		bytes.NewReader(file[2:]), strings.NewReader("\xff\xd9")))
	if err != nil {
		if mended, ok := jpegscan.Mend(file); ok {
			return jpeg.Decode(bytes.NewReader(mended))
		}
	}
	return img, err
}

// explainHEIC replaces the decoder's errors, which are a stack trace or say nothing.
func explainHEIC(file []byte) error {
	const chromaAt, depthAt = 16, 17 // in the HEVC configuration
	if _, box, _ := bytes.Cut(file, []byte("hvcC")); len(box) > depthAt && box[chromaAt]&3 == 0 && box[depthAt]&7 > 0 {
		return fmt.Errorf("unsupported: a grey HEIC of %d bits", 8+box[depthAt]&7)
	}
	return errors.New("the HEIC decoder gave up")
}

// withVisibleFirstSample raises the first sample of a binary Netpbm file by a level or two if it
// has the code of a space, which the decoder would skip as part of the header.
func withVisibleFirstSample(file []byte) []byte {
	first := len(regexp.MustCompile(`^P[56](?:(?:\s|#.*\n)+\d+){3}[ \r]*\n[\t\n\r ]`).Find(file)) - 1
	if first >= 0 {
		file = bytes.Clone(file)
		file[first] = max(file[first]+1, '\n'+1)
	}
	return file
}

// heicConfig stands in for the HEIC decoder's own, which fails on most files over 32 kB.
func heicConfig(file []byte) (image.Config, error) {
	found, err := imagemeta.Decode(imagemeta.Options{R: bytes.NewReader(file), ImageFormat: imagemeta.HEIF, Sources: imagemeta.CONFIG})
	size := found.ImageConfig
	if side := min(size.Width, size.Height); side > 0 && side <= 96 { // the decoder scrambles such rows
		err = errors.New("unsupported: a HEIC of 96 pixels or less")
	}
	return image.Config{Width: size.Width, Height: size.Height}, err
}

// widenLevels corrects a lossy WebP, which has the levels of video but is decoded as if it had
// those of JPEG, and so comes out pale.
func widenLevels(img image.Image) {
	if withAlpha, ok := img.(*image.NYCbCrA); ok {
		img = &withAlpha.YCbCr
	}
	lossy, ok := img.(*image.YCbCr)
	if !ok {
		return
	}
	widen := func(plane []uint8, from, to, span int) {
		for i, v := range plane {
			plane[i] = uint8(min(max(((int(v)-from)*255+to*span+span/2)/span, 0), 255))
		}
	}
	widen(lossy.Y, 16, 0, 219)
	widen(lossy.Cb, 128, 128, 224)
	widen(lossy.Cr, 128, 128, 224)
}

func errDamaged(cause any) error {
	if strings.Contains(fmt.Sprint(cause), "unsupported") { // each decoder has its own type for this
		return fmt.Errorf("%w (%v); save it again as a plain JPEG", ErrNotPhoto, cause)
	}
	return fmt.Errorf("%w or cut short (%v); copy it again, or save it as a plain JPEG", ErrDamaged, cause)
}

func describeContent(file []byte) string {
	kind, _, _ := strings.Cut(http.DetectContentType(file), ";")
	switch kind {
	case "text/html":
		return "the file is a web page, perhaps from a failed download"
	case "application/octet-stream":
		return "the format is unknown"
	}
	return "the file holds " + kind
}

// orientation returns the turn that the photo's EXIF data asks for. HEIC's decoder turns by itself.
func orientation(file []byte, format string) (quarters int, mirror bool) {
	container, ok := map[string]imagemeta.ImageFormat{
		"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP,
	}[format]
	if !ok {
		return 0, false
	}
	if _, exif, marked := bytes.Cut(file, []byte("Exif\x00\x00")); marked && format == "webp" {
		file, container = exif, imagemeta.TIFF // Some editors copy JPEG's marker along with the data.
	}
	// Editors often damage other tags, which is no reason to refuse the pixels.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(file), ImageFormat: container, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			switch fmt.Sprint(tag.Value) { // a short or a long, depending on the writer
			case "2":
				mirror = true
			case "3":
				quarters = 2
			case "4":
				quarters, mirror = 2, true
			case "5":
				quarters, mirror = 1, true
			case "6":
				quarters = 1
			case "7":
				quarters, mirror = 3, true
			case "8":
				quarters = 3
			}
			return imagemeta.ErrStopWalking
		},
	})
	return quarters, mirror
}
