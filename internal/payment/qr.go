package payment

import qr "github.com/piglig/go-qr"

const (
	qrModulePixels = 4
	// qrBorder is the quiet zone of four modules that the standard asks for. For SVG, the library counts it in pixels.
	qrBorder = 4 * qrModulePixels
)

// QRCode returns a URL as an SVG document that a phone can scan.
func QRCode(url string) (string, error) {
	code, err := qr.EncodeText(url, qr.Medium)
	if err != nil {
		return "", err
	}
	svg, err := code.ToSVGBytes(qr.NewQrCodeImgConfig(qrModulePixels, qrBorder, qr.WithOptimalSVG()))
	return string(svg), err
}
