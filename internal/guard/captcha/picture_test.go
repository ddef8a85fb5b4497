package captcha

import (
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var white = color.RGBA{R: 255, G: 255, B: 255, A: 255}

func decode(t *testing.T, dataURL string) *image.Paletted {
	t.Helper()
	encoded, isPNG := strings.CutPrefix(dataURL, "data:image/png;base64,")
	require.True(t, isPNG)
	picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	require.NoError(t, err)
	require.Equal(t, image.Rect(0, 0, 240, 80), picture.Bounds())
	return picture.(*image.Paletted)
}

func blankPainter(t *testing.T) *painter {
	t.Helper()
	p, err := newPainter()
	require.NoError(t, err)
	draw.Draw(p.canvas.picture, p.canvas.picture.Rect, image.White, image.Point{}, draw.Src)
	return p
}

func TestPicturesMadeAtOnceAreSmallPNGsAndAllDifferent(t *testing.T) {
	const makers, each = 8, 50
	var p pictures
	var urls [makers * each]string
	var group sync.WaitGroup
	for share := range slices.Chunk(urls[:], each) {
		group.Go(func() {
			for i := range share {
				var err error
				share[i], _, err = p.next()
				assert.NoError(t, err)
			}
		})
	}
	group.Wait()

	shapes := map[string]bool{}
	for _, url := range urls {
		assert.Less(t, len(url), 6000)
		shapes[string(decode(t, url).Pix)] = true
	}
	assert.Equal(t, len(urls), len(shapes), "pictures differ in more than their colours")
}

func TestEveryCharacterIsDrawnAndHasNoFixedSetOfBitmaps(t *testing.T) {
	const times = 50
	for _, character := range "0123456789+-=?" {
		c := blankPainter(t).canvas
		glyph, err := c.font.GlyphIndex(nil, character)
		require.NoError(t, err)
		require.NotZero(t, glyph, "the font has %c", character)
		bitmaps := map[string]bool{}
		for range times {
			clear(c.coverage)
			require.NoError(t, c.drawCharacter(character, pictureWidth/2, pictureHeight/2))
			require.Contains(t, c.coverage, uint8(255), "%c has a solid stroke", character)
			bitmaps[string(c.coverage)] = true
		}
		assert.Greater(t, len(bitmaps), times*4/5, "%c", character)
	}
}

func TestPictureKeepsNothingOfTheOneBefore(t *testing.T) {
	c := blankPainter(t).canvas
	draw.Draw(c.picture, c.picture.Rect, image.Black, image.Point{}, draw.Src)
	picture, err := c.draw("108-9=?")
	require.NoError(t, err)
	for x := range pictureWidth {
		require.Equal(t, white, picture.RGBAAt(x, 0))
		require.Equal(t, white, picture.RGBAAt(x, pictureHeight-1))
	}
}

func TestPaletteSaysNothingThatThePixelsDoNot(t *testing.T) {
	p := blankPainter(t)
	for range 20 {
		drawn, err := p.canvas.draw("7+6=?")
		require.NoError(t, err)
		url, err := p.encoder.dataURL(drawn)
		require.NoError(t, err)
		sent := decode(t, url)

		var met color.Palette
		for i, index := range sent.Pix {
			if colour := drawn.RGBAAt(i%pictureWidth, i/pictureWidth); int(index) >= len(met) {
				met = append(met, colour)
			} else if met[index] != colour {
				require.Failf(t, "a pixel changed its colour", "pixel %d", i)
			}
		}
		require.Equal(t, met, sent.Palette)
	}
}

func TestColourThatFindsThePaletteFullBecomesTheNearest(t *testing.T) {
	p := blankPainter(t)
	for i := range maxColours {
		p.canvas.picture.SetRGBA(i%pictureWidth, i/pictureWidth, color.RGBA{R: uint8(i), G: uint8(i), B: uint8(i), A: 255})
	}
	p.canvas.picture.SetRGBA(9, 9, color.RGBA{R: 99, G: 100, B: 101, A: 255})
	url, err := p.encoder.dataURL(p.canvas.picture)
	require.NoError(t, err)
	assert.Equal(t, color.RGBA{R: 100, G: 100, B: 100, A: 255}, decode(t, url).At(9, 9))
}

func BenchmarkPicture(b *testing.B) {
	var p pictures
	b.ReportAllocs()
	for b.Loop() {
		_, _, err := p.next()
		require.NoError(b, err)
	}
}
