package captcha

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"

	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// Lengths are in pixels, and angles in radians.
const (
	pictureWidth  = 240
	pictureHeight = 80
	margin        = 6

	leastFontSize    = 35
	greatestFontSize = 65
	maxTilt          = 0.14
	maxShiftX        = 3
	maxShiftY        = 8

	// The line's range of brightness overlaps the text's, so that no one threshold removes the line from every picture.
	darkestLine  = 180
	lightestLine = 245
	lightestText = 215

	// shadeStep leaves the edge of a character 16 shades, so that a picture's colours fit a palette.
	shadeStep = 17
)

// canvas draws one picture at a time.
type canvas struct {
	font       *sfnt.Font
	outline    sfnt.Buffer
	rasterizer vector.Rasterizer
	// coverage is the memory of one character's mask.
	coverage []uint8
	picture  *image.RGBA
}

// newCanvas keeps to one plain font, as people misread the digits of decorative ones.
func newCanvas() (*canvas, error) {
	font, err := sfnt.Parse(gomedium.TTF)
	if err != nil {
		return nil, fmt.Errorf("read the captcha's font: %w", err)
	}
	return &canvas{
		font: font, coverage: make([]uint8, pictureWidth*pictureHeight),
		picture: image.NewRGBA(image.Rect(0, 0, pictureWidth, pictureHeight)),
	}, nil
}

// draw returns a picture of an ASCII text, which is good until the next call.
func (c *canvas) draw(text string) (*image.RGBA, error) {
	draw.Draw(c.picture, c.picture.Rect, image.White, image.Point{}, draw.Src)
	c.drawLine()
	cell := float64(pictureWidth-2*margin) / float64(len(text))
	for i, character := range text {
		x := margin + cell*(float64(i)+0.5) + between(-maxShiftX, maxShiftX)
		y := pictureHeight/2 + between(-maxShiftY, maxShiftY)
		if err := c.drawCharacter(character, x, y); err != nil {
			return nil, fmt.Errorf("draw %q in a captcha: %w", character, err)
		}
	}
	return c.picture, nil
}

// drawLine draws a wave across the picture, about as thick as a character's stroke.
func (c *canvas) drawLine() {
	ink := randomColour(darkestLine, lightestLine)
	middle, height := pictureHeight/2+between(-10, 10), between(12, 26)
	phase, perPixel := between(0, 2*math.Pi), between(0.6, 2.4)*math.Pi/pictureWidth
	for x, end := rand.N(2*margin), pictureWidth-rand.N(2*margin); x < end; x++ {
		y := int(middle + height*math.Sin(phase+perPixel*float64(x)))
		for dy := -2; dy <= 2; dy++ {
			c.picture.SetRGBA(x, y+dy, ink)
		}
	}
}

// drawCharacter centres a character on x and y. Its size, tilt and place are not whole numbers, so there is no set of
// bitmaps for a script to look it up in.
func (c *canvas) drawCharacter(character rune, x, y float64) error {
	glyph, err := c.font.GlyphIndex(&c.outline, character)
	if err != nil {
		return err
	}
	segments, err := c.font.LoadGlyph(&c.outline, glyph, fixed.Int26_6(64*between(leastFontSize, greatestFontSize)), nil)
	if err != nil {
		return err
	}
	upright := segments.Bounds()
	centre := upright.Min.Add(upright.Max).Div(fixed.I(2))
	sin, cos := math.Sincos(between(-maxTilt, maxTilt))
	for i := range segments {
		for j, point := range segments[i].Args {
			dx, dy := float64(point.X-centre.X), float64(point.Y-centre.Y)
			segments[i].Args[j] = fixed.Point26_6{X: fixed.Int26_6(64*x + dx*cos - dy*sin), Y: fixed.Int26_6(64*y + dx*sin + dy*cos)}
		}
	}
	mask, place := c.fill(segments)
	// Most characters are dark, for people's sake.
	ink := randomColour(0, uint8(between(lightestText/3.0, lightestText)))
	draw.DrawMask(c.picture, place, image.NewUniform(ink), image.Point{}, mask, image.Point{}, draw.Over)
	return nil
}

// fill returns how much of each pixel an outline covers, and where in the picture those pixels are.
func (c *canvas) fill(segments sfnt.Segments) (mask *image.Alpha, place image.Rectangle) {
	bounds := segments.Bounds()
	place = image.Rect(bounds.Min.X.Floor(), bounds.Min.Y.Floor(), bounds.Max.X.Ceil(), bounds.Max.Y.Ceil())
	at := func(point fixed.Point26_6) (x, y float32) {
		return float32(point.X)/64 - float32(place.Min.X), float32(point.Y)/64 - float32(place.Min.Y)
	}
	c.rasterizer.Reset(place.Dx(), place.Dy())
	for _, segment := range segments {
		// A TrueType outline has no cubic curves.
		switch x, y := at(segment.Args[0]); segment.Op {
		case sfnt.SegmentOpMoveTo:
			c.rasterizer.MoveTo(x, y)
		case sfnt.SegmentOpLineTo:
			c.rasterizer.LineTo(x, y)
		case sfnt.SegmentOpQuadTo:
			endX, endY := at(segment.Args[1])
			c.rasterizer.QuadTo(x, y, endX, endY)
		}
	}
	mask = &image.Alpha{Pix: c.coverage[:place.Dx()*place.Dy()], Stride: place.Dx(), Rect: c.rasterizer.Bounds()}
	c.rasterizer.DrawOp = draw.Src
	c.rasterizer.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	for i, covered := range mask.Pix {
		mask.Pix[i] = uint8((uint(covered) + shadeStep/2) / shadeStep * shadeStep)
	}
	return mask, place
}

// randomColour returns any colour whose brightness is in a range.
func randomColour(darkest, lightest uint8) color.RGBA {
	for {
		bits := rand.Uint32()
		r, g, b := uint8(bits), uint8(bits>>8), uint8(bits>>16)
		if brightness, _, _ := color.RGBToYCbCr(r, g, b); darkest <= brightness && brightness <= lightest {
			return color.RGBA{R: r, G: g, B: b, A: 255}
		}
	}
}

func between(least, greatest float64) float64 { return least + rand.Float64()*(greatest-least) }
