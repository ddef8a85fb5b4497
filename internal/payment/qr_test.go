package payment_test

import (
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"regexp"
	"strconv"
	"strings"
	"testing"

	qr "github.com/piglig/go-qr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/payment"
)

func TestQRCodeScansAsItsURL(t *testing.T) {
	for _, url := range []string{
		"http://127.0.0.1:8080/payments/sandbox/AZjA3gAAcACAAAAAAAAAAE-x_9",
		"https://pay.example/c/pay/cs_test_1#" + strings.Repeat("fidkdWxOYHwnPyd1%2F", 25), // as long as Stripe's
	} {
		svg, err := payment.QRCode(url)
		require.NoError(t, err)
		scanned, err := qr.Decode(draw(t, svg))
		require.NoError(t, err)
		assert.Equal(t, url, scanned)
	}
}

// draw fills a path of horizontal and vertical lines by the even-odd rule:
// each vertical line inverts all that lies to its right.
func draw(t *testing.T, svg string) image.Image {
	t.Helper()
	var document struct {
		ViewBox string `xml:"viewBox,attr"`
		Path    struct {
			D string `xml:"d,attr"`
		} `xml:"path"`
	}
	require.NoError(t, xml.Unmarshal([]byte(svg), &document))
	var size int
	_, err := fmt.Sscanf(document.ViewBox, "0 0 %d", &size)
	require.NoError(t, err)
	picture := image.NewGray(image.Rect(0, 0, size, size))
	for i := range picture.Pix {
		picture.Pix[i] = 255
	}

	var at image.Point
	for _, step := range regexp.MustCompile(`([MLHV])(\d+),?(\d*)`).FindAllStringSubmatch(document.Path.D, -1) {
		first, _ := strconv.Atoi(step[2])
		second, _ := strconv.Atoi(step[3])
		to := map[string]image.Point{"M": {first, second}, "L": {first, second}, "H": {first, at.Y}, "V": {at.X, first}}[step[1]]
		for y := min(at.Y, to.Y); step[1] != "M" && y < max(at.Y, to.Y); y++ {
			for x := at.X; x < size; x++ {
				picture.SetGray(x, y, color.Gray{Y: ^picture.GrayAt(x, y).Y})
			}
		}
		at = to
	}
	return picture
}
