package demo

import (
	"embed"
	"net/http"
	"time"

	"seckill/ent/sale"
	"seckill/internal/guard/captcha"
)

//go:embed pictures
var pictures embed.FS

// Pictures serves the pictures of the offers.
func Pictures(mux *http.ServeMux) {
	mux.Handle("GET /demo/pictures/{name}", http.StripPrefix("/demo", http.FileServerFS(pictures)))
}

type offer struct {
	name, title, detail, picture string
	// regular and price are in fen.
	regular, price int64
	stock, limit   int
	opensIn        time.Duration
	captchas       captcha.Kinds
	admission      sale.Admission
	// sizes share the stock evenly. Each costs step fen more than the one before, in the sale and outside it.
	sizes []string
	step  int64
	// sku comes before a size in its SKU.
	sku string
	// summary tells whoever starts the demo what this sale shows.
	summary string
}

// offers starts with a plain sale that opened before the others, as the walkthroughs buy from the first.
func offers() []offer {
	return []offer{
		{
			name: "Noise-cancelling headphones", title: "降噪耳机 · 40 hours on one charge", picture: "headphones",
			detail:  "Over-ear and foldable, with a travel case and a USB-C cable.\n头戴式可折叠设计，附收纳盒和 USB-C 充电线。",
			regular: 129900, price: 19900, stock: 100, limit: 1, opensIn: -time.Minute,
			summary: "open now",
		},
		{
			name: "Mechanical keyboard", title: "机械键盘 · compact, with quiet switches", picture: "keyboard",
			detail:  "An aluminium case, and switches that you can change without soldering.\n铝合金外壳，轴体支持热插拔。",
			regular: 59900, price: 12900, stock: 20, limit: 1, captchas: captcha.Picture | captcha.ProofOfWork,
			summary: "open, with a captcha",
		},
		{
			name: "Desk lamp", title: "台灯 · warm to daylight, no flicker", picture: "lamp",
			detail:  "A steel arm that stays where you put it, and a dimmer in the base.\n钢制灯臂随停随稳，底座可无级调光。",
			regular: 26900, price: 5900, stock: 3, limit: 3,
			summary: "open, with three units to sell out",
		},
		{
			name: "Road running shoes", title: "跑鞋 · 210 grams, in six sizes", picture: "shoes",
			detail:  "A knitted upper on a light, springy sole. One pair for each buyer.\n针织鞋面，轻量回弹中底，每人限购一双。",
			regular: 89900, price: 29900, stock: 12, limit: 1, sku: "RUN-", sizes: []string{"38", "39", "40", "41", "42", "43"},
			summary: "open, with two pairs in each of six sizes",
		},
		{
			name: "Pour-over kettle", title: "手冲壶 · 0.9 litres, to the degree", picture: "kettle",
			detail:  "A gooseneck spout for a steady pour. Holds its temperature for an hour.\n细长壶嘴，水流稳定，可保温一小时。",
			regular: 39900, price: 4990, stock: 10, limit: 2, opensIn: time.Minute,
			summary: "opens in a minute",
		},
		{
			name: "Instant camera", title: "拍立得 · with ten sheets of film", picture: "camera",
			detail:  "Automatic exposure and flash. A print develops in ninety seconds.\n自动曝光与闪光，九十秒即可显影。",
			regular: 69900, price: 9900, stock: 5, limit: 1, opensIn: 3 * time.Minute, admission: sale.AdmissionLine,
			summary: "a line, drawn in three minutes",
		},
		{
			name: "Canvas backpack", title: "帆布背包 · 22 litres, fits a laptop", picture: "backpack",
			detail:  "Waxed canvas with leather straps and a padded sleeve.\n油蜡帆布配皮质扣带，内置电脑隔层。",
			regular: 45900, price: 8900, stock: 50, limit: 1, opensIn: 3 * time.Hour,
			summary: "opens in three hours",
		},
		{
			name: "Pocket phone", title: "手机 · 5.8 inches, with three sizes of storage", picture: "phone",
			detail:  "An OLED screen, two cameras and a battery that lasts two days.\nOLED 屏幕，双摄像头，续航两天。",
			regular: 299900, price: 149900, stock: 15, limit: 1, sku: "PHONE-", sizes: []string{"128GB", "256GB", "512GB"}, step: 40000,
			summary: "open, with a price for each variant",
		},
	}
}
