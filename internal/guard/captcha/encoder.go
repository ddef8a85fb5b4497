package captcha

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
)

const maxColours = 256

// encoder writes one picture at a time as a PNG with a palette, which has a third of the bytes to compress and no
// filters to try.
type encoder struct {
	indexed *image.Paletted
	// indexes says where in the palette each pixel's four bytes are.
	indexes map[uint32]uint8
	buffer  png.EncoderBuffer
	file    bytes.Buffer
}

func newEncoder() *encoder {
	return &encoder{indexed: image.NewPaletted(image.Rect(0, 0, pictureWidth, pictureHeight), nil), indexes: map[uint32]uint8{}}
}

// Get and Put make the encoder a png.EncoderBufferPool of one, as a new compressor takes a megabyte.
func (e *encoder) Get() *png.EncoderBuffer { return &e.buffer }
func (e *encoder) Put(*png.EncoderBuffer)  {}

func (e *encoder) dataURL(picture *image.RGBA) (string, error) {
	e.index(picture)
	e.file.Reset()
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: e}).Encode(&e.file, e.indexed); err != nil {
		return "", fmt.Errorf("encode a captcha: %w", err)
	}
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(e.file.Bytes()), nil
}

// index lists the colours in the order in which the finished pixels have them. The palette thus tells a script nothing
// that the pixels do not, such as which colour is the line's. A colour that finds it full becomes the nearest one.
func (e *encoder) index(picture *image.RGBA) {
	clear(e.indexes)
	palette := e.indexed.Palette[:0]
	var previous uint32 // No pixel is 0, which is transparent.
	var index uint8
	for i := range e.indexed.Pix {
		pixel := picture.Pix[4*i : 4*i+4]
		if key := binary.LittleEndian.Uint32(pixel); key != previous {
			var known bool
			if index, known = e.indexes[key]; !known {
				colour := color.NRGBA{R: pixel[0], G: pixel[1], B: pixel[2], A: pixel[3]}
				if len(palette) < maxColours {
					index, palette = uint8(len(palette)), append(palette, colour)
				} else {
					index = uint8(palette.Index(colour))
				}
				e.indexes[key] = index
			}
			previous = key
		}
		e.indexed.Pix[i] = index
	}
	e.indexed.Palette = palette
}
